#pragma once

#include <vector>

#include "estimation/series.hpp"

namespace hailpinn {

// The samples that stand far outside their neighbours, alone or in pairs, and by more than `least`.
// A jump, a corner and a coarsely sampled wave are no spikes.
std::vector<int> find_spikes(Values values, double least);

}  // namespace hailpinn
