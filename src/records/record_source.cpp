#include "records/record_source.hpp"

#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "base/format.hpp"
#include "records/cells.hpp"
#include "records/clipping.hpp"
#include "records/columns.hpp"
#include "records/time_column.hpp"

namespace hailpinn {
namespace {

using namespace records;

// A column's role is the quantity that it is used as. A load may be a force, a motion or a voltage.
constexpr Quantity kLoad = Quantity::none, kTime = Quantity::time;

std::string_view role_name(Quantity role) { return role == kLoad ? "load" : name_of(role); }

bool suits(Quantity quantity, Quantity role) {
  if (quantity == Quantity::none || quantity == role) return true;
  if (role == kTime) return false;
  return quantity == Quantity::voltage || (role == kLoad && quantity <= Quantity::force);
}

// Rows [first, last) of one segment.
struct Stretch {
  const Table* table;
  size_t first, last;
  std::string name;
};

// What `rows`, which count through the whole file, take of each segment.
std::vector<Stretch> stretches_of(const Table& table,
                                  const std::optional<std::array<size_t, 2>>& rows) {
  const std::vector<const Table*> segments = table.segments();
  const size_t all = segments.back()->first_row + segments.back()->rows();
  if (all < 2) refuse(table.path, 0, "a record needs at least 2 data rows");
  const auto [first, last] = rows.value_or(std::array<size_t, 2>{0, all});
  if (last > all || first >= last - std::min<size_t>(last, 1)) {
    refuse(table.path, 0,
           "rows = [{}, {}] must hold at least 2 of the file's {} data rows; they count from 0, "
           "and the end is excluded",
           first, last, all);
  }
  std::vector<Stretch> stretches;
  for (size_t i = 0; i < segments.size(); ++i) {
    const Table& segment = *segments[i];
    const size_t begin = segment.first_row, end = begin + segment.rows();
    if (end <= first || begin >= last) continue;
    stretches.push_back({&segment, std::max(first, begin) - begin, std::min(last, end) - begin,
                         record_name(table, i)});
    if (const Stretch& part = stretches.back(); part.last - part.first < 2) {
      throw InputError(formatted("{}: data row {} is alone in its segment; leave it out with rows",
                                 segment.place(part.first), begin + part.first));
    }
  }
  return stretches;
}

// Takes the chosen rows of columns in SI, each column for one role.
class Extractor {
 public:
  explicit Extractor(const Stretch& stretch)
      : table_(*stretch.table), first_(stretch.first), last_(stretch.last) {}

  [[noreturn]] void ask(std::string_view why) const {
    refuse(table_.path, 0, "{}; {}", why, list_columns(table_));
  }

  bool is_used(const Column* column) const {
    return std::ranges::find(used_, column) != used_.end();
  }

  // The one unused column that evidently holds the quantity, if any.
  const Column* evident(Quantity quantity) const {
    auto found = evident_columns(table_, quantity);
    std::erase_if(found, [&](const Column* column) { return is_used(column); });
    if (found.size() > 1) {
      ask(formatted("both {} and {} could be the {}; name the columns to use", cite(found[0]->name),
                    cite(found[1]->name), name_of(quantity)));
    }
    return found.empty() ? nullptr : found[0];
  }

  std::vector<double> signal(const Column& column, Quantity role, const SignalSource& source,
                             bool allow_clipped) {
    auto values = take(column, role, source.scale);
    if (const auto clip = allow_clipped ? std::nullopt : find_clip(values)) {
      fail_at(clip->first,
              formatted("column {} is clipped: it runs into {} and stays there for {} samples; "
                        "choose other rows, empty the flat cells, or set allow_clipped",
                        cite(column.name), column.values[first_ + clip->first], clip->samples));
    }
    return values;
  }

  // For time and load, which cannot have gaps, and whose offset nothing estimates.
  std::vector<double> complete(const Column& column, Quantity role, const SignalSource& source) {
    auto values = take(column, role, source.scale);
    for (size_t i = 0; i < values.size(); ++i) {
      if (std::isnan(values[i])) {
        fail_at(i, formatted("the {} is missing in column {}; every row needs one, so fill it in "
                             "or leave the row out",
                             role_name(role), cite(column.name)));
      }
      values[i] -= source.offset.value_or(0);
    }
    return values;
  }

