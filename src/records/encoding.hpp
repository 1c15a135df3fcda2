#pragma once

// Bytes to UTF-8. No statistical detector is asked: on a lab's header, with its one or two letters
// beyond ASCII, those of ICU and uchardet often name a wrong encoding.

#include <bit>
#include <string>
#include <string_view>

namespace hailpinn::records {

// A text file in UTF-16, UTF-8 or Latin-1, without its byte-order mark. The result lies in
// `bytes` or in `storage`.
std::string_view decode_text(std::string_view bytes, std::string& storage);

// Text that is not UTF-8 is Latin-1.
std::string to_utf8(std::string_view bytes);

std::string from_utf16(std::string_view bytes, std::endian order);

}  // namespace hailpinn::records
