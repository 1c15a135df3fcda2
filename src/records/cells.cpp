#include "records/cells.hpp"

#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "records/table.hpp"

namespace hailpinn::records {
namespace {

constexpr size_t kNone = std::string_view::npos;

bool is_blank(char c) { return c == ' ' || c == '\t'; }

bool is_spreadsheet_error(std::string_view text) {
  return std::ranges::any_of(
      std::array{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"},
      [&](const char* error) { return text.starts_with(error); });
}

bool parse(std::string_view text, double& value) {
  const char* first = text.data();
  const char* last = first + text.size();
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') ++first;
  const auto [end, error] = std::from_chars(first, last, value);
  return error == std::errc() && end == last && std::isfinite(value);
}

// The closing quote of the cell that opens at `from`; a doubled quote is part of the text.
size_t closing_quote(std::string_view line, size_t from) {
  size_t at = line.find('"', from + 1);
  while (at != kNone && line.substr(at + 1).starts_with('"')) at = line.find('"', at + 2);
  return at;
}

}  // namespace

std::string place(const std::filesystem::path& path, size_t line) {
  return line == 0 ? path.string() : formatted("{}:{}", path.string(), line);
}

void refuse(const std::filesystem::path& path, size_t line, std::string_view why) {
  throw InputError(formatted("{}: {}", place(path, line), why));
}

std::string cite(std::string_view text) {
  constexpr size_t kLongest = 60;
  std::string shown(text.substr(0, kLongest));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, ' ');
  return formatted("'{}{}'", shown, text.size() > kLongest ? "..." : "");
}

std::string_view trim(std::string_view text, std::string_view characters) {
  const size_t first = text.find_first_not_of(characters);
  if (first == kNone) return {};
  return text.substr(first, text.find_last_not_of(characters) + 1 - first);
}

std::string key_of(std::string_view text) {
  std::string key = lower(text);
  std::erase_if(key, [](unsigned char c) { return c < 0x80 && !std::isalnum(c); });
  return key;
}

Lines::Lines(std::filesystem::path path, std::string_view text, size_t first_line)
    : path_(std::move(path)),
      text_(text),
      number_(first_line - 1),
      lf_(text.find('\n')),
      cr_(text.find('\r')),
      quote_(text.find('"')) {}

size_t Lines::line_end(size_t from) {
  if (lf_ < from) lf_ = text_.find('\n', from);
  if (cr_ < from) cr_ = text_.find('\r', from);
  return std::min({lf_, cr_, text_.size()});
}

// Spreadsheets break a heading inside its quotes. Returns the closing quote of a cell that is
// still open at `end`. A stray quote must not swallow rows, so that one has to be near.
size_t Lines::past_quoted_break(size_t end) const {
  constexpr size_t kLongestRest = 100;
  const std::string_view line = text_.substr(at_, end - at_);
  if (std::ranges::count(line, '"') % 2 == 0 || comment_of(line)) return kNone;
  const auto is_edge = [&](size_t i) {
    return i >= text_.size() || std::string_view(",;\t\r\n").find(text_[i]) != kNone;
  };
  const size_t open = line.rfind('"'), close = text_.substr(0, end + kLongestRest).find('"', end);
  return (open == 0 || is_edge(at_ + open - 1)) && close != kNone && is_edge(close + 1) ? close
                                                                                        : kNone;
}

std::optional<Line> Lines::next() {
  if (at_ >= text_.size()) return std::nullopt;
  const size_t number = ++number_;
  size_t end = line_end(at_);
  if (quote_ < at_) quote_ = text_.find('"', at_);
  while (quote_ < end && end - at_ <= kMostLineBytes) {
    const size_t close = past_quoted_break(end);
    if (close == kNone) break;
    number_ += std::ranges::count(text_.substr(end, close - end), '\n');
    end = line_end(close);
  }
  const Line line{text_.substr(at_, end - at_), number};
  if (line.text.size() > kMostLineBytes) {
    refuse(path_, number_, "the line is longer than the limit of {} bytes; write one sample a line",
           kMostLineBytes);
  }
  at_ = std::min(end + (end == cr_ && lf_ == end + 1 ? 2 : 1), text_.size());
  return line;
}

std::string_view Lines::take(size_t bytes) {
  const std::string_view taken = text_.substr(at_, bytes);
  at_ += taken.size();
  return taken;
}

std::optional<std::string_view> comment_of(std::string_view line) {
  while (line.starts_with(' ')) line.remove_prefix(1);
  const bool marked = line.starts_with('#') || line.starts_with('%') || line.starts_with("//");
  if (!marked || is_spreadsheet_error(line)) return std::nullopt;
  return line.substr(std::min(line.find_first_not_of(line[0]), line.size()));
}

void split(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  const bool by_blanks = separator == ' ';
  for (size_t at = 0;; ++at) {
    while (at < line.size() && is_blank(line[at]) && (by_blanks || line[at] != separator)) ++at;
    if (by_blanks && at == line.size()) return;
    const size_t first = at;
    const size_t quote = at < line.size() && line[at] == '"' ? closing_quote(line, at) : kNone;
    if (quote != kNone) at = quote;
    at =
        std::min(by_blanks ? line.find_first_of(" \t", at) : line.find(separator, at), line.size());
    size_t last = at;
    while (last > first && is_blank(line[last - 1])) --last;
    if (quote != kNone && quote + 1 == last) {
      cells.push_back(trim(line.substr(first + 1, quote - first - 1)));
    } else {
      cells.emplace_back(line.data() + first, last - first);
    }
    if (at == line.size()) return;
  }
}

Cell NumberReader::read(std::string_view cell, double& value) {
  return mark_ == '.' && parse(cell, value) ? Cell::number : read_unusual(cell, value);
}

Cell NumberReader::read_unusual(std::string_view cell, double& value) {
  // Typeset tables have a minus sign of their own.
  if (constexpr std::string_view kMinus = "\u2212"; cell.starts_with(kMinus))
    return read_unusual("-" + std::string(cell.substr(kMinus.size())), value);
  const auto found = std::ranges::find_if(cell, [](char c) { return c == '.' || c == ','; });
  const size_t at = found - cell.begin();
  const char mark = found == cell.end() ? mark_ : *found;
  std::array<char, 128> plain;
  if (cell.size() <= plain.size() && (mark_ == 0 || mark == mark_)) {
    std::ranges::copy(cell, plain.begin());
    if (at < cell.size()) plain[at] = '.';
    if (parse({plain.data(), cell.size()}, value)) {
      mark_ = mark;
      if (may_group_ && at < cell.size()) {
        const std::string_view whole = trim(cell.substr(0, at), "+-");
        may_group_ =
            cell.size() == at + 4 && !whole.empty() && whole.size() <= 3 && whole[0] != '0';
      }
      return Cell::number;
    }
  }
  value = std::numeric_limits<double>::quiet_NaN();
  const bool missing = one_of(lower(cell), {"", "nan", "-nan", "na", "n/a", "#n/a", "null"});
  return missing ? Cell::missing : Cell::text;
}

Cell classify(std::string_view cell) {
  double value = 0;
  return NumberReader().read(cell, value);
}

double residue_of(std::string_view cell, double value) {
  uint64_t whole = 0;
  const char* const end = cell.data() + cell.size();
  const auto [mark, error] = std::from_chars(cell.data(), cell.data() + cell.size(), whole);
  if (error != std::errc() || !(value < 1e19) || (mark != end && *mark != '.' && *mark != ','))
    return 0;
  double numerator = 0, denominator = 1;
  for (const char* at = mark + (mark != end); at != end && denominator < 1e30; ++at) {
    if (*at > '9') return 0;
    numerator = 10 * numerator + (*at - '0');
    denominator *= 10;
  }
  const auto kept = static_cast<uint64_t>(value);
  return static_cast<double>(static_cast<int64_t>(whole - kept)) +
         (numerator / denominator - (value - static_cast<double>(kept)));
}

bool has_digit(std::string_view text) { return text.find_first_of("0123456789") != kNone; }

bool is_spoilt_number(std::string_view cell) {
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) && c != 'e' && c != 'E'; };
  return is_spreadsheet_error(cell) || one_of(key_of(cell), {"inf", "infinity"}) ||
         (has_digit(cell) && !std::isalpha(static_cast<unsigned char>(cell[0])) &&
          std::ranges::none_of(cell, is_letter));
}

}  // namespace hailpinn::records
