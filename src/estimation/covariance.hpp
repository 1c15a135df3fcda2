#pragma once

#include "estimation/autoregression.hpp"
#include "inverse/shooting/shooting.hpp"
#include "kernels/block_normal.hpp"

namespace hailpinn {

// How a fit changes if one clock's step is longer by its standard deviation.
struct ClockError {
  Eigen::VectorXd unknowns, terms;
  std::vector<double> peak_force, absorbed_energy;  // by track
};

// The covariance of a fit's unknowns: H^-1 J' R J H^-1 with H = J'J, where R is the correlation of
// each trace's residual. For white residuals that is H^-1.
class Covariance {
 public:
  // With `correlated` false, R is the identity whatever the residuals.
  Covariance(const Setup& setup, const Estimate& estimate, bool correlated);

  // Adds the doubt in the records' clocks. It makes no law fit better than another, so only what
  // is reported needs it.
  void allow_for_clocks(const Setup& setup, const Estimate& estimate);
  [[nodiscard]] const std::vector<ClockError>& clock_errors() const { return clock_errors_; }

  [[nodiscard]] const Shooting& shooting() const { return shooting_; }
  [[nodiscard]] const Eigen::VectorXd& rows() const { return rows_; }
  [[nodiscard]] const Autoregression& misfit(size_t track, size_t trace) const {
    return misfits_[track][trace];
  }
  // The samples that count as independent, less the unknowns.
  [[nodiscard]] double degrees_of_freedom() const { return degrees_; }

  [[nodiscard]] const Eigen::MatrixXd& of_terms() const { return of_terms_; }
  [[nodiscard]] const Eigen::MatrixXd& of_terms_by_noise() const { return by_noise_; }
  // How many times larger a coefficient's variance is than for white residuals.
  [[nodiscard]] double inflation(int term) const { return inflations_[term]; }
  // The standard deviation that noise gives a quantity with this gradient by the unknowns.
  double sd_by_noise(const Eigen::VectorXd& gradient);
  double sd(int index);  // of one unknown

 private:
  // From H^-1 g, a vector whose products with others of its kind are the covariances.
  Eigen::VectorXd influence(const Eigen::VectorXd& solved);

  Shooting shooting_;
  BlockNormal normal_;
  Eigen::VectorXd rows_;
  std::vector<std::vector<Autoregression>> misfits_;
  bool white_ = true;
  double degrees_ = 0;
  Eigen::MatrixXd of_terms_, by_noise_;
  std::vector<ClockError> clock_errors_;
  Eigen::VectorXd ridge_, inflations_;
};

}  // namespace hailpinn
