#include "records/time_column.hpp"

#include <cfloat>
#include <cmath>
#include <span>

#include "base/format.hpp"
#include "records/cells.hpp"
#include "records/columns.hpp"
#include "records/rounding.hpp"

namespace hailpinn::records {
namespace {

using Values = std::span<const double>;

// With fewer rows, times can look like a rounded grid or like ticks by chance.
constexpr size_t kFewestRows = 16;

// An integrator adds small parts of a step to a time, and needs the digits for that.
bool is_far(double first, double step) { return std::abs(first) > 1e4 * std::abs(step); }

double mean_step(Values values) {
  return (values.back() - values.front()) / static_cast<double>(values.size() - 1);
}

// The median among the opening rows that differ, spread over those that repeat a time.
double opening_step(Values values) {
  std::vector<double> steps;
  size_t last = 0;
  for (size_t i = 1; i < values.size() && steps.size() < 101; ++i) {
    if (!(values[i] > values[last])) continue;
    steps.push_back((values[i] - values[last]) / static_cast<double>(i - last));
    last = i;
  }
  std::ranges::sort(steps);
  return steps.empty() ? 0 : steps[steps.size() / 2];
}

// How coarsely a column was written: to fixed decimals, to a count of digits, or as floats.
class Resolution {
 public:
  Resolution(const Column& column, size_t first, size_t last) {
    constexpr size_t kWitnesses = 300;  // at each end
    const double top = std::max(std::abs(column.values[first]), std::abs(column.values[last - 1]));
    std::vector<size_t> rows;
    for (size_t i = first; i < last; ++i) {
      if (i == first + kWitnesses && last - i > kWitnesses) i = last - kWitnesses;
      // Small numbers may have more decimals than the rest.
      if (std::abs(column.values[i]) >= top / 10) rows.push_back(i);
    }
    Digits finest = column.printed.value_or(Digits{DBL_MAX_10_EXP, 0});
    for (const size_t i : rows) {
      const Digits digits = digits_of(formatted("{}", column.values[i]));
      finest = {std::min(finest.place, digits.place), std::max(finest.count, digits.count)};
    }
    place = finest.place;
    quantum = std::pow(10.0, place);
    longest_ = quantum * std::pow(10.0, finest.count);
    const auto all_within_print = [&](auto beyond) {
      return std::ranges::all_of(
          rows, [&](size_t i) { return std::abs(beyond(i)) <= at(i, column) / 2; });
    };
    if (!column.residues.empty() && !all_within_print([&](size_t i) { return column.residues[i]; }))
      binary = 0;
    // Every number of six digits is some float's.
    if (finest.count > FLT_DIG + 1 && top < FLT_MAX && all_within_print([&](size_t i) {
          return column.values[i] - static_cast<float>(column.values[i]);
        })) {
      binary = FLT_EPSILON;
    }
  }

  // The step of the last digit in that row.
  double at(size_t row, const Column& column) const {
    double step = quantum, limit = longest_;
    while (std::abs(column.values[row]) >= limit && limit > 0) {
      step *= 10;
      limit *= 10;
    }
    return step;
  }

  int place;
  double quantum;               // 10 to that power
  double binary = DBL_EPSILON;  // of the type that they were kept in, as a share

