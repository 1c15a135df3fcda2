#pragma once

// The laws that a DeepONet learns: any mix that hardens of the terms that are powers of u, with
// viscous and Hunt-Crossley damping.

#include <string_view>

#include "base/random.hpp"
#include "operators/scaled_impact.hpp"
#include "physics/system.hpp"

namespace hailpinn {

// A law and a speed.
struct LawCase {
  Law law;
  double v0 = 0;

  [[nodiscard]] System system() const { return {law, Contact::unilateral}; }
};

struct DrawnLaw : LawCase {
  // The mean damping coefficient down to the undamped peak, over twice the root of the secant
  // stiffness there.
  double damping_ratio = 0;
  ScaledImpact impact;
};

DrawnLaw draw_law(Random& random);

// How an impact lies outside the family, as a sentence about "it"; empty if it does not.
std::string_view unlike_family(const Law& law, const std::optional<ScaledImpact>& impact);

}  // namespace hailpinn
