#pragma once

// train.model = "fno", and what its two sources of loads share.

#include "operators/fourier_training.hpp"
#include "tasks/train/models.hpp"

namespace hailpinn {

// These throw InputError.
std::unique_ptr<Plan> plan_fno_records(const Settings& settings, InputFiles& files,
                                       const FourierRecipe& recipe);
// With a load term, bonded, and with no hidden state.
void check_oscillator(const Settings& settings, const System& system);

// The adaptive integrator, on the cubic spline through the samples.
LoadSolver adaptive_solver(const System& system, double tolerance = 1e-9);

// Trains, and adds the time since `watch` began, the steps, the layers and the losses.
TrainedFourier train_and_log(FourierJob& job, RunContext& context, const OwnTime& watch,
                             Result& result);

// Curves of a group by load and sample.
struct LoadCurves {
  std::vector<std::vector<double>> t, load, u, reference;

  void add_to(Result& result, const std::string& group, const std::string& load_units) const;
};

}  // namespace hailpinn
