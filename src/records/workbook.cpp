// Workbooks: each sheet goes to the reader of text, row for line, so that both have one layout.

#include <cmath>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "records/cells.hpp"
#include "records/columns.hpp"
#include "records/formats.hpp"
#include "records/xlsx.hpp"

namespace hailpinn::records {
namespace {

// Between tabs, from the first column in use.
std::string text_of(const std::filesystem::path& path, const Sheet& sheet) {
  const auto [left, right] = std::ranges::minmax(sheet.cells, {}, &SheetCell::column);
  const size_t rows = sheet.cells.back().row;
  check_size(path, right.column - left.column + 1, rows);
  std::string text;
  auto cell = sheet.cells.begin();
  for (size_t row = 1; row <= rows; ++row) {
    for (size_t column = left.column; column <= right.column; ++column) {
      if (cell != sheet.cells.end() && cell->row == row && cell->column == column) {
        for (const char c : (cell++)->text) text += c == '"' ? '\'' : c >= 0 && c < ' ' ? ' ' : c;
      }
      text += column == right.column ? '\n' : '\t';
    }
  }
  return text;
}

size_t count_numbers(const Sheet& sheet) {
  return std::ranges::count_if(
      sheet.cells, [](const SheetCell& cell) { return classify(cell.text) == Cell::number; });
}

struct SheetTable {
  std::string name;
  Table table;

  bool timed() const { return table.time_base || !evident_columns(table, Quantity::time).empty(); }
};

std::vector<SheetTable> tables_of(const std::filesystem::path& path,
                                  std::span<const Sheet> sheets) {
  std::vector<size_t> numbers(sheets.size());
  std::ranges::transform(sheets, numbers.begin(), count_numbers);
  const size_t most = std::ranges::max(numbers);
  if (most == 0) refuse(path, 0, "no sheet of the workbook holds numbers");
  std::vector<SheetTable> tables;
  for (size_t i = 0; i < sheets.size(); ++i) {
    if (numbers[i] == 0) continue;
    const std::filesystem::path place = formatted("{}[{}]", path.string(), sheets[i].name);
    try {
      tables.push_back({sheets[i].name, read_delimited(place, text_of(place, sheets[i]))});
    } catch (const InputError&) {
      // Notes need no layout, but a flaw in a sheet of data must not cost that sheet unnoticed.
      if (10 * numbers[i] >= most) throw;
    }
  }
  return tables;
}

// The sheets with a time, or else the longest; and those that are as long as one of them.
void keep_records(std::vector<SheetTable>& tables) {
  std::vector<size_t> lengths;
  size_t longest = 0;
  for (const SheetTable& sheet : tables) {
    if (sheet.timed()) lengths.push_back(sheet.table.rows());
    longest = std::max(longest, sheet.table.rows());
  }
  // A summary may have a time too, but is far shorter than what it sums up.
  std::erase_if(lengths, [&](size_t rows) { return 10 * rows < longest; });
  if (lengths.empty()) lengths = {longest};
  std::erase_if(tables, [&](const SheetTable& sheet) {
    return std::ranges::count(lengths, sheet.table.rows()) == 0;
  });
}

// Named as the datasets of groups are, so that Shot2/x is x if no other sheet has one.
Table side_by_side(const std::filesystem::path& path, std::vector<SheetTable>& tables) {
  Table all{.path = path, .time_base = tables[0].table.time_base};
  size_t rows = 0;
  for (auto& [name, table] : tables) {
    if (table.time_base != all.time_base) all.time_base.reset();
    rows = std::max(rows, table.rows());
    all.empty_rows.insert(all.empty_rows.end(), table.empty_rows.begin(), table.empty_rows.end());
    for (Column& column : table.columns) {
      column.name = name + '/' + column.name;
      all.columns.push_back(std::move(column));
    }
  }
  check_size(path, all.columns.size(), rows);
  for (Column& column : all.columns) column.values.resize(rows, NAN);
  return all;
}

}  // namespace

std::optional<Table> read_workbook(const std::filesystem::path& path,
                                   const std::filesystem::path& file) {
  const std::vector<Sheet> sheets = read_sheets(path, file);
  if (sheets.empty()) return std::nullopt;
  std::vector<SheetTable> tables = tables_of(path, sheets);
  keep_records(tables);
  const std::string names = join_each(tables, [](const auto& sheet) { return cite(sheet.name); });

  Table table = tables.size() == 1 ? std::move(tables[0].table) : side_by_side(path, tables);
  table.path = path;
  // The separator and the decimal mark are ours, and not the workbook's.
  table.layout.replace(0, table.layout.find(';'),
                       formatted("xlsx workbook, sheet{} {}", tables.size() > 1 ? "s" : "", names));
  if (sheets.size() > tables.size()) {
    table.layout += formatted("; {} of {} sheets left out as no time series",
                              sheets.size() - tables.size(), sheets.size());
  }
  return table;
}

}  // namespace hailpinn::records
