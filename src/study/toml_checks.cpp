#include "study/toml_checks.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/format.hpp"

namespace hailpinn {
namespace {

constexpr int kMostParts = 16;
constexpr size_t kLongestName = 200;

// The last character of the string that opens at `at`.
size_t end_of_string(std::string_view text, size_t at) {
  const char quote = text[at];
  const std::string three(3, quote);
  const std::string mark = text.substr(at).starts_with(three) ? three : std::string(1, quote);
  for (at += mark.size(); at < text.size(); ++at) {
    if (text.substr(at).starts_with(mark)) break;
    if (quote == '"' && text[at] == '\\') ++at;
  }
  // A string of several lines may end in quotes of its own.
  while (mark == three && at + 1 < text.size() && text[at + 1] == quote) ++at;
  return at;
}

}  // namespace

void check_before_parsing(std::string_view text, const std::string& source) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  const auto refuse = [&](size_t at, std::string_view rule) {
    const auto line = 1 + std::ranges::count(text.substr(0, at), '\n');
    throw InputError(formatted("{}:{}: {}", source, line, rule));
  };
  int parts = 1;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"' || c == '\'') at = end_of_string(text, at);
    if (c == '#') at = std::min(text.find('\n', at), text.size()) - 1;
    if (c == '\n' || c == ',' || c == '=') parts = 1;
    if (c == '.' && ++parts > kMostParts)
      refuse(at, formatted("a key may have at most {} parts", kMostParts));
    if (static_cast<unsigned char>(c) >= 0x80) {
      refuse(at,
             "not valid TOML: only plain ASCII may stand here; look for curly "
             "quotes, a typographic minus, a non-breaking space or UTF-16");
    }
  }
}

void refuse_long_names(const toml::node& node, const Origin& origin, size_t length) {
  if (length > kLongestName + 1) {
    refuse_at(node, origin,
              formatted("a key with its tables may have at most {} characters", kLongestName));
  }
  if (const auto* table = node.as_table()) {
    for (const auto& [key, child] : *table)
      refuse_long_names(child, origin, length + key.length() + 1);
  } else if (const auto* list = node.as_array()) {
    for (const toml::node& item : *list) refuse_long_names(item, origin, length);
  }
}

}  // namespace hailpinn
