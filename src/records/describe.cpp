#include <array>
#include <cmath>

#include "base/format.hpp"
#include "records/cells.hpp"
#include "records/columns.hpp"
#include "records/record_source.hpp"
#include "records/time_column.hpp"

namespace hailpinn {
namespace {

using namespace records;

std::string describe_doubt(double doubt) {
  return doubt > 0 ? formatted("; the step is uncertain by {:.2g} %", 100 * doubt) : "";
}

std::string describe_time_column(const Table& table, const Column& column) {
  std::string text = "column " + cite(column.name);
  if (column.stamped) text += ", from dates or clock times";
  if (!column.fault.empty()) return text;
  const auto unit = evident_time_unit(table, column);
  if (unit) text += (unit->seconds ? ", " : "; its unit is in doubt: ") + unit->reason;
  const auto own = parse_unit(column.unit);
  const auto missing = [](double value) { return std::isnan(value); };
  if (!own || (unit && !unit->seconds) || table.rows() < 2 ||
      std::ranges::any_of(column.values, missing)) {
    return text;
  }
  const Times times =
      column_times(table, column, 0, table.rows(), unit ? *unit->seconds : own->factor);
  if (!times.grid_step) return text;
  return text + formatted(", which rounds an even step of {:.9g} s ({:.9g} Hz){}", *times.grid_step,
                          1 / *times.grid_step, describe_doubt(times.doubt));
}

std::string describe_time(const Table& table) {
  const auto found = evident_columns(table, Quantity::time);
  if (found.size() > 1) return "several columns could be time; name one with time";
  if (found.size() == 1 && !yields_to_header(table, *found[0]))
    return describe_time_column(table, *found[0]);
  if (!table.time_base) return "not stated; name its column with time, or give rate";
  const TimeBase& base = *table.time_base;
  return formatted("from the header, {:.9g} s + {:.9g} s x {} ({:.9g} Hz){}", base.start, base.step,
                   base.counted ? "column " + cite(table.columns[0].name) : "row", 1 / base.step,
                   describe_doubt(base.doubt));
}

using Fields = std::array<std::string, 10>;

Fields describe_column(const Column& column, size_t position) {
  const auto unit = parse_unit(column.unit);
  const Quantity quantity = evident_quantity(column);
  const std::string_view meaning =
      quantity == Quantity::force ? "force or load" : name_of(quantity);
  double first = NAN, last = NAN, low = NAN, high = NAN;
  size_t missing = 0;
  for (const double value : column.values) {
    if (std::isnan(value)) {
      ++missing;
      continue;
    }
    if (std::isnan(first)) first = value;
    last = value;
    low = std::fmin(low, value);
    high = std::fmax(high, value);
  }
  const auto number = [](double x) { return std::isnan(x) ? "-" : formatted("{:.7g}", x); };
  return {std::to_string(position + 1),
          column.name,
          column.unit.empty() ? "-" : column.unit,
          unit ? number(unit->factor) : "needs a scale",
          std::string(quantity == Quantity::none ? "-" : meaning),
          number(first),
          number(last),
          number(low),
          number(high),
          std::to_string(missing)};
}

std::string describe_segment(const Table& table) {
  std::vector<Fields> rows = {
      {"#", "column", "unit", "to SI", "looks like", "first", "last", "min", "max", "missing"}};
  for (size_t i = 0; i < table.columns.size(); ++i) {
    rows.push_back(describe_column(table.columns[i], i));
  }
  std::array<size_t, std::tuple_size_v<Fields>> widths{};
  for (const Fields& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text = formatted("layout  {}\nrows    {}\ntime    {}\n\n", table.layout, table.rows(),
                               describe_time(table));
  for (const Fields& row : rows) {
    for (size_t i = 0; i + 1 < row.size(); ++i) text += formatted("{:{}}  ", row[i], widths[i]);
    text += row.back() + '\n';
  }
  for (const Column& column : table.columns) {
    if (!column.fault.empty()) text += formatted("\ncannot be used: {}\n", column.fault);
  }
  return text;
}

}  // namespace

std::string describe(const Table& table) {
  std::string text = formatted("file    {}\n", table.path.string());
  for (size_t i = 0; const Table* segment : table.segments()) {
    if (!table.later.empty()) {
      text += formatted("\nrecord  {}, rows = [{}, {}]\n", record_name(table, i++),
                        segment->first_row, segment->first_row + segment->rows());
    }
    text += describe_segment(*segment);
  }
  return text;
}

}  // namespace hailpinn
