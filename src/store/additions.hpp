#pragma once

// What users have added to a results file: groups, datasets, links and attributes of their own.

#include <filesystem>
#include <highfive/H5File.hpp>

namespace hailpinn {

// Copies them from the file at `path` to the one that is to replace it. Where the results now need
// an addition's name, that gains ".user". Throws InputError if the old file cannot be read.
void carry_additions(const std::filesystem::path& path, HighFive::File& to);

}  // namespace hailpinn
