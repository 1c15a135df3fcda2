#pragma once

#include "physics/formula.hpp"

namespace hailpinn {

// Parses expressions in x0, x1 and so on, as translate() writes them, and fills in the formula's
// `evaluate`, `slopes`, `jumps`, and `kinds` for every input. Throws std::exception if a constant
// part has no real value.
extern "C" void hailpinn_open_symengine(const std::vector<std::string>& expressions,
                                        Formula& compiled);

}  // namespace hailpinn
