#pragma once

// Dates and clock times in the cells of a text file.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "records/table.hpp"

namespace hailpinn::records {

// A date, a clock time, or both.
struct Stamp {
  // Days since 1970 if it is read day first, month first and year first, where that gives a date.
  std::array<std::optional<int>, 3> days;
  int fields = 0;  // of the clock: 3 with hours and seconds, 2 for mm:ss, and 0 without one
  int64_t nanoseconds = 0;  // since midnight, less the offset of its zone
  int decimals = 0;
  std::string_view zone;  // a name such as CET, whose offset is not known

  bool has_date() const { return days[0] || days[1] || days[2]; }
};

std::optional<Stamp> parse_stamp(std::string_view text);

struct StampCells {
  size_t column = 0;
  std::vector<std::string_view> cells;  // one for each data row
};

// Gives each of those columns its seconds from the first row, or else its fault. A column of dates
// and one of clock times are read together.
void read_stamps(std::span<const StampCells> stamps, Table& table);

}  // namespace hailpinn::records
