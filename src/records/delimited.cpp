// Reads the block of numbers of a text file, and decides where it ends.

#include "records/delimited.hpp"

#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/format.hpp"
#include "records/formats.hpp"
#include "records/rounding.hpp"
#include "records/stamps.hpp"
#include "records/text_header.hpp"

namespace hailpinn::records {
namespace {

std::string_view separator_name(char separator) {
  if (separator == ',') return "commas";
  if (separator == ';') return "semicolons";
  return separator == '\t' ? "tabs" : "spaces";
}

// Characters from the decimal mark on; 0 without one.
size_t decimals(std::string_view cell) {
  return cell.size() - std::min(cell.find_first_of(".,"), cell.size());
}

class BlockReader {
 public:
  BlockReader(const TextLayout& layout, size_t first_cell, Table& table)
      : layout_(layout), first_(first_cell), table_(table) {
    for (const size_t i : layout.stamps) {
      if (i >= first_) stamps_.push_back({i - first_});
    }
  }

  void read(const Line& line) {
    if (read_plain(line) || comment_of(line.text)) return;
    split(line.text, layout_.separator, cells_);
    values_.resize(cells_.size());
    size_t numbers = 0, lead = cells_.size();
    texts_.clear();
    for (size_t i = cells_.size(); i-- > first_;) {
      const Cell kind = holds_stamps(i) ? pass_stamp(i) : numbers_.read(cells_[i], values_[i]);
      if (kind == Cell::number) ++numbers;
      if (kind == Cell::text) texts_.push_back(i);
      if (!cells_[i].empty()) lead = i;
    }
    if (lead == cells_.size()) {
      auto& empty = table_.empty_rows;
      if (std::max<size_t>(cells_.size(), 1) >= layout_.width() &&
          (empty.empty() || empty.back().next_row < table_.rows())) {
        empty.push_back({table_.rows(), line.number});
      }
    } else if (!texts_.empty() && texts_.back() == lead && is_remark(lead, numbers)) {
      if (!footer_) footer_ = line;
    } else {
      check_row(line);
      for (const size_t i : texts_) note_fault(i, line);
      values_.resize(first_ + table_.columns.size(), std::numeric_limits<double>::quiet_NaN());
      const std::string_view last = cells_.back();
      cells_.resize(values_.size());
      for (auto& [column, cells] : stamps_) cells.push_back(cells_[first_ + column]);
      add_row(line, last);
    }
  }

  // A file that was cut inside its last number shows it only where the decimals are fixed.
  void check_unended(const Line& line) {
    constexpr size_t kFewestWitnesses = 10;
    if (table_.lines.empty() || table_.lines.back() != line.number) return;
    const auto last = [&](size_t back) { return ends_[(table_.rows() - 1 - back) % ends_.size()]; };
    const size_t rows = std::min(table_.rows(), ends_.size());
    if (rows <= kFewestWitnesses || classify(last(0)) != Cell::number) return;
    for (size_t back = 1; back < rows; ++back) {
      if (decimals(last(back)) != decimals(last(1))) return;
    }
    if (decimals(last(0)) >= decimals(last(1))) return;
    refuse(table_.path, line.number,
           "the file seems cut off: it stops at {}, with fewer digits than the rows above and no "
           "line end; delete the line, or end it if it is whole",
           cite(last(0)));
  }

  // Reads what takes a whole column to judge.
  void finish() {
    split(last_row_, layout_.separator, cells_);
    for (size_t i = first_; i < std::min(cells_.size(), first_ + table_.columns.size()); ++i) {
      if (classify(cells_[i]) == Cell::number)
        table_.columns[i - first_].printed = digits_of(cells_[i]);
    }
    read_stamps(stamps_, table_);
  }

  const NumberReader& numbers() const { return numbers_; }
  size_t footer_line() const { return footer_ ? footer_->number : 0; }

 private:
  // Most rows are numbers with decimal points and nothing else, and need no splitting.
  bool read_plain(const Line& line) {
    const size_t count = table_.columns.size();
    if (numbers_.mark() != '.' || first_ > 0 || footer_ || !stamps_.empty()) return false;
    values_.resize(count);
    cells_.resize(count);
    const char *at = line.text.data(), *end = at + line.text.size();
    for (size_t i = 0; i < count; ++i) {
      if (i > 0 && (at == end || *at != layout_.separator)) return false;
      const char* cell = i > 0 ? at + 1 : at;
      const auto parsed = std::from_chars(cell, end, values_[i]);
      if (parsed.ec != std::errc() || !std::isfinite(values_[i])) return false;
      cells_[i] = {cell, at = parsed.ptr};
    }
    if (at != end) return false;
    add_row(line, cells_.back());
    return true;
  }

  bool holds_stamps(size_t index) const {
    return std::ranges::binary_search(layout_.stamps, index);
  }

  // A date or clock time is read with the rest of its column, and till then counts as a number.
  Cell pass_stamp(size_t index) {
    values_[index] = std::numeric_limits<double>::quiet_NaN();
    const std::string_view cell = cells_[index];
    if (!cell.empty() && (std::isdigit(static_cast<unsigned char>(cell[0])) || parse_stamp(cell)))
      return Cell::number;
    return classify(cell) == Cell::missing ? Cell::missing : Cell::text;
  }

