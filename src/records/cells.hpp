#pragma once

// Lines, cells and numbers of a text file.

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/format.hpp"

namespace hailpinn::records {

// "file:line", or "file" for line 0.
std::string place(const std::filesystem::path& path, size_t line);
[[noreturn]] void refuse(const std::filesystem::path& path, size_t line, std::string_view why);
template <class... Values>
  requires(sizeof...(Values) > 0)
[[noreturn]] void refuse(const std::filesystem::path& path, size_t line,
                         std::format_string<const Values&...> why, const Values&... values) {
  refuse(path, line, formatted(why, values...));
}

// In quotes, and short enough for a message.
std::string cite(std::string_view text);
std::string_view trim(std::string_view text, std::string_view characters = " \t");

// Lower-case letters and digits only, so that "Delta_X" and "delta x" are one key.
std::string key_of(std::string_view text);

inline bool one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

struct Line {
  std::string_view text;
  size_t number = 0;  // from 1
};

// Ends a line at LF, CRLF or CR, but not inside a short quoted cell.
class Lines {
 public:
  Lines(std::filesystem::path path, std::string_view text, size_t first_line = 1);

  std::optional<Line> next();
  std::string_view take(size_t bytes);  // raw bytes; fewer at the end of the file

 private:
  size_t line_end(size_t from);
  size_t past_quoted_break(size_t end) const;

  std::filesystem::path path_;
  std::string_view text_;
  size_t at_ = 0, number_;
  size_t lf_, cr_,
      quote_;  // the next of each, kept so that an absent one is searched for only once
};

// The text of a comment line after its mark.
std::optional<std::string_view> comment_of(std::string_view line);

// Cells lose their quotes and outer blanks. A separator of ' ' stands for any run of blanks.
void split(std::string_view line, char separator, std::vector<std::string_view>& cells);

enum class Cell { missing, number, text };

// Takes the first decimal mark that it meets as the mark of the file.
class NumberReader {
 public:
  // `value` is NaN unless the cell is a number.
  Cell read(std::string_view cell, double& value);

  char mark() const { return mark_; }
  // Every comma so far could also be a thousands separator, as in 1,250.
  bool commas_may_group() const { return mark_ == ',' && may_group_; }

 private:
  Cell read_unusual(std::string_view cell, double& value);

  char mark_ = 0;
  bool may_group_ = true;
};

// The whole number that the text begins with, if any fits.
template <class T = int>
T integer_of(std::string_view text, T otherwise = 0) {
  std::from_chars(text.data(), text.data() + text.size(), otherwise);
  return otherwise;
}

// With either decimal mark.
Cell classify(std::string_view cell);

// What a long number without sign or exponent has beyond the double that it was read as.
double residue_of(std::string_view cell, double value);

bool has_digit(std::string_view text);

// Text that stands in for a value, such as (2.5), inf or #DIV/0!, and so is no title or name.
bool is_spoilt_number(std::string_view cell);

}  // namespace hailpinn::records
