#include "records/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <numeric>
#include <system_error>

namespace hailpinn::records {
namespace {

class Converter {
 public:
  explicit Converter(const char* from) : handle_(iconv_open("UTF-8", from)) {
    if (reinterpret_cast<intptr_t>(handle_) == -1)
      throw std::system_error(errno, std::generic_category(),
                              "iconv does not know " + std::string(from));
  }
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter() { iconv_close(handle_); }

  // Appends to `text`, with U+FFFD for each code unit that is not valid. True if all were.
  bool append(std::string_view bytes, std::string& text, size_t unit = 1) {
    char* from = const_cast<char*>(bytes.data());
    bool valid = true;
    for (size_t left = bytes.size(); left > 0;) {
      std::array<char, 4096> block;
      char* to = block.data();
      size_t room = block.size();
      const bool stuck = iconv(handle_, &from, &left, &to, &room) == size_t(-1) && errno != E2BIG;
      text.append(block.data(), to);
      if (!stuck) continue;
      valid = false;
      text += "\uFFFD";
      from += std::min(unit, left);
      left -= std::min(unit, left);
    }
    return valid;
  }

 private:
  iconv_t handle_;
};

bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

// Whole blocks are tested at once, which the compiler turns into vector code.
size_t ascii_length(std::string_view bytes) {
  constexpr size_t kBlock = 256;
  const char *at = bytes.data(), *end = at + bytes.size();
  while (end - at >= ptrdiff_t{kBlock} &&
         is_ascii(std::accumulate(at, at + kBlock, char{}, std::bit_or<char>()))) {
    at += kBlock;
  }
  return std::find_if_not(at, end, is_ascii) - bytes.data();
}

// The first run of bytes beyond ASCII that is not UTF-8; empty, and at the end, if there is none.
// Runs are judged one by one, since a file's header and its notes may come from two programs.
std::string_view foreign_run(std::string_view bytes) {
  thread_local Converter utf8("UTF-8");
  for (std::string unused;; unused.clear()) {
    bytes.remove_prefix(ascii_length(bytes));
    const std::string_view run(bytes.begin(), std::ranges::find_if(bytes, is_ascii));
    if (run.empty() || !utf8.append(run, unused)) return run;
    bytes.remove_prefix(run.size());
  }
}

}  // namespace

std::string to_utf8(std::string_view bytes) {
  thread_local Converter windows("WINDOWS-1252");
  std::string text;
  while (!bytes.empty()) {
    const std::string_view run = foreign_run(bytes);
    text.append(bytes.begin(), run.begin());
    windows.append(run, text);
    bytes = {run.end(), bytes.end()};
  }
  return text;
}

std::string from_utf16(std::string_view bytes, std::endian order) {
  std::string text;
  Converter(order == std::endian::little ? "UTF-16LE" : "UTF-16BE").append(bytes, text, 2);
  return text;
}

std::string_view decode_text(std::string_view bytes, std::string& storage) {
  // Without its mark, UTF-16 shows in the zero halves of the first two letters.
  const auto zeros = [&](size_t at) { return bytes.size() >= 4 && !bytes[at] && !bytes[at + 2]; };
  if (bytes.starts_with("\xFF\xFE") || zeros(1)) {
    bytes = storage = from_utf16(bytes, std::endian::little);
  } else if (bytes.starts_with("\xFE\xFF") || zeros(0)) {
    bytes = storage = from_utf16(bytes, std::endian::big);
  } else if (!foreign_run(bytes).empty()) {
    bytes = storage = to_utf8(bytes);
  }
  if (constexpr std::string_view kMark = "\uFEFF"; bytes.starts_with(kMark))
    bytes.remove_prefix(kMark.size());
  return bytes;
}

}  // namespace hailpinn::records
