#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/record.hpp"
#include "records/table.hpp"

namespace hailpinn {

struct SignalSource {
  std::string column;            // "" leaves the choice to the column names and units
  std::optional<double> scale;   // SI per file unit; replaces the header's unit
  std::optional<double> offset;  // SI; goes to Signal::offset, and is subtracted from time or load
};

// Which columns of a file make a record.
struct RecordSource {
  std::filesystem::path file;
  // Neither is needed where a column is evidently time or the header gives the time base.
  std::optional<SignalSource> time;
  std::optional<double> rate;
  std::array<std::optional<SignalSource>, 4> signals;  // indexed by Channel
  std::optional<SignalSource> load;
  std::optional<std::array<size_t, 2>> rows;  // data rows of the file from 0, end excluded
  bool allow_clipped = false;
};

// One for each segment that the rows reach, with its name, time, signals and load in SI. If the
// source names no signal, the channels come from unambiguous column names and units.
std::vector<Record> read_records(const Table& table, const RecordSource& source);

// The file's name, and the number of the segment where it has several.
std::string record_name(const Table& table, size_t segment);

struct Series {
  std::vector<double> time, values;
  double origin = 0;  // as in a Record
};

// A load table, in SI. With no names, it is the time column and the one other column.
Series read_series(const Table& table, const std::optional<std::string>& time,
                   const std::optional<std::string>& column, std::optional<double> rate = {},
                   const std::optional<std::array<size_t, 2>>& rows = {});

// The same for a caller to whom time 0 means nothing, with an origin that is far away kept apart.
Series read_series_from_origin(const Table& file, const std::optional<std::string>& time,
                               const std::optional<std::string>& column, std::optional<double> rate,
                               const std::optional<std::array<size_t, 2>>& rows);

// Matches without regard to case or unit, an exact match first; a number from 1 is a position.
const Column& find_column(const Table& table, std::string_view name);

}  // namespace hailpinn
