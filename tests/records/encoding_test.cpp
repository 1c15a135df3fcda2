#include "records/encoding.hpp"

#include <numbers>

#include "fixture.hpp"

namespace hailpinn {
namespace {

using testing::HasSubstr;

// Every letter must be below U+0100, where Latin-1 and UTF-16 have the same numbers.
std::string encoded(std::u16string_view text, size_t width, bool big_endian = false) {
  std::string bytes;
  for (const char16_t letter : text) {
    if (width == 2 && big_endian) bytes += static_cast<char>(letter >> 8);
    bytes += static_cast<char>(letter);
    if (width == 2 && !big_endian) bytes += static_cast<char>(letter >> 8);
  }
  return bytes;
}

TEST(Encoding, AHeaderReadsAlikeInEach) {
  const std::u16string text = u"t_µs;Länge (°);a [m/s²]\r\n0;180;2\r\n5;90;3\r\n";
  const std::string utf8 = "t_µs;Länge (°);a [m/s²]\r\n0;180;2\r\n5;90;3\r\n";
  for (const std::string& bytes :
       {utf8, "\uFEFF" + utf8, encoded(text, 1), encoded(text, 2), encoded(text, 2, true),
        encoded(u"\uFEFF" + text, 2), encoded(u"\uFEFF" + text, 2, true)}) {
    const Table table = table_of(bytes);
    EXPECT_EQ(table.columns[1].name, "Länge (°)");
    const Record record = read_record(table, {});
    EXPECT_THAT(record.time, near({0, 5e-6}));
    ASSERT_EQ(record.signals.size(), 2);
    EXPECT_THAT(record.signals[0].values, near({std::numbers::pi, std::numbers::pi / 2}));
    EXPECT_THAT(record.signals[1].values, near({2, 3}));
  }
}

TEST(Encoding, Latin1IsFoundAnywhere) {
  const std::string ascii(5000, 'x');
  std::string storage;
  EXPECT_EQ(records::decode_text(ascii + "\xE4" + ascii, storage), ascii + "ä" + ascii);
}

TEST(Encoding, Utf8IsNotCopied) {
  const std::string_view text = "t,x (µm)\n0,1\n";
  std::string storage;
  EXPECT_EQ(records::decode_text(text, storage).begin(), text.begin());
}

TEST(Encoding, HalfALetterOfUtf16IsNoDigit) {
  const std::string whole = encoded(u"t,x\n0,1\n1,25", 2);
  EXPECT_THAT(refusal_of(whole.substr(0, whole.size() - 1)), HasSubstr("not a finite number"));
}

}  // namespace
}  // namespace hailpinn
