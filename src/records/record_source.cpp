#include "records/record_source.hpp"

#include <cmath>
#include <functional>
#include <numeric>

#include "base/error.hpp"
#include "base/format.hpp"
#include "records/cells.hpp"
#include "records/clipping.hpp"
#include "records/columns.hpp"

namespace hailpinn {
namespace {

using namespace records;

// What a column is used as.
struct Role {
  std::string_view name;
  Quantity quantity;  // none for a load, which may be a force, a motion or a voltage
};
constexpr Role kTime{"time", Quantity::time};
constexpr Role kLoad{"load", Quantity::none};

bool suits(Quantity quantity, const Role& role) {
  if (quantity == Quantity::none || quantity == role.quantity) return true;
  if (role.quantity == Quantity::time) return false;
  return quantity == Quantity::voltage ||
         (role.quantity == Quantity::none && quantity <= Quantity::force);
}

// Takes the chosen rows of columns in SI, each column for one role.
class Extractor {
 public:
  Extractor(const Table& table, const std::optional<std::array<size_t, 2>>& rows)
      : table_(table), first_(rows ? (*rows)[0] : 0), last_(rows ? (*rows)[1] : table.rows()) {
    if (table.rows() < 2) fail("a record needs at least 2 data rows");
    if (last_ > table.rows() || first_ >= last_ - std::min<size_t>(last_, 1)) {
      fail(
          formatted("rows = [{}, {}] must hold at least 2 of the file's {} data rows; they "
                    "count from 0, and the end is excluded",
                    first_, last_, table.rows()));
    }
  }

  [[noreturn]] void fail(std::string_view why) const { refuse(table_.path, 0, why); }

  [[noreturn]] void ask(std::string_view why) const {
    fail(formatted("{}; {}", why, list_columns(table_)));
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

  std::vector<double> signal(const Column& column, const Role& role, const SignalSource& source,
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
  std::vector<double> complete(const Column& column, const Role& role, const SignalSource& source) {
    auto values = take(column, role, source.scale);
    for (size_t i = 0; i < values.size(); ++i) {
      if (std::isnan(values[i])) {
        fail_at(i, formatted("the {} is missing in column {}; every row needs one, so fill it in "
                             "or leave the row out",
                             role.name, cite(column.name)));
      }
      values[i] -= source.offset.value_or(0);
    }
    return values;
  }

  std::vector<double> time(const SignalSource& source, std::optional<double> rate) {
    if (rate) {
      if (!source.column.empty() || source.scale) fail("give either time or rate, not both");
      if (!(*rate > 0) || !std::isfinite(*rate)) fail("rate must be a positive number, in Hz");
      return increasing(row_numbers(), [&](double row) { return row / *rate; });
    }
    const Column* column =
        source.column.empty() ? evident(Quantity::time) : &find_column(table_, source.column);
    const auto& base = table_.time_base;
    if (base && !source.scale) {
      const auto seconds = [&](double count) { return base->start + count * base->step; };
      const Column& counter = table_.columns[0];
      if (base->counted && (!column || column == &counter)) {
        return increasing(complete(counter, kTime, {.scale = 1}), seconds);
      }
      // A column of clock times in text is passed over, unless it was asked for.
      if (!column || (!column->has_numbers() && (column->fault.empty() || source.column.empty()))) {
        return increasing(row_numbers(), seconds);
      }
    }
    if (!column) ask("no column is evidently time; name it with time, or give rate");
    return increasing(complete(*column, kTime, source), std::identity());
  }

 private:
  [[noreturn]] void fail_at(size_t index, std::string_view why) const {
    const size_t row = first_ + index;
    throw InputError(formatted("{}: data row {}: {}", table_.place(row), row, why));
  }

  double factor(const Column& column, const Role& role, std::optional<double> scale) const {
    if (scale) {
      if (std::isfinite(*scale) && *scale != 0) return *scale;
      fail(formatted("the scale of the {} must be a finite number other than 0", role.name));
    }
    const auto unit = parse_unit(column.unit);
    if (unit && suits(unit->quantity, role)) return unit->factor;
    fail(
        formatted("column {} is the {}, but its unit {} is {}; correct the header, or give the "
                  "{} a scale in SI per unit of the file",
                  cite(column.name), role.name, cite(column.unit),
                  unit ? formatted("one of {}", name_of(unit->quantity)) : "not known", role.name));
  }

  std::vector<double> take(const Column& column, const Role& role, std::optional<double> scale) {
    if (is_used(&column)) {
      fail(formatted("column {} has another use, so it cannot be the {} too", cite(column.name),
                     role.name));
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
                    cite(column.name), role.name));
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

  std::vector<double> increasing(std::vector<double> time, auto to_seconds) const {
    std::ranges::transform(time, time.begin(), to_seconds);
    for (size_t i = 1; i < time.size(); ++i) {
      if (time[i] > time[i - 1]) continue;
      fail_at(i, time[i] == time[i - 1]
                     ? formatted("the time {:.12g} s is repeated; delete the row, or give rate "
                                 "if the times were rounded",
                                 time[i])
                     : formatted("time runs backwards, from {:.12g} s to {:.12g} s; sort the "
                                 "rows, or choose one stretch with rows",
                                 time[i - 1], time[i]));
    }
    return time;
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

}  // namespace

Record read_record(const Table& table, const RecordSource& source) {
  Extractor extractor(table, source.rows);
  Record record{.name = table.path.filename().string()};
  record.time = extractor.time(source.time.value_or(SignalSource{}), source.rate);
  if (source.load) {
    if (source.load->column.empty()) extractor.ask("the load needs the name of its column");
    record.load = extractor.complete(find_column(table, source.load->column), kLoad, *source.load);
  }
  const bool named = std::ranges::any_of(
      source.signals, [](const auto& signal) { return signal && !signal->column.empty(); });
  for (size_t c = 0; c < source.signals.size(); ++c) {
    const SignalSource signal = source.signals[c].value_or(SignalSource{});
    const Role role{kChannelNames[c], static_cast<Quantity>(c)};
    const Column* column = nullptr;
    if (!signal.column.empty()) {
      column = &find_column(table, signal.column);
    } else if (!named) {
      column = role.quantity == Quantity::force ? evident_contact_force(extractor)
                                                : extractor.evident(role.quantity);
    }
    if (column) {
      record.signals.push_back({static_cast<Channel>(c),
                                extractor.signal(*column, role, signal, source.allow_clipped),
                                signal.offset});
    } else if (signal.scale) {
      extractor.ask(formatted("the {} has a scale but no column; name it", role.name));
    }
  }
  if (record.signals.empty()) {
    extractor.ask(
        "no column is evidently a signal; name one as displacement, velocity, acceleration or "
        "force");
  }
  return record;
}

Series read_series(const Table& table, const std::optional<std::string>& time,
                   const std::optional<std::string>& column, std::optional<double> rate,
                   const std::optional<std::array<size_t, 2>>& rows) {
  Extractor extractor(table, rows);
  const bool bare_pair = table.columns.size() == 2 && table.columns[0].name == "1" &&
                         !table.time_base && !rate && column.value_or("") != "1";
  Series series{.time = extractor.time({time.value_or(bare_pair ? "1" : "")}, rate)};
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

}  // namespace hailpinn
