#pragma once

// What a discovery and a learned law add to the result of an identification.

#include "inverse/discovery/discover.hpp"
#include "inverse/synthetic.hpp"
#include "store/result.hpp"

namespace hailpinn {

void add_discovery(Result& result, const Discovery& found, const Problem& problem,
                   const std::optional<Truth>& truth);

void add_learned(Result& result, const Identification& found);

}  // namespace hailpinn
