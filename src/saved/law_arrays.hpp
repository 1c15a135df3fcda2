#pragma once

// A law as the arrays of /law and /covariance. All writing and reading of them is here.

#include <filesystem>

#include "physics/measured_law.hpp"
#include "store/result.hpp"

namespace hailpinn {

// The law that a run used or identified.
void add_law(Result& result, const System& system);
// Its uncertainty and the range that it was measured over, if it has them.
void add_measurement(Result& result, const MeasuredLaw& law);

// These throw InputError.
MeasuredLaw read_law(const std::filesystem::path& file, int64_t run);
// The run asked for; or else those with a measured law; or else all with a law. Never none.
std::vector<int64_t> runs_with_law(const std::filesystem::path& file, std::optional<int64_t> run);

}  // namespace hailpinn
