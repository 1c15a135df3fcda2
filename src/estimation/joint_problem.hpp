#pragma once

#include "estimation/forward_model.hpp"
#include "learn/levenberg_marquardt.hpp"

namespace hailpinn {

// The parameters after each step of a fit.
struct History {
  enum class Stage { regression, networks, output_error };
  struct Step {
    Stage stage;
    double cost;
    std::vector<double> coefficients;
  };
  std::vector<Step> steps;
};

// A fit of all records at once. Its shared unknowns are the parameters, then the free offsets.
class JointProblem : public LeastSquares {
 public:
  // Runs Levenberg-Marquardt from the present unknowns. `history` may be null.
  Outcome descend(MarquardtOptions options, History::Stage stage, History* history);

  [[nodiscard]] int parameter_index(int j) const { return first_shared_ + j; }
  // Among the unknowns, or -1 if the offset is known.
  [[nodiscard]] int offset_index(size_t record, size_t sensor) const;

 protected:
  explicit JointProblem(Calibration start);

  // The shared unknowns of a record's blocks.
  [[nodiscard]] std::vector<int> shared_of(size_t record) const;
  // Among those, or -1 if the offset is known.
  [[nodiscard]] int offset_column(size_t record, size_t sensor) const;
  // Once the blocks are laid out: sizes the unknowns, and fills and bounds the shared ones.
  void share();
  // Copies the shared unknowns into at_.
  void read_shared(const Eigen::VectorXd& x);

  Calibration at_;

 private:
  std::vector<int> first_offset_;  // by record, among the shared unknowns
  int first_shared_ = 0;
};

}  // namespace hailpinn