 private:
  double longest_;  // numbers from this size on have fewer decimals
};

// How far each sample lies from the line between its neighbours, in squares.
double roughness(Values signal, auto time) {
  double sum = 0;
  for (size_t i = 1; i + 1 < signal.size(); ++i) {
    const double share = (time(i) - time(i - 1)) / (time(i + 1) - time(i - 1));
    const double off = signal[i] - signal[i - 1] - share * (signal[i + 1] - signal[i - 1]);
    // White noise then counts the same for any spacing.
    if (!std::isnan(off)) sum += off * off / (1 + share * share + (1 - share) * (1 - share));
  }
  return sum;
}

// Rows that were dropped, or samples that were taken on the ticks of the printed clock, can leave
// just the times that a rounded grid does.
bool is_truly_uneven(const Table& table, size_t first, Values times, double quantum) {
  const double step = mean_step(times);
  if (quantum < step / 100) return false;
  const double excess = std::abs(step - quantum * std::round(step / quantum));
  const double odd_steps = excess / quantum * static_cast<double>(times.size() - 1);
  if (step < 1.5 * quantum && odd_steps < 3.5) return true;
  if (std::ranges::adjacent_find(times) != times.end()) return false;
  return std::ranges::any_of(table.columns, [&](const Column& column) {
    if (evident_quantity(column) == Quantity::time) return false;
    const Values signal = Values(column.values).subspan(first, times.size());
    return roughness(signal, [&](size_t i) { return times[i]; }) <
           0.7 * roughness(signal, [](size_t i) { return static_cast<double>(i); });
  });
}

// The steps of the even grids that round to these times. Empty if the times are right as they are.
std::optional<Bracket> rounded_steps(const Table& table, const Column& column, size_t first,
                                     Values times, const Resolution& resolution) {
  const double step = mean_step(times);
  if (times.size() < kFewestRows || !(step > 0)) return std::nullopt;
  // What arithmetic leaves in a grid that is exact.
  const double slack = 8 * DBL_EPSILON * std::max(std::abs(times.front()), std::abs(times.back()));
  size_t even = 0;
  while (even < times.size() &&
         std::abs(times[even] - times[0] - static_cast<double>(even) * step) <= slack)
    ++even;
  if (even == times.size() || is_truly_uneven(table, first, times, resolution.quantum))
    return std::nullopt;
  std::vector<float> margins(times.size());
  for (size_t i = 0; i < times.size(); ++i) {
    const double stored = resolution.binary * std::abs(column.values[first + i]);
    // A tie may round either way.
    margins[i] = static_cast<float>(
        std::min(0.500001 * (resolution.at(first + i, column) + stored) + slack, 1e30));
  }
  const auto steps = slopes_through(times, margins);
  return steps && steps->low > 0 ? steps : std::nullopt;
}

}  // namespace

std::optional<EvidentUnit> evident_time_unit(const Table& table, const Column& column) {
  const auto unit = parse_unit(column.unit);
  if (column.stamped || (unit != Unit{} && unit != Unit{Quantity::time, 1})) return std::nullopt;
  const bool bare = unit == Unit{} && column.name != "X_Value";  // which LabVIEW has in seconds
  const Values values = column.values;
  const auto start = std::ranges::find_if(values, [](double value) { return !std::isnan(value); });
  if (start == values.end()) return std::nullopt;
  const double first = *start, step = opening_step({start, values.end()});
  constexpr std::array<std::pair<double, const char*>, 3> kParts{
      {{1e-3, "ms"}, {1e-6, "us"}, {1e-9, "ns"}}};
  for (const auto& [seconds, name] : kParts) {
    if (!bare) break;
    if (table.time_base && std::abs(step * seconds / table.time_base->step - 1) < 0.1)
      return EvidentUnit{seconds, formatted("in {}, as the header's step shows", name)};
    // A date from 2000 to 2100. Slower samples could be faster ones in a smaller unit, on a clock
    // that counts from switching on.
    const bool recent = first * seconds > 9.4e8 && first * seconds < 4.2e9;
    if (recent && (step * seconds < 0.15 || seconds == kParts.back().first))
      return EvidentUnit{seconds, formatted("in {} since 1970", name)};
  }
  if (std::abs(first) >= 1e10)
    return EvidentUnit{{}, formatted("it starts at {:.6g}, which is too large for seconds", first)};
  if (!bare || values.size() < kFewestRows) return std::nullopt;
  // The days of spreadsheets and of MATLAB, over the same years.
  const bool days = (first > 36'500 && first < 73'100) || (first > 730'400 && first < 767'100);
  if (days && step < 2e-6) return EvidentUnit{{}, "it could count days"};
  const bool whole = std::ranges::all_of(values.first(kFewestRows),
                                         [](double value) { return value == std::floor(value); });
  if (whole && step >= (key_of(column.stem) == "timestamp" ? 2 : 100)) {
    return EvidentUnit{
        {}, formatted("it counts in whole steps of {:.6g}, which are hardly seconds", step)};
  }
  return std::nullopt;
}

Times column_times(const Table& table, const Column& column, size_t first, size_t last,
                   double seconds) {
  const Values raw = Values(column.values).subspan(first, last - first);
  const Resolution resolution(column, first, last);
  Times times{{raw.begin(), raw.end()}};
  std::vector<double>& values = times.values;
  if (is_far(raw[0], mean_step(raw))) {
    times.origin = raw[0] * seconds;
    const double tens = std::pow(10.0, std::max(-resolution.place, 0));
    const double lost = 2 * DBL_EPSILON * std::abs(raw[0]);
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] -= raw[0];
      if (!column.residues.empty())
        values[i] += column.residues[first + i] - column.residues[first];
      // Back to the decimals that the file has.
      const double decimal = std::round(values[i] * tens) / tens;
      if (std::abs(decimal - values[i]) <= lost) values[i] = decimal;
    }
  }
  auto steps = rounded_steps(table, column, first, values, resolution);
  for (double& value : values) value *= seconds;
  if (!steps) return times;
  steps = {steps->low * seconds, steps->high * seconds};
  if (const auto& base = table.time_base) {
    const Bracket stated = Bracket::about(base->step, base->doubt);
    const Bracket both{std::max(steps->low, stated.low), std::min(steps->high, stated.high)};
    if (both.low <= both.high) steps = both;
  }
  for (size_t i = 1; i < values.size(); ++i)
    values[i] = values[0] + static_cast<double>(i) * steps->middle();
  times.grid_step = steps->middle();
  times.doubt = steps->doubt();
  return times;
}

Times counted_times(const TimeBase& base, std::vector<double> counts) {
  const double first = counts[0], start = base.start + first * base.step;
  const bool far = is_far(start, base.step);
  for (double& count : counts)
    count = far ? (count - first) * base.step : base.start + count * base.step;
  return {std::move(counts), far ? start : 0, base.doubt};
}

}  // namespace hailpinn::records
