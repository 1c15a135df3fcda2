#include "records/columns.hpp"

#include <cmath>
#include <functional>
#include <ranges>

#include "base/format.hpp"
#include "base/text.hpp"
#include "records/cells.hpp"
#include "records/record_source.hpp"

namespace hailpinn {
namespace records {
namespace {

// Whether the unit that ends a name is that of an amount in a title, as in "Ice ball 7.5 g".
bool ends_in_amount(const Column& column) {
  const std::string_view name = column.name, stem = column.stem;
  if (stem == name || !name.ends_with(column.unit) || name.size() <= stem.size()) return false;
  const size_t cut = stem.find_last_of(" _=") + 1;
  const std::string_view number = stem.substr(cut), words = trim(stem.substr(0, cut), " _");
  if (classify(number) != Cell::number) return false;
  if (number.find_first_of(".,") != std::string_view::npos) return true;
  // A whole number may be that of a channel.
  return name.substr(stem.size()) == " " + column.unit &&
         quantity_of_name(words) == Quantity::none &&
         !one_of(key_of(words), {"ch", "chan", "channel", "sensor"});
}

// It rises evenly, but for rounding or jitter. No motion that is worth recording does.
bool is_ramp(const std::vector<double>& values) {
  constexpr size_t kFewestRows = 16;
  if (values.size() < kFewestRows) return false;
  const double span = values.back() - values[0];
  const double step = span / static_cast<double>(values.size() - 1);
  double least = step, most = step, off = 0;
  for (size_t i = 1; i < values.size(); ++i) {
    const double rise = values[i] - values[i - 1];
    if (!(rise >= 0)) return false;
    least = std::min(least, rise);
    most = std::max(most, rise);
    off = std::max(off, std::abs(values[i] - values[0] - static_cast<double>(i) * step));
  }
  return 4 * most < span && off <= 1.5 * (most - least) + 1e-6 * step;
}

}  // namespace

Column named_column(std::string_view name, size_t position) {
  Column column{.name = name.empty() ? std::to_string(position + 1) : std::string(name)};
  std::erase(column.name, '\r');
  std::ranges::replace(column.name, '\n', ' ');
  auto [stem, unit] = split_label(column.name);
  column.stem = std::move(stem);
  column.unit = std::move(unit);
  // In position_in it means inches; in V_in or force_in it may as well mean input.
  const bool length =
      column.stem.size() > 1 && quantity_of_name(column.stem) == Quantity::displacement;
  if (lower(column.unit) == "in" && !length &&
      (name.ends_with("_" + column.unit) || name.ends_with(" " + column.unit))) {
    column.unit = "inch or input?";
  }
  if (ends_in_amount(column)) column.unit += ", or the end of a title?";
  // Rigol joins the two, as in CH1V.
  if (name.size() == 4 && name.starts_with("CH") && has_digit(name) && name.ends_with('V')) {
    column.stem = name.substr(0, 3);
    column.unit = "V";
  }
  return column;
}

void state_unit(Column& column, std::string_view unit, const std::string& place) {
  unit = trim(unit, " []()");
  const auto stated = parse_unit(unit);
  if (stated == Unit{}) return;
  const auto named = parse_unit(column.unit);
  if (stated && named && named != Unit{} && stated != named && column.fault.empty()) {
    column.fault = formatted("{}: the unit {} contradicts the name of column {}; correct one",
                             place, cite(unit), cite(column.name));
  }
  column.unit = unit;
}

Quantity quantity_of_name(std::string_view stem) {
  const std::string key = key_of(stem);
  if (one_of(key, {"t", "time", "times", "timestamp", "elapsed", "elapsedtime", "relativetime",
                   "xvalue", "xaxis"})) {
    return Quantity::time;
  }
  if (one_of(key, {"u", "x", "disp", "displacement", "pos", "position", "deflection", "penetration",
                   "indentation", "angle", "theta"})) {
    return Quantity::displacement;
  }
  // A bare capital V is as likely a voltage.
  if (stem != "V" && one_of(key, {"v", "vel", "velocity", "speed"})) return Quantity::velocity;
  if (one_of(key, {"a", "acc", "accel", "acceleration"})) return Quantity::acceleration;
  if (one_of(key, {"f", "load", "torque", "excitation", "forcing"}) ||
      key.find("force") != std::string::npos) {
    return Quantity::force;
  }
  return Quantity::none;
}

Quantity evident_quantity(const Column& column) {
  if (column.stamped) return Quantity::time;
  const Quantity by_name = quantity_of_name(column.stem);
  const auto unit = parse_unit(column.unit);
  if (unit == Unit{}) {
    if (by_name > Quantity::acceleration || !is_ramp(column.values)) return by_name;
    // An oscilloscope calls its time X. Whole numbers there count samples.
    const auto whole = [](double value) { return value == std::floor(value); };
    return column.stem == "X" && !std::ranges::all_of(column.values, whole) ? Quantity::time
                                                                            : Quantity::none;
  }
  // A word outranks its unit, so that a wrong unit is reported. A letter does not: T [K].
  if (by_name != Quantity::none && column.stem.size() > 1) return by_name;
  return unit && unit->quantity <= Quantity::time ? unit->quantity : Quantity::none;
}

std::vector<const Column*> evident_columns(const Table& table, Quantity quantity) {
  std::vector<const Column*> found;
  for (const Column& column : table.columns) {
    if (evident_quantity(column) != quantity) continue;
    if (!column.has_numbers() && column.fault.empty()) continue;
    if (quantity == Quantity::time && !found.empty() && found[0]->values == column.values) continue;
    found.push_back(&column);
  }
  if (quantity == Quantity::time) {
    // Seconds go before clock times, but these and a column called time before a mere duration.
    const auto prefer = [&](auto good) {
      if (std::ranges::any_of(found, good)) std::erase_if(found, std::not_fn(good));
    };
    prefer([](const Column* c) { return c->has_numbers(); });
    const auto named = [](const Column* c) { return quantity_of_name(c->stem) == Quantity::time; };
    if (std::ranges::any_of(found, &Column::stamped)) {
      prefer([&](const Column* c) {
        return c->stamped || named(c) ||
               (std::ranges::is_sorted(c->values) && c->values.front() < c->values.back());
      });
      prefer([](const Column* c) { return !c->stamped; });
    }
    prefer(named);
  }
  return found;
}

bool yields_to_header(const Table& table, const Column& time) {
  if (!table.time_base) return false;
  if (!time.has_numbers()) return true;
  // Clock times that are too coarse to tell the rows apart only say when the test was.
  if (time.stamped)
    return std::ranges::adjacent_find(time.values) != time.values.end() ||
           time.printed.value_or(Digits{}).place == 0;
  if (!time.unit.empty() || time.name == "X_Value") return false;
  const auto skips = [](double before, double next) { return next != before + 1; };
  const bool counts_rows = std::ranges::adjacent_find(time.values, skips) == time.values.end();
  return counts_rows || quantity_of_name(time.stem) != Quantity::time;
}

std::string list_columns(const Table& table) {
  constexpr size_t kMostListed = 30;
  const auto listed = [](const Column& column) {
    return cite(column.name) +
           (parse_unit(column.unit) ? "" : " (its unit " + cite(column.unit) + " is not known)");
  };
  return "the columns are " + join_each(table.columns | std::views::take(kMostListed), listed) +
         (table.columns.size() > kMostListed ? ", ..." : "");
}

}  // namespace records

const Column& find_column(const Table& table, std::string_view name) {
  using namespace records;
  name = trim(name);
  const std::string key = key_of(name);
  const Label label = split_label(name);
  const auto unit = parse_unit(label.unit);
  const auto position = [&](const Column& c) {
    return std::to_string(&c - table.columns.data() + 1);
  };
  // From the strictest to the loosest. A unit that is asked for must be the column's own.
  const std::function<bool(const Column&)> rules[] = {
      [&](const Column& c) { return c.name == name; },
      [&](const Column& c) { return lower(c.name) == lower(name); },
      [&](const Column& c) { return c.stem == name; },
      [&](const Column& c) { return !key.empty() && key_of(c.stem) == key; },
      [&](const Column& c) { return !key.empty() && key_of(c.name) == key; },
      [&](const Column& c) {
        return !label.unit.empty() && key_of(c.stem) == key_of(label.stem) && unit &&
               parse_unit(c.unit) == unit;
      },
      [&](const Column& c) { return position(c) == name; }};
  for (const auto& matches : rules) {
    std::vector<std::string> positions;
    for (const Column& column : table.columns) {
      if (matches(column)) positions.push_back(position(column));
    }
    if (positions.size() == 1) return *std::ranges::find_if(table.columns, matches);
    if (positions.size() > 1) {
      refuse(table.path, 0, "{} could be any of columns {}; give the full name or the number; {}",
             cite(name), join(positions), list_columns(table));
    }
  }
  std::vector<std::string> stems;
  stems.reserve(table.columns.size());
  for (const Column& column : table.columns) stems.push_back(column.stem);
  refuse(table.path, 0, "no column {}; the nearest is {}; {}", cite(name),
         cite(nearest(name, stems)), list_columns(table));
}

}  // namespace hailpinn
