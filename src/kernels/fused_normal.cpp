#include "kernels/fused_normal.hpp"

namespace hailpinn {

FusedNormal::FusedNormal(LeastSquares& problem)
    : problem_(problem), blocks_(problem.layout()), gradient_(problem.layout().unknowns()) {
  const Layout& layout = problem.layout();
  if (layout.blocks.size() == 1 && problem.lower().size() == 0 &&
      layout.unknowns() > 2 * layout.rows()) {
    dual_.emplace(layout.rows(), layout.unknowns());
  }
}

void FusedNormal::linearise(const Eigen::VectorXd& x, Eigen::VectorXd& rows) {
  problem_.evaluate(x, rows, blocks_.jacobians());
  dual_ ? dual_->form_gram(blocks_.jacobians()[0], problem_.damping_scale()) : blocks_.form_grams();
  if (problem_.lower().size() > 0) blocks_.multiply_transposed(rows, gradient_);
}

bool FusedNormal::factorise(double damping) {
  if (dual_) return dual_->factorise(damping);
  diagonal_ = damping *
              (problem_.damping_scale().size() > 0 ? problem_.damping_scale() : blocks_.diagonal());
  // An unknown that the gradient presses against its bound takes no part in the step.
  const Eigen::Index first = diagonal_.size() - problem_.lower().size();
  for (Eigen::Index i = first; i < diagonal_.size(); ++i) {
    const double x = problem_.unknowns[i];
    if (gradient_[i] > 0 ? x <= problem_.lower()[i - first] : x >= problem_.upper()[i - first]) {
      diagonal_[i] = 1e200;
    }
  }
  return blocks_.factorise(diagonal_);
}

void FusedNormal::solve(const Eigen::VectorXd& rows, Eigen::VectorXd& move) {
  if (dual_) return dual_->solve(rows, move);
  blocks_.multiply_transposed(rows, move);
  blocks_.solve(move);
}

}  // namespace hailpinn
