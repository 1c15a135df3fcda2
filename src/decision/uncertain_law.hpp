#pragma once

#include <Eigen/Core>

#include "physics/measured_law.hpp"

namespace hailpinn {

inline Eigen::MatrixXd covariance_of(const MeasuredLaw& law) {
  return Eigen::MatrixXd::Map(law.covariance.data(), std::ssize(law.terms), std::ssize(law.terms));
}

// From a row for each estimated term of the law to one for each of `terms`, which is 0 for others.
inline Eigen::MatrixXd rows_for(std::span<const Term> terms, const MeasuredLaw& law,
                                const Eigen::MatrixXd& rows) {
  Eigen::MatrixXd result = Eigen::MatrixXd::Zero(std::ssize(terms), rows.cols());
  for (Eigen::Index j = 0; j < result.rows(); ++j) {
    const auto row = std::ranges::find(law.terms, terms[j]) - law.terms.begin();
    if (row < rows.rows()) result.row(j) = rows.row(row);
  }
  return result;
}

inline Eigen::VectorXd coefficients_of(std::span<const Term> terms, const System& system) {
  Eigen::VectorXd values(terms.size());
  std::ranges::transform(terms, values.begin(), [&](Term term) { return system.number(term); });
  return values;
}

// The groups of numbers whose change is of interest: a column of ones for each. A typed parameter
// is of the stiffness if the force at rest is linear in it, and else of the damping if the force in
// motion is. The others give the law its shape.
inline constexpr int kStiffness = 0, kDamping = 1;
Eigen::MatrixXd groups_of(std::span<const Term> terms, const MeasuredLaw& law);

}  // namespace hailpinn
