#pragma once

#include <functional>
#include <string>
#include <vector>

namespace hailpinn {

// Parses expressions in x0, x1 and so on, as translate() writes them, and compiles them to machine
// code. Throws std::exception if a constant part has no real value.
extern "C" void hailpinn_open_symengine(const std::vector<std::string>& expressions, int inputs,
                                        std::function<void(double*, const double*)>& compiled);

}  // namespace hailpinn
