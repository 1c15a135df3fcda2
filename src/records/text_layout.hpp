#pragma once

// Finds the separator and the block of numbers from the opening lines of a text file.

#include <filesystem>
#include <string_view>
#include <vector>

#include "records/cells.hpp"

namespace hailpinn::records {

struct Row {
  Line line;  // without a comment mark
  bool comment = false;
  std::vector<std::string_view> cells;
  std::vector<Cell> kinds;

  Cell kind(size_t i) const { return i < kinds.size() ? kinds[i] : Cell::missing; }
  size_t extent() const;  // cells up to the last that is not empty
};

// A text file, or a part of one that has a header of its own.
struct TextPart {
  std::string_view text;
  size_t first_line = 1;
  size_t first_row = 0;         // among the data rows of the file
  size_t opening_lines = 2000;  // from which the layout is found
};

struct TextLayout {
  char separator = ',';
  std::vector<Row> above;       // the rows above the block that are not empty
  std::vector<Row> block;       // its opening rows
  std::vector<size_t> numeric;  // the columns that hold numbers in the typical row
  std::vector<size_t> stamps;   // those that hold dates or clock times
  size_t beside = 0;            // leading columns that the typical row leaves empty
  size_t extent = 0;            // cells of the widest typical row

  size_t width() const { return numeric.back() + 1; }  // cells that every row must have
  size_t count(const Row& row, Cell kind) const;       // among the numeric columns
};

TextLayout find_layout(const std::filesystem::path& path, const TextPart& part);

}  // namespace hailpinn::records
