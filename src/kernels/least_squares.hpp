#pragma once

#include <span>
#include <vector>

#include "kernels/pack.hpp"

namespace hailpinn {

// Some rows of a problem and the unknowns that they touch. The columns of its Jacobian are its own
// unknowns, then the first `link` own unknowns of the next block, then the listed shared ones.
struct Block {
  int rows = 0;
  int own = 0;
  int link = 0;
  std::vector<int> shared;  // increasing; the same in blocks that are linked

  [[nodiscard]] int columns() const { return own + link + static_cast<int>(shared.size()); }
};

// The unknowns are each block's own in turn, then the shared ones.
struct Layout {
  std::vector<Block> blocks;
  int shared = 0;

  [[nodiscard]] int rows() const {
    int sum = 0;
    for (const Block& block : blocks) sum += block.rows;
    return sum;
  }
  [[nodiscard]] int unknowns() const {
    int sum = shared;
    for (const Block& block : blocks) sum += block.own;
    return sum;
  }
};

// A problem for Levenberg-Marquardt: minimise the sum of squared rows. Speeds in training, and
// windows or records in identification, are the blocks, so a step is linear in their number.
//
// A derived class lays the problem out once, in its constructor, and then only evaluates.
class LeastSquares {
 public:
  virtual ~LeastSquares() = default;

  // Writes all rows at x, block after block. `rows` comes with the size layout().rows().
  //
  // `jacobians` is empty if only the rows are wanted. Otherwise it has a matrix for each block,
  // with at least its rows and columns, for the derivatives of its rows by its unknowns. The
  // matrices start at zero and are kept between calls, so entries that are always zero need no
  // writing.
  //
  // x is any point within the bounds, and not always `unknowns`. Where the problem has no value
  // there, a row that is not finite makes the optimiser try a shorter step.
  virtual void evaluate(const Eigen::VectorXd& x, Eigen::VectorXd& rows,
                        std::span<Rows<double>> jacobians) = 0;

  [[nodiscard]] const Layout& layout() const { return layout_; }
  // Of each unknown's damping, or empty for the diagonal of J'J.
  [[nodiscard]] const Eigen::VectorXd& damping_scale() const { return damping_scale_; }
  // Of the shared unknowns, or empty. Equal bounds hold an unknown.
  [[nodiscard]] const Eigen::VectorXd& lower() const { return lower_; }
  [[nodiscard]] const Eigen::VectorXd& upper() const { return upper_; }

  // Unknowns that a step multiplies by exp(step / value), so that they keep their sign.
  [[nodiscard]] const std::vector<int>& logarithmic() const { return logarithmic_; }

  // The present point: the caller starts it, and the optimiser moves it.
  Eigen::VectorXd unknowns;

 protected:
  Layout layout_;
  Eigen::VectorXd damping_scale_, lower_, upper_;
  std::vector<int> logarithmic_;
};

// The normal equations of one problem, wherever they are kept. This is the seam between
// Levenberg-Marquardt and a back end.
class NormalEquations {
 public:
  virtual ~NormalEquations() = default;

  // Evaluates the rows at x, and keeps their Jacobian J.
  virtual void linearise(const Eigen::VectorXd& x, Eigen::VectorXd& rows) = 0;
  // Of J'J + damping x the problem's damping_scale. False if rounding leaves that indefinite.
  virtual bool factorise(double damping) = 0;
  // The damped least-squares solution of J move = rows.
  virtual void solve(const Eigen::VectorXd& rows, Eigen::VectorXd& move) = 0;
  virtual void multiply(const Eigen::VectorXd& move, Eigen::VectorXd& rows) = 0;  // J move
};

}  // namespace hailpinn
