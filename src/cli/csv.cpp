#include "cli/csv.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/format.hpp"
#include "base/text.hpp"

namespace hailpinn {
namespace {

using Cells = std::vector<std::string>;

// A spreadsheet would run text that starts like a formula.
std::string text_cell(const std::string& text) {
  std::string cell = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

std::string cell(const Value& value) {
  if (const auto* number = std::get_if<double>(&value))
    return std::isnan(*number) ? "" : formatted("{}", *number);
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "1" : "0";
  if (const auto* text = std::get_if<std::string>(&value)) return text_cell(*text);
  return std::holds_alternative<int64_t>(value) ? to_json(value) : text_cell(to_json(value));
}

struct Column {
  std::string name;
  Cells cells;
  bool list = false;  // or else its one cell holds for all rows
};

std::vector<Column> columns_of(const Result& result) {
  std::vector<Column> columns{{"run", {std::to_string(result.run)}},
                              {"status", {name_of(result.status)}}};
  for (const Field& each : result.settings)
    columns.push_back({"settings." + each.name, {cell(each.value)}});
  for (const Field& each : result.fields) {
    Column& column = columns.emplace_back(Column{each.name});
    const auto take = [&](const auto* list) {
      if (!list) return;
      column.list = true;
      for (const auto& item : *list) column.cells.push_back(cell(item));
    };
    take(std::get_if<std::vector<double>>(&each.value));
    take(std::get_if<Cells>(&each.value));
    if (!column.list) column.cells = {cell(each.value)};
  }
  return columns;
}

}  // namespace

void print_csv(Journal& results, std::ostream& out) {
  Cells names;
  std::map<std::string, size_t> places;
  for (int64_t run = 0; run < results.runs(); ++run) {
    for (const Column& column : columns_of(results.read(run))) {
      if (places.try_emplace(column.name, names.size()).second) names.push_back(column.name);
    }
  }
  out << join(names, ",") << '\n';
  for (int64_t run = 0; run < results.runs(); ++run) {
    const std::vector<Column> columns = columns_of(results.read(run));
    std::vector<const Column*> placed(names.size());
    size_t rows = 1;
    for (const Column& column : columns) {
      placed[places[column.name]] = &column;
      rows = std::max(rows, column.cells.size());
    }
    for (size_t row = 0; row < rows; ++row) {
      std::string line;
      for (const Column* column : placed) {
        const size_t entry = column && column->list ? row : 0;
        if (column && entry < column->cells.size()) line += column->cells[entry];
        line += ',';
      }
      line.back() = '\n';
      out << line;
    }
  }
}

}  // namespace hailpinn