  Times time(const SignalSource& source, std::optional<double> rate) {
    if (rate && (!source.column.empty() || source.scale))
      refuse(table_.path, 0, "give either time or rate, not both");
    if (rate && !(*rate > 0 && std::isfinite(*rate)))
      refuse(table_.path, 0, "rate must be a positive number, in Hz");
    Times times = rate ? counted_times({0, 1 / *rate}, row_numbers()) : from_file(source);
    const std::vector<double>& time = times.values;
    for (size_t i = 1; i < time.size(); ++i) {
      if (time[i] > time[i - 1]) continue;
      const double before = times.origin + time[i - 1], now = times.origin + time[i];
      fail_at(i, time[i] == time[i - 1]
                     ? formatted("the time {:.14g} s is repeated; delete the row, or give rate "
                                 "if the samples are evenly spaced",
                                 now)
                     : formatted("time runs backwards, from {:.14g} s to {:.14g} s; sort the "
                                 "rows, or choose one stretch with rows",
                                 before, now));
    }
    return times;
  }

 private:
  Times from_file(const SignalSource& source) {
    const bool named = !source.column.empty();
    const Column* column = named ? &find_column(table_, source.column) : evident(Quantity::time);
    if (const auto& base = table_.time_base; base && !source.scale) {
      const Column& counter = table_.columns[0];
      if (base->counted && (!column || column == &counter))
        return counted_times(*base, complete(counter, kTime, {.scale = 1}));
      if (!column || (named ? !column->has_numbers() && column->fault.empty()
                            : yields_to_header(table_, *column))) {
        return counted_times(*base, row_numbers());
      }
    }
    if (!column) ask("no column is evidently time; name it with time, or give rate");
    complete(*column, kTime, {.scale = source.scale});
    Times times = column_times(table_, *column, first_, last_, seconds_in(*column, source.scale));
    if (source.offset) times.origin -= *source.offset;
    return times;
  }

  double seconds_in(const Column& column, std::optional<double> scale) const {
    const auto unit = scale ? std::nullopt : evident_time_unit(table_, column);
    if (!unit) return factor(column, kTime, scale);
    if (unit->seconds) return *unit->seconds;
    refuse(table_.path, 0,
           "the unit of the time in column {} is in doubt: {}; name it like 't (ms)', or give "
           "scale.time in seconds per unit of the file",
           cite(column.name), unit->reason);
  }

  [[noreturn]] void fail_at(size_t index, std::string_view why) const {
    const size_t row = first_ + index;
    throw InputError(
        formatted("{}: data row {}: {}", table_.place(row), table_.first_row + row, why));
  }

  double factor(const Column& column, Quantity role, std::optional<double> scale) const {
    if (scale) {
      if (std::isfinite(*scale) && *scale != 0) return *scale;
      refuse(table_.path, 0, "the scale of the {} must be a finite number other than 0",
             role_name(role));
    }
    const auto unit = parse_unit(column.unit);
    if (unit && suits(unit->quantity, role)) return unit->factor;
    refuse(table_.path, 0,
           "column {} is the {}, but its unit {} is {}; correct the header, or give the {} a scale "
           "in SI per unit of the file",
           cite(column.name), role_name(role), cite(column.unit),
           unit ? formatted("one of {}", name_of(unit->quantity)) : "not known", role_name(role));
  }

  std::vector<double> take(const Column& column, Quantity role, std::optional<double> scale) {
    if (is_used(&column)) {
      refuse(table_.path, 0, "column {} has another use, so it cannot be the {} too",
             cite(column.name), role_name(role));
    }
    used_.push_back(&column);
    if (!column.fault.empty()) throw InputError(column.fault);
    const double to_si = factor(column, role, scale);
    std::vector<double> values(last_ - first_);
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] = column.values[first_ + i] * to_si;
      if (std::isinf(values[i])) fail_at(i, formatted("column {} is infinite", cite(column.name)));
    }
    if (std::ranges::all_of(values, [](double value) { return std::isnan(value); })) {
      ask(formatted("column {} has no values in the rows used, so it cannot be the {}",
                    cite(column.name), role_name(role)));
    }
    return values;
  }

  std::vector<double> row_numbers() const {
    for (const auto& [next_row, line] : table_.empty_rows) {
      if (next_row <= first_ || next_row >= last_) continue;
      refuse(table_.path, line,
             "with no time column, this empty row could be a missing sample; write NaN in its "
             "cells, or delete it");
    }
    std::vector<double> rows(last_ - first_);
    std::iota(rows.begin(), rows.end(), static_cast<double>(first_));
    return rows;
  }

  const Table& table_;
  size_t first_, last_;
  std::vector<const Column*> used_;
};

