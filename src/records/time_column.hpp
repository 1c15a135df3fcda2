#pragma once

// From a column of times to seconds: its unit, its origin, and the even grid that it may round.

#include <optional>
#include <string>
#include <vector>

#include "records/table.hpp"

namespace hailpinn::records {

struct Times {
  std::vector<double> values;
  double origin = 0, doubt = 0;     // as in a Record
  std::optional<double> grid_step;  // of the even grid that stands in for a rounded column
};

// What the numbers themselves say of their unit.
struct EvidentUnit {
  std::optional<double> seconds;  // per unit of the file; empty if that must be asked for
  std::string reason;
};

// Empty if nothing speaks against the column's own unit, or against seconds where it has none.
std::optional<EvidentUnit> evident_time_unit(const Table& table, const Column& column);

// Rows [first, last), which must all have a time. `seconds` is per unit of the file.
Times column_times(const Table& table, const Column& column, size_t first, size_t last,
                   double seconds);

// Those of a time base, after these counts of steps.
Times counted_times(const TimeBase& base, std::vector<double> counts);

}  // namespace hailpinn::records
