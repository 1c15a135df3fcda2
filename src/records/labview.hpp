#pragma once

// LabVIEW measurement files, which gain a segment with each write.

#include "records/table.hpp"

namespace hailpinn::records {

bool is_labview(std::string_view text);

// Segments that follow on make one table. Each of the others begins a later one.
Table read_labview(const std::filesystem::path& path, std::string_view text);

}  // namespace hailpinn::records
