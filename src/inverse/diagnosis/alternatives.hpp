#pragma once

// The doubt that a prediction has beyond the noise of the records.

#include "inverse/diagnosis/entrant.hpp"

namespace hailpinn {

// The law itself, and then those of the ranking that fit about as well. Each is fitted again with
// the tolerances of the stated numbers, and has a weight. Empty if the law cannot be fitted so.
std::vector<MeasuredLaw> alternatives(const Attempt& own, const Ranking* ranking, bool correlated);

}  // namespace hailpinn