// Leaving a force out would be a guess as much as giving it a role.
const Column* evident_contact_force(const Extractor& extractor) {
  const Column* column = extractor.evident(Quantity::force);
  if (column && key_of(column->stem) != "contactforce") {
    extractor.ask(
        formatted("column {} could be the contact force or the load; name it as force "
                  "or load, or name the signals to use without it",
                  cite(column->name)));
  }
  return column;
}

Record record_in(const Stretch& stretch, const RecordSource& source) {
  const Table& table = *stretch.table;
  Extractor extractor(stretch);
  Times times = extractor.time(source.time.value_or(SignalSource{}), source.rate);
  Record record{.name = stretch.name,
                .time = std::move(times.values),
                .origin = times.origin,
                .clock_doubt = times.doubt};
  if (source.load) {
    if (source.load->column.empty()) extractor.ask("the load needs the name of its column");
    record.load = extractor.complete(find_column(table, source.load->column), kLoad, *source.load);
  }
  const bool named = std::ranges::any_of(
      source.signals, [](const auto& signal) { return signal && !signal->column.empty(); });
  for (size_t c = 0; c < source.signals.size(); ++c) {
    const SignalSource signal = source.signals[c].value_or(SignalSource{});
    const auto role = static_cast<Quantity>(c);
    const Column* column = nullptr;
    if (!signal.column.empty()) {
      column = &find_column(table, signal.column);
    } else if (!named) {
      column = role == Quantity::force ? evident_contact_force(extractor) : extractor.evident(role);
    }
    if (column) {
      record.signals.push_back({static_cast<Channel>(c),
                                extractor.signal(*column, role, signal, source.allow_clipped),
                                signal.offset});
      const auto unit = parse_unit(column->unit);
      record.signals.back().newtons = unit && unit->quantity == Quantity::force && !signal.scale;
    } else if (signal.scale) {
      extractor.ask(formatted("the {} has a scale but no column; name it", role_name(role)));
    }
  }
  if (record.signals.empty()) {
    extractor.ask(
        "no column is evidently a signal; name one as displacement, velocity, acceleration or "
        "force");
  }
  return record;
}

}  // namespace

std::string record_name(const Table& table, size_t segment) {
  const std::string file = table.path.filename().string();
  return table.later.empty() ? file : formatted("{}#{}", file, segment + 1);
}

std::vector<Record> read_records(const Table& table, const RecordSource& source) {
  std::vector<Record> records;
  for (const Stretch& stretch : stretches_of(table, source.rows))
    records.push_back(record_in(stretch, source));
  return records;
}

Series read_series_from_origin(const Table& file, const std::optional<std::string>& time,
                               const std::optional<std::string>& column, std::optional<double> rate,
                               const std::optional<std::array<size_t, 2>>& rows) {
  const std::vector<Stretch> all = stretches_of(file, rows);
  const Stretch& stretch = all[0];
  if (const size_t begin = stretch.table->first_row; all.size() > 1) {
    throw InputError(
        formatted("{}: a segment begins here that does not follow on, and one history is needed; "
                  "choose its rows, such as {} to {}, or save it by itself",
                  all[1].table->place(0), begin + stretch.first, begin + stretch.last));
  }
  const Table& table = *stretch.table;
  Extractor extractor(stretch);
  const bool bare_pair = table.columns.size() == 2 && table.columns[0].name == "1" &&
                         !table.time_base && !rate && column.value_or("") != "1";
  Times times = extractor.time({time.value_or(bare_pair ? "1" : "")}, rate);
  Series series{.time = std::move(times.values), .origin = times.origin};
  std::vector<const Column*> others;
  for (const Column& other : table.columns) {
    if (extractor.is_used(&other) || evident_quantity(other) == Quantity::time) continue;
    if (other.has_numbers() || table.columns.size() == 2) others.push_back(&other);
  }
  if (column) others = {&find_column(table, *column)};
  if (others.size() != 1) extractor.ask("name the column that holds the load");
  series.values = extractor.complete(*others[0], kLoad, {});
  return series;
}

Series read_series(const Table& table, const std::optional<std::string>& time,
                   const std::optional<std::string>& column, std::optional<double> rate,
                   const std::optional<std::array<size_t, 2>>& rows) {
  Series series = read_series_from_origin(table, time, column, rate, rows);
  for (double& t : series.time) t += series.origin;
  if (std::ranges::adjacent_find(series.time) != series.time.end()) {
    refuse(table.path, 0,
           "its times start at {:.6g} s; a load counts them from the start of the motion",
           series.origin);
  }
  series.origin = 0;
  return series;
}

}  // namespace hailpinn
