#pragma once

// An operator's answer to a table of load, and whether it can vouch for that answer.

#include <optional>
#include <string>

#include "operators/fourier_operator.hpp"
#include "physics/spline.hpp"

namespace hailpinn {

// A table at even times, from its first. One that is even and fine enough keeps its own samples.
struct EvenLoad {
  static constexpr double kMostSamples = 5e6;

  // Throws InputError if it would need more samples than that.
  EvenLoad(const Spline& table, double longest_step, std::optional<double> duration = {});

  // Takes the values of a table with the same times.
  void sample(const Spline& table);

  // A motion on these samples, at any time.
  [[nodiscard]] State state(const StateHistory& motion, double t) const;

  double start, step;
  Eigen::Index count;  // over the duration, which may outlast the table
  Eigen::ArrayXd values;
};

// A trained operator, with the evidence that it has for its answers.
struct LoadModel {
  FourierOperator network;
  std::optional<Law> law;
  double tolerance = 0;
  double error = NAN;  // the worst on loads that it did not learn from
};

struct LoadAnswer {
  StateHistory motion;
  double peak = 0;        // of the displacement
  double estimate = NAN;  // the relative L2 distance from the law's response, by the residual
  std::string novelty;    // how the load is unlike those that were learned, if it is
};

LoadAnswer answer_load(const LoadModel& model, const EvenLoad& load, State start = {});

}  // namespace hailpinn
