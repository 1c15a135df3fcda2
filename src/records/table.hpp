#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hailpinn {

// Larger input is refused before it is parsed or allocated.
inline constexpr size_t kMostFileBytes = size_t{1} << 31;
inline constexpr size_t kMostLineBytes = size_t{1} << 16;
inline constexpr size_t kMostColumns = 1000;
inline constexpr size_t kMostValues = size_t{1} << 28;  // rows times columns

// How finely a number was printed. Zeros at its end count.
struct Digits {
  int place = 0;  // of the last, as a power of ten
  int count = 0;  // from the first that is not 0
};

struct Column {
  std::string name;            // as in the file; its number from 1 if it has none
  std::string unit;            // as in the file; "" if it states none
  std::vector<double> values;  // as in the file; NaN for an empty cell
  std::string stem;            // the name without its unit
  std::string fault;           // "file:line: ..." if a cell is no number; thrown on use
  // What each cell has beyond its double, in a column of numbers as large as time stamps.
  std::vector<double> residues;
  std::optional<Digits> printed;  // of the last row, in text
  bool stamped = false;           // it holds dates or clock times, which `values` has as seconds

  bool has_numbers() const;
};

// Evenly spaced times that a header states, in seconds.
struct TimeBase {
  double start = 0;
  double step = 0;
  bool counted = false;  // the first column, and not the row, counts the steps
  double doubt = 0;      // the standard deviation of a rounded step, as a share of it

  bool operator==(const TimeBase&) const = default;
};

// A skipped row of empty cells. It matters where rows count the time, as it could be a sample.
struct EmptyRow {
  size_t next_row = 0;
  size_t line = 0;
};

// A file as it was understood, before any column has a meaning.
struct Table {
  std::filesystem::path path;
  std::vector<Column> columns;  // all of one length
  std::optional<TimeBase> time_base;
  std::vector<size_t> lines;  // source line of each data row, from 1; empty for binary data
  std::vector<EmptyRow> empty_rows;
  std::string layout;  // in words
  // A file whose segments do not follow on has a table for each. The first holds the others.
  std::vector<Table> later;
  size_t first_row = 0;  // among the data rows of the whole file

  size_t rows() const { return columns.empty() ? 0 : columns.front().values.size(); }

  // This table and the later ones.
  std::vector<const Table*> segments() const {
    std::vector<const Table*> all{this};
    for (const Table& each : later) all.push_back(&each);
    return all;
  }

  // "file:line" of a data row, or "file" where rows have no line.
  std::string place(size_t row) const;
};

// Reads any format of docs/record-formats.md, as the content shows it to be.
Table read_table(const std::filesystem::path& path);

// The layout, rows, time base and columns, for `hailpinn inspect`.
std::string describe(const Table& table);

}  // namespace hailpinn
