#pragma once

// Trial functions in the manner of Lagaris: a network times a factor that vanishes at the start,
// so that the initial values hold whatever the weights.

#include "kernels/jets.hpp"
#include "kernels/row_rules.hpp"

namespace hailpinn {

// tau^power, for a power of 0, 1 or 2.
inline Jets start_factor(const Lanes& tau, int power) {
  if (power == 2) return {tau * tau, 2 * tau, Lanes::Constant(2)};
  if (power == 1) return {tau, Lanes::Ones(), Lanes::Zero()};
  return {Lanes::Ones(), Lanes::Zero(), Lanes::Zero()};
}

}  // namespace hailpinn
