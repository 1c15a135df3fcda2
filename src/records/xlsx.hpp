#pragma once

// The cells of an xlsx workbook, as text.

#include <filesystem>
#include <string>
#include <vector>

namespace hailpinn::records {

struct SheetCell {
  size_t row = 0, column = 0;  // from 1
  std::string text;            // a number with all its stored digits; a date in ISO form
};

struct Sheet {
  std::string name;
  std::vector<SheetCell> cells;  // row by row, without the empty ones
};

// Empty if the zip archive is no workbook.
std::vector<Sheet> read_sheets(const std::filesystem::path& path,
                               const std::filesystem::path& file);

}  // namespace hailpinn::records
