#pragma once

#include <cstdint>

#include "inverse/identification.hpp"
#include "inverse/starts/two_phase.hpp"

namespace hailpinn {

enum class Method { pinn, shooting, two_phase };
inline constexpr std::array<std::string_view, 3> kMethodNames = {"pinn", "shooting", "two-phase"};

struct IdentifyOptions {
  Method method = Method::pinn;
  uint64_t seed = 1;       // of the networks' hidden layer
  bool correlated = true;  // the intervals allow for misfit that is correlated in time
  bool profile = false;
  TwoPhaseOptions two_phase;
};

// Throws InputError as check() does, and Failure if the records cannot be fitted.
Identification identify(const Problem& problem, const IdentifyOptions& options = {});

}  // namespace hailpinn
