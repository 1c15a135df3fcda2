#pragma once

// An operator over loads and measured records. Each record has a load, and its first signal is the
// displacement.

#include "base/record.hpp"
#include "operators/fourier_training.hpp"
#include "operators/load_prediction.hpp"

namespace hailpinn {

// An equation that the records are taken to obey, and its integrator.
struct RecordEquation {
  Law law;
  LoadSolver solve;
};

// It learns from those that are not tests, and takes the offset of the displacement off all.
FourierJob job_for_records(std::vector<Record>& records,
                           const std::optional<RecordEquation>& equation,
                           const FourierRecipe& recipe);

LoadSolver linear_solver(const LinearOscillator& oscillator);
// It must outlive the solver.
LoadSolver operator_solver(const FourierOperator& network);

// A free run over a record. Its first `opening` samples set the start, and are not scored.
struct FreeRun {
  FreeRun(const Record& record, const LoadSolver& solve, double longest_step, int opening);

  EvenLoad load;
  State start;
  Eigen::ArrayXd u;  // at the record's times
  double rmse = NAN, mean_misfit = NAN;
  double relative = NAN;     // L2
  double unexplained = NAN;  // the part of that which is not white noise
};

}  // namespace hailpinn
