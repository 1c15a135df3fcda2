#pragma once

// The readers behind read_table. Messages name `path`. The bytes are in `file`, which is another
// one if they were unpacked.

#include <filesystem>
#include <string_view>

#include "records/table.hpp"

namespace hailpinn::records {

// A format shows in so many bytes.
inline constexpr size_t kHeadBytes = 4096;

enum class Format { text, uff, hdf5, matlab, zip, gzip, other };

Format format_of(std::string_view bytes);
Table read_content(const std::filesystem::path& path, const std::filesystem::path& file);

// The text is in UTF-8.
Table read_delimited(const std::filesystem::path& path, std::string_view text);

bool is_labview(std::string_view text);
// Segments that follow on make one table. Each of the others begins a later one.
Table read_labview(const std::filesystem::path& path, std::string_view text);

bool is_uff(std::string_view bytes);
Table read_uff(const std::filesystem::path& path, std::string_view bytes);

bool is_hdf5(std::string_view bytes);
Table read_hdf5(const std::filesystem::path& path, const std::filesystem::path& file);

bool is_matlab(std::string_view bytes);
Table read_matlab(const std::filesystem::path& path, const std::filesystem::path& file,
                  std::string_view bytes);

// Empty if the zip archive is no xlsx workbook.
std::optional<Table> read_workbook(const std::filesystem::path& path,
                                   const std::filesystem::path& file);

// What a format that is not read is called and how to bring it in, if its signature is known.
std::optional<std::string> foreign_format(std::string_view bytes);

// Refuses a table that is over the limits.
void check_size(const std::filesystem::path& path, size_t columns, size_t rows);

}  // namespace hailpinn::records
