#pragma once

// The laws that fit about as well as a measured one, as the group `alternatives`.

#include <filesystem>

#include "physics/measured_law.hpp"
#include "store/result.hpp"

namespace hailpinn {

void add_alternatives(Result& result, const MeasuredLaw& law);

// They take the contact, the mass and the gravity of the law. Throws InputError.
void read_alternatives(const std::filesystem::path& file, int64_t run, MeasuredLaw& law);

}  // namespace hailpinn
