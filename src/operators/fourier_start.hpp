#pragma once

#include "operators/fourier_training.hpp"

namespace hailpinn {

// The operator before training. Its layers are all alike, and each is a step of Picard's iteration
// u = linear + G N(u, v), where N is a least-squares fit to the law or else to the examples.
FourierOperator starting_operator(const FourierJob& job, int layers);

// The same iteration, with `more` in the damping ratio of its filter and a force that makes up for
// it. It has the same limit, which easy loads reach more slowly and hard ones more surely.
FourierOperator with_more_damping(FourierOperator start, double more);

}  // namespace hailpinn