  // "End of data" and "Mean,0.2" are remarks; "about 0.5,0.2" is a row with a bad cell.
  bool is_remark(size_t lead, size_t numbers) const {
    if (is_spoilt_number(cells_[lead])) return false;
    if (lead >= layout_.width()) return false;  // a note beside missing samples
    return numbers == 0 ||
           ((std::ranges::binary_search(layout_.numeric, lead) || holds_stamps(lead)) &&
            !has_digit(cells_[lead]));
  }

  void check_row(const Line& line) const {
    if (footer_) {
      refuse(table_.path, footer_->number,
             "text before more numbers (line {}): {}; correct the line or begin it with #, and "
             "keep one block of numbers to a file",
             line.number, cite(footer_->text));
    }
    if (cells_.size() < layout_.width()) {
      refuse(table_.path, line.number,
             "the row has {} of {} cells: {}; delete a row that was cut off, and write NaN for a "
             "missing sample",
             cells_.size(), layout_.width(), cite(line.text));
    }
    for (size_t i = first_ + table_.columns.size(); i < cells_.size(); ++i) {
      if (!has_digit(cells_[i])) continue;
      refuse(table_.path, line.number,
             "the row has more than the {} cells of the others: {}; a number must not contain the "
             "separator",
             table_.columns.size(), cite(line.text));
    }
  }

  void add_row(const Line& line, std::string_view last_cell) {
    const size_t row = table_.lines.size(), count = table_.columns.size();
    if ((row + 1) * count > kMostValues) check_size(table_.path, count, row + 1);
    for (size_t i = 0; i < count; ++i) table_.columns[i].values.push_back(values_[first_ + i]);
    // Only a time stamp is this large and needs all its digits.
    for (size_t i = 0; row == 0 && i < count; ++i) {
      if (values_[first_ + i] >= 1e8) long_.push_back(i);
    }
    for (const size_t i : long_)
      table_.columns[i].residues.push_back(residue_of(cells_[first_ + i], values_[first_ + i]));
    table_.lines.push_back(line.number);
    last_row_ = line.text;
    ends_[row % ends_.size()] = last_cell;
  }

  // A column of notes is no error until it is used.
  void note_fault(size_t index, const Line& line) const {
    if (index - first_ >= table_.columns.size()) return;
    Column& column = table_.columns[index - first_];
    const std::string_view cell = cells_[index];
    if (!column.fault.empty()) return;
    column.fault = formatted(
        "{}: {} in column {} (data row {}) {}", place(table_.path, line.number), cite(cell),
        cite(column.name), table_.first_row + table_.lines.size(),
        classify(cell) == Cell::number
            ? "has another decimal mark than the numbers before it; use one mark, and no "
              "thousands separators"
            : "is not a finite number; write it like -1234.5 or 1.2e-3, without unit or thousands "
              "separators, or leave the cell empty");
  }

  const TextLayout& layout_;
  size_t first_;
  Table& table_;
  NumberReader numbers_;
  std::vector<std::string_view> cells_;
  std::vector<double> values_;
  std::vector<size_t> texts_;              // cells with text, from the right
  std::array<std::string_view, 64> ends_;  // the last cell of the latest rows
  std::string_view last_row_;
  std::vector<size_t> long_;  // the columns that keep residues
  std::vector<StampCells> stamps_;
  std::optional<Line> footer_;
};

std::string describe_layout(const TextLayout& layout, const TextHeader& header,
                            const BlockReader& block) {
  std::string text = formatted("text separated by {}, decimal {}", separator_name(layout.separator),
                               block.numbers().mark() == ',' ? "comma" : "point");
  const auto add = [&](std::string_view what, size_t line) {
    if (line > 0) text += formatted("; {} line {}", what, line);
  };
  if (header.names_line == 0) text += "; no column names";
  add("names on", header.names_line);
  add("units on", header.units_line);
  add("data from", layout.block[0].line.number);
  add("footer from", block.footer_line());
  if (header.first_cell > 0)
    text += formatted("; settings in the first {} cells", header.first_cell);
  return text;
}

}  // namespace

TextBlock read_block(const std::filesystem::path& path, const TextPart& part) {
  const std::string_view text = part.text;
  const TextLayout layout = find_layout(path, part);
  TextHeader header = read_header(path, layout);
  Table table{.path = path, .columns = std::move(header.columns), .first_row = part.first_row};
  const size_t expected =
      std::min<size_t>(std::ranges::count(text, '\n') + 1, kMostValues / table.columns.size());
  table.lines.reserve(expected);
  for (Column& column : table.columns) column.values.reserve(expected);

  BlockReader block(layout, header.first_cell, table);
  Lines lines(path, text, part.first_line);
  const size_t first_line = layout.block[0].line.number;
  while (const auto line = lines.next()) {
    if (line->number >= first_line) block.read(*line);
    if (line->text.end() == text.end()) block.check_unended(*line);
  }
  if (table.rows() == 0) refuse(path, first_line, "no row of numbers follows this line");
  // Semicolons go with decimal commas by convention.
  if (block.numbers().commas_may_group() && layout.separator != ';') {
    refuse(path, first_line,
           "every comma in the numbers could mark decimals or thousands, as in 1,250; use decimal "
           "points and no thousands separators");
  }
  block.finish();
  table.layout = describe_layout(layout, header, block);
  apply_settings(header.settings, block.numbers(), table);
  return {std::move(table), std::move(header.settings)};
}

Table read_delimited(const std::filesystem::path& path, std::string_view text) {
  return is_labview(text) ? read_labview(path, text) : read_block(path, {text}).table;
}

}  // namespace hailpinn::records
