#pragma once

#include "inverse/setup.hpp"
#include "kernels/least_squares.hpp"
#include "learn/levenberg_marquardt.hpp"

namespace hailpinn {

// The coefficients after each step of a fit.
struct History {
  enum class Stage { regression, networks, shooting };
  struct Step {
    Stage stage;
    double cost;
    std::vector<double> coefficients;
  };
  std::vector<Step> steps;
};

// A fit of all records at once. Its shared unknowns are the coefficients, then the free offsets.
class JointProblem : public LeastSquares {
 public:
  // Runs Levenberg-Marquardt from the present unknowns. `history` may be null.
  Outcome descend(MarquardtOptions options, History::Stage stage, History* history);

  [[nodiscard]] int term_index(int term) const { return first_shared_ + term; }
  // Among the unknowns, or -1 if the offset is known.
  [[nodiscard]] int offset_index(size_t track, size_t trace) const;
  // Holds a coefficient at a value.
  void hold(int term, double value);
  Eigen::VectorXd& scale() { return damping_scale_; }

 protected:
  JointProblem(const Setup& setup, Estimate start);

  // The shared unknowns of a track's blocks.
  [[nodiscard]] std::vector<int> shared_of(size_t track) const;
  // Among those, or -1 if the offset is known.
  [[nodiscard]] int offset_column(size_t track, size_t trace) const;
  // Once the blocks are laid out: sizes the unknowns, and fills and bounds the shared ones.
  void share();
  // Copies the shared unknowns into estimate_.
  void read_shared(const Eigen::VectorXd& x);

  const Setup& setup_;
  Estimate estimate_;

 private:
  void bound();

  std::vector<std::array<int, 4>> offsets_;  // by track and trace, among the shared unknowns
  int first_shared_ = 0;
};

}  // namespace hailpinn
