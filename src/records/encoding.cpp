#include "records/encoding.hpp"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <span>

namespace hailpinn::records {

using boost::locale::conv::utf_to_utf;

std::string to_utf8(std::string_view bytes) {
  // The conversion leaves out what is not UTF-8.
  if (std::string text(bytes); utf_to_utf<char>(text) == text) return text;
  const std::span letters(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  return utf_to_utf<char>(std::u16string(letters.begin(), letters.end()));
}

std::string from_utf16(std::string_view bytes, std::endian order) {
  // Half a letter at the end must not vanish from a number.
  std::u16string letters((bytes.size() + 1) / 2, u'\uFFFD');
  const size_t high = order == std::endian::little ? 1 : 0;
  for (size_t i = 0; 2 * i + 1 < bytes.size(); ++i) {
    letters[i] = static_cast<unsigned char>(bytes[2 * i + high]) << 8 |
                 static_cast<unsigned char>(bytes[2 * i + 1 - high]);
  }
  return utf_to_utf<char>(letters);
}

std::string_view decode_text(std::string_view bytes, std::string& storage) {
  // Without its mark, UTF-16 shows in the zero halves of the first two letters.
  const auto zeros = [&](size_t at) { return bytes.size() >= 4 && !bytes[at] && !bytes[at + 2]; };
  if (bytes.starts_with("\xFF\xFE") || zeros(1)) {
    bytes = storage = from_utf16(bytes, std::endian::little);
  } else if (bytes.starts_with("\xFE\xFF") || zeros(0)) {
    bytes = storage = from_utf16(bytes, std::endian::big);
  } else {
    // The numbers below a header are ASCII, and need no decoding.
    const auto end = std::find_if(bytes.rbegin(), bytes.rend(), [](char c) { return c & 0x80; });
    const std::string_view head(bytes.begin(), end.base());
    if (storage = to_utf8(head); storage != head) bytes = storage.append(end.base(), bytes.end());
  }
  if (constexpr std::string_view kMark = "\uFEFF"; bytes.starts_with(kMark))
    bytes.remove_prefix(kMark.size());
  return bytes;
}

}  // namespace hailpinn::records
