#include "records/table.hpp"

#include <cmath>

#include "records/cells.hpp"
#include "records/formats.hpp"

namespace hailpinn {

void records::check_size(const std::filesystem::path& path, size_t columns, size_t rows) {
  if (columns > kMostColumns) {
    refuse(path, 0, "more than the limit of {} columns; a record has one sample a row",
           kMostColumns);
  }
  if (columns > 0 && rows > kMostValues / columns)
    refuse(path, 0, "more than the limit of {} values; export a part", kMostValues);
}

bool Column::has_numbers() const {
  return std::ranges::any_of(values, [](double value) { return !std::isnan(value); });
}

std::string Table::place(size_t row) const {
  return records::place(path, row < lines.size() ? lines[row] : 0);
}

Table read_table(const std::filesystem::path& path) try {
  return records::read_content(path, path);
} catch (const std::bad_alloc&) {
  records::refuse(path, 0, "it does not fit in memory; export a part, or allow more");
}

}  // namespace hailpinn
