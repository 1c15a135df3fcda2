#include "records/text_layout.hpp"

#include <array>
#include <cctype>
#include <span>

#include "base/format.hpp"
#include "records/settings.hpp"
#include "records/stamps.hpp"

namespace hailpinn::records {
namespace {

constexpr size_t kOpeningBytes = size_t{1} << 20;

std::vector<Line> opening_lines(const std::filesystem::path& path, const TextPart& part) {
  std::vector<Line> opening;
  Lines lines(path, part.text, part.first_line);
  for (size_t bytes = 0; opening.size() < part.opening_lines && bytes < kOpeningBytes;) {
    const auto line = lines.next();
    if (!line) break;
    opening.push_back(*line);
    bytes += line->text.size();
  }
  return opening;
}

// Each line votes for the separator that leaves most of its digits in numbers, with that many
// votes, so that titles count for little. A tie goes to the earlier separator.
char elect_separator(std::span<const Line> lines) {
  constexpr std::array kSeparators = {'\t', ';', ',', ' '};
  std::array<size_t, kSeparators.size()> votes{};
  std::vector<std::string_view> cells;
  for (const Line& line : lines) {
    if (comment_of(line.text)) continue;
    decltype(votes) digits{};
    for (size_t s = 0; s < kSeparators.size(); ++s) {
      split(line.text, kSeparators[s], cells);
      if (cells.size() < 2 && kSeparators[s] != ' ') continue;
      for (const auto cell : cells) {
        if (classify(cell) != Cell::number && !parse_stamp(cell)) continue;
        digits[s] += std::ranges::count_if(cell, [](unsigned char c) { return std::isdigit(c); });
      }
    }
    const auto best = std::ranges::max_element(digits);
    votes[best - digits.begin()] += *best;
  }
  return kSeparators[std::ranges::max_element(votes) - votes.begin()];
}

std::vector<Row> rows_of(std::span<const Line> lines, char separator) {
  std::vector<Row> rows;
  for (const Line& line : lines) {
    const auto comment = comment_of(line.text);
    Row row{.line = {comment.value_or(line.text), line.number}, .comment = comment.has_value()};
    split(row.line.text, separator, row.cells);
    for (const auto cell : row.cells) row.kinds.push_back(classify(cell));
    if (row.extent() > 0) rows.push_back(std::move(row));
  }
  return rows;
}

std::vector<size_t> columns_with(const Row& row, Cell kind) {
  std::vector<size_t> columns;
  for (size_t i = 0; i < row.kinds.size(); ++i) {
    if (row.kinds[i] == kind) columns.push_back(i);
  }
  return columns;
}

std::vector<size_t> columns_with_stamps(const Row& row) {
  std::vector<size_t> columns = columns_with(row, Cell::text);
  std::erase_if(columns, [&](size_t i) { return !parse_stamp(row.cells[i]); });
  return columns;
}

// The run of rows with text in the same places that holds the most numbers. Rows that begin
// with text count for less, since most such rows are settings.
std::span<const Row> typical_rows(std::span<const Row> rows) {
  std::span<const Row> best;
  size_t most = 1;
  for (size_t first = 0, last = 0; first < rows.size(); first = last) {
    const auto text = columns_with(rows[first], Cell::text);
    size_t weight = 0;
    for (; last < rows.size() && columns_with(rows[last], Cell::text) == text; ++last) {
      weight += std::ranges::count(rows[last].kinds, Cell::number);
    }
    if (rows[first].kind(0) != Cell::text || parse_stamp(rows[first].cells[0])) weight *= 16;
    if (weight >= most) {
      most = weight;
      best = rows.subspan(first, last - first);
    }
  }
  return best;
}

// The topmost row like the typical ones, even if text lies between them: that is an error, and
// must not cost the rows above it. Then come the rows above it that are data with a flaw.
size_t first_data_row(std::span<const Row> rows, const Row& typical, const TextLayout& layout) {
  const auto text = columns_with(typical, Cell::text);
  const auto full = [&](const Row& row) { return row.cells.size() >= layout.width(); };
  const auto alike = [&](const Row& row) {
    const auto own = columns_with(row, Cell::text);
    if (own.empty()) return full(row);
    return full(row) && std::ranges::includes(text, own) && layout.count(row, Cell::number) > 0 &&
           (own[0] > 0 || has_digit(row.cells[0]) == has_digit(typical.cells[0]));
  };
  const auto words = [&](const Row& row) -> size_t {
    return std::ranges::count_if(layout.numeric, [&](size_t i) {
      return row.kind(i) == Cell::text && !is_spoilt_number(row.cells[i]);
    });
  };
  size_t first =
      std::min<size_t>(std::ranges::find_if(rows, alike) - rows.begin(), &typical - rows.data());
  for (size_t top = first; top > 0; --top) {
    const Row& row = rows[top - 1];
    if (top == first && full(row) && !layout.stamps.empty() &&
        columns_with_stamps(row) == layout.stamps) {
      --first;
      continue;
    }
    // All that lies between a full row of names and the numbers is data.
    if (words(row) == layout.numeric.size()) return top;
    if (!full(row) || layout.count(row, Cell::missing) == layout.numeric.size()) break;
    if (words(row) == 0 && top == first) {
      --first;
    } else if (layout.count(row, Cell::number) == 0 || is_known_setting(row.cells[0])) {
      break;
    }
  }
  return first;
}

TextLayout layout_for(const std::filesystem::path& path, std::span<const Line> lines,
                      char separator) {
  TextLayout layout{.separator = separator};
  std::vector<Row> rows = rows_of(lines, separator);
  std::vector<Row> data = rows;
  std::erase_if(data, [](const Row& row) { return row.comment; });
  const auto typical = typical_rows(data);
  if (typical.empty()) {
    const bool empty = data.empty();
    refuse(path, empty ? 0 : data.back().line.number,
           empty ? "the file holds no data"
                 : formatted("no row of numbers up to this line, {}; cells must be plain numbers "
                             "between commas, semicolons, tabs or spaces",
                             cite(data.back().line.text)));
  }
  for (const Row& row : typical) layout.extent = std::max(layout.extent, row.extent());
  for (size_t i = 0; i < layout.extent; ++i) {
    if (std::ranges::any_of(typical, [&](const Row& row) { return row.kind(i) == Cell::number; })) {
      layout.numeric.push_back(i);
    }
  }
  // A heading or a setting can have its text just where the rows have their dates.
  const auto opening = typical.first(std::min<size_t>(typical.size(), 20));
  const auto stamped = std::ranges::find_if(opening, [&](const Row& row) {
    return layout.count(row, Cell::number) > 0 && !columns_with_stamps(row).empty();
  });
  const Row& model = stamped == opening.end() ? typical[0] : *stamped;
  layout.stamps = columns_with_stamps(model);
  if (typical[0].kind(0) == Cell::missing) layout.beside = layout.numeric[0];
  const size_t first = first_data_row(data, model, layout);
  layout.block.assign(data.begin() + first, data.end());
  std::erase_if(rows, [&](const Row& row) { return row.line.number >= data[first].line.number; });
  layout.above = std::move(rows);
  return layout;
}

// Whether each row, such as 12,5, could be one number with a decimal comma.
bool could_be_one_column(const TextLayout& layout) {
  return layout.separator == ',' && layout.extent == 2 &&
         std::ranges::all_of(layout.block, [&](const Row& row) {
           return layout.count(row, Cell::number) == 0 ||
                  (classify(trim(row.line.text)) == Cell::number &&
                   row.line.text.find('.') == std::string_view::npos);
         });
}

// A single column shows no separator, but its heading may, as in "CH1(V),tInc = 1e-6".
bool has_settings_beside_one_name(const TextLayout& layout) {
  if (layout.separator != ' ' || layout.extent != 1 || layout.above.empty()) return false;
  const std::string_view heading = layout.above.back().line.text;
  return heading.find(',') < heading.find('=') && heading.find('=') < heading.size() &&
         std::ranges::none_of(
             layout.block,
             [](const Row& row) { return row.line.text.find(',') != std::string_view::npos; });
}

}  // namespace

size_t Row::extent() const {
  size_t size = cells.size();
  while (size > 0 && cells[size - 1].empty()) --size;
  return size;
}

size_t TextLayout::count(const Row& row, Cell kind) const {
  return std::ranges::count_if(numeric, [&](size_t i) { return row.kind(i) == kind; });
}

TextLayout find_layout(const std::filesystem::path& path, const TextPart& part) {
  const std::vector<Line> lines = opening_lines(path, part);
  TextLayout layout = layout_for(path, lines, elect_separator(lines));
  if (has_settings_beside_one_name(layout)) return layout_for(path, lines, ',');
  if (!could_be_one_column(layout)) return layout;
  if (layout.above.empty()) {
    const Line& line = layout.block[0].line;
    refuse(path, line.number,
           "{} could be two whole numbers or one with a decimal comma; add a row of column names",
           cite(line.text));
  }
  return layout.above.back().cells.size() == 1 ? layout_for(path, lines, ';') : layout;
}

}  // namespace hailpinn::records
