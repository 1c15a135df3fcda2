#pragma once

#include <functional>
#include <optional>

#include "device/engine.hpp"
#include "forward/training.hpp"
#include "operators/linear_fit.hpp"
#include "operators/random_loads.hpp"

namespace hailpinn {

struct FourierRecipe {
  FourierLayout layout;
  // With neither, it starts small and grows until it meets the tolerance.
  std::optional<int> layers;
  std::optional<long> steps;
  double rate = 1e-3;
  double tolerance = 5e-3;
  bool physics = true;
  uint64_t seed = 1;
};

struct FourierJob {
  FourierRecipe recipe;
  FourierOperator frame;              // all but the layout and the weights
  Eigen::Index window = 0;            // samples of each load in a batch
  std::vector<LoadExample> examples;  // a longer one is cut at random
  // The residual needs these two.
  std::optional<Law> law;
  std::function<Eigen::ArrayXd(Random&)> fresh_load;
  double slack = 0;  // the law's own relative error, within which the residual says nothing
  Checkpoint* checkpoint = nullptr;
};

// The law's response to a load at even times, from an integrator.
using LoadSolver =
    std::function<StateHistory(const Eigen::ArrayXd& load, double step, State start)>;

// With `examples` solved loads. Without the residual, the network is told nothing of the law but
// its constant term.
FourierJob job_for_law(const Law& law, const RandomLoads& loads, const FourierRecipe& recipe,
                       int examples, const LoadSolver& solve);

// Each sample has the weight that makes the whole a squared relative error.
LoadExample solved_example(Eigen::ArrayXd load, double step, const LoadSolver& solve);

// The stream of a load that no training sees.
inline Random test_load_stream(uint64_t seed, uint64_t index) {
  return {seed, Purpose::data, (uint64_t{1} << 30) + index};
}

struct TrainedFourier {
  FourierOperator model;
  LossHistory history;
  double error_estimate = NAN;  // the worst on fresh loads, from the residual; not for records
};

TrainedFourier train_fourier(const FourierJob& job, Engine& engine);

}  // namespace hailpinn
