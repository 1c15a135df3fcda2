#pragma once

#include "estimation/joint_problem.hpp"
#include "inverse/setup.hpp"

namespace hailpinn {

class Device;

// The paper gives the numbers of epochs and rounds only as upper limits, and no network size.
struct TwoPhaseOptions {
  static constexpr int kMostSamples = 1000;  // of a record; more are thinned
  enum class Form { automatic, weak, strong };

  int width = 64;
  int depth = 3;
  int warm_up = 25'000;  // epochs
  int rounds = 12;
  int epochs = 1000;   // of each round
  double alpha = 0.1;  // the physics gradient, as a share of the data's
  Form form = Form::automatic;
  Device* device = nullptr;
};

// Idrees, Budarapu and Paggi's algorithm: a network is fitted to each record, and then linear least
// squares for the coefficients alternates with Adam on the networks. Where the paper uses the
// truth, this uses the records: for the acceleration, for the start, and to pick the best state.
// Every record must have a displacement.
Estimate fit_two_phase(const Setup& setup, const TwoPhaseOptions& options, uint64_t seed,
                       History& history);

}  // namespace hailpinn
