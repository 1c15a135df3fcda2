#pragma once

#include "estimation/autoregression.hpp"
#include "estimation/output_error.hpp"
#include "kernels/block_normal.hpp"

namespace hailpinn {

// The covariance of a fit's unknowns: H^-1 J' R J H^-1 with H = J'J, where R is the correlation of
// each sensor's residual. For white residuals that is H^-1.
class Covariance {
 public:
  // How the fit changes under one standard deviation of a systematic error.
  struct Shift {
    Eigen::VectorXd unknowns, parameters;
    std::vector<std::vector<double>> derived;  // by record and quantity
    bool hidden = false;                       // see SystematicError
  };

  // With `correlated` false, R is the identity whatever the residuals. Throws Failure if the
  // Jacobian is not finite.
  Covariance(Calibration optimum, bool correlated);

  // They make no model fit better than another, so only what is reported needs them.
  void add_systematic_errors();
  // To the covariance of the first parameters.
  void add_to_parameters(const Eigen::MatrixXd& more) {
    of_parameters_.topLeftCorner(more.rows(), more.cols()) += more;
  }
  [[nodiscard]] const std::vector<Shift>& shifts() const { return shifts_; }

  [[nodiscard]] const Calibration& optimum() const { return optimum_; }
  [[nodiscard]] const OutputError& problem() const { return problem_; }
  [[nodiscard]] const Eigen::VectorXd& rows() const { return rows_; }
  [[nodiscard]] const Autoregression& misfit(size_t record, size_t sensor) const {
    return misfits_[record][sensor];
  }
  // Fewer than the samples when they are correlated.
  [[nodiscard]] double degrees_of_freedom() const { return degrees_; }

  [[nodiscard]] const Eigen::MatrixXd& of_parameters() const { return of_parameters_; }
  [[nodiscard]] const Eigen::MatrixXd& of_parameters_by_noise() const { return by_noise_; }
  // How many times larger a parameter's variance is than for white residuals.
  [[nodiscard]] double inflation(int parameter) const { return inflations_[parameter]; }

  double sd(int index);  // of one unknown of problem()
  // Of the quantity that the model derives in this position for that record.
  double sd(const DerivedQuantity& quantity, size_t position, size_t record);

 private:
  // From H^-1 g, a vector whose products with others of its kind are the covariances.
  Eigen::VectorXd influence(const Eigen::VectorXd& solved);
  double sd_by_noise(const Eigen::VectorXd& gradient);

  Calibration optimum_;
  OutputError problem_;
  BlockNormal normal_;
  Eigen::VectorXd rows_;
  std::vector<std::vector<Autoregression>> misfits_;
  bool white_ = true;
  double degrees_ = 0;
  Eigen::MatrixXd of_parameters_, by_noise_;
  std::vector<Shift> shifts_;
  Eigen::VectorXd ridge_, inflations_;
};

}  // namespace hailpinn
