#include "records/table.hpp"

#include <cmath>
#include <fstream>
#include <memory>

#include "base/format.hpp"
#include "records/cells.hpp"
#include "records/formats.hpp"

namespace hailpinn {

void records::check_size(const std::filesystem::path& path, size_t columns, size_t rows) {
  if (columns > kMostColumns) {
    refuse(path, 0,
           formatted("more than the limit of {} columns; a record has one sample a row",
                     kMostColumns));
  }
  if (columns > 0 && rows > kMostValues / columns) {
    refuse(path, 0, formatted("more than the limit of {} values; export a part", kMostValues));
  }
}

bool Column::has_numbers() const {
  return std::ranges::any_of(values, [](double value) { return !std::isnan(value); });
}

std::string Table::place(size_t row) const {
  return records::place(path, row < lines.size() ? lines[row] : 0);
}

Table read_table(const std::filesystem::path& path) try {
  using namespace records;
  std::error_code error;
  const size_t size = std::filesystem::file_size(path, error);
  if (error) refuse(path, 0, "cannot be read as a file: " + error.message());
  if (size > kMostFileBytes) {
    refuse(path, 0,
           formatted("larger than the limit of {} GiB; export a part", kMostFileBytes >> 30));
  }
  std::ifstream file(path, std::ios::binary);
  const auto buffer = std::make_unique_for_overwrite<char[]>(size);
  const auto load = [&](size_t from, size_t to) {
    if (!file.read(buffer.get() + from, static_cast<std::streamsize>(to - from))) {
      refuse(path, 0, "cannot be read; check its permissions");
    }
    return std::string_view(buffer.get(), to);
  };

  const std::string_view head = load(0, std::min<size_t>(size, 4096));
  if (is_hdf5(head)) return read_hdf5(path);
  if (is_uff(head)) return read_uff(path, load(head.size(), size));
  if (head.find('\0') != std::string_view::npos) {
    refuse(path, 0,
           "the file is UTF-16 text or binary, such as a workbook; save it as CSV in UTF-8, as "
           "UFF 58 or as HDF5");
  }
  std::string_view text = load(head.size(), size);
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  return read_delimited(path, text);
} catch (const std::bad_alloc&) {
  records::refuse(path, 0, "it does not fit in memory; export a part, or allow more");
}

}  // namespace hailpinn
