#pragma once

#include "inverse/shooting/refine.hpp"

namespace hailpinn {

// The bits that it takes to write records down with the help of a law: those of the residual, and
// those of the law's numbers. It compares laws that were fitted to the same records.
class DescriptionLength {
 public:
  // With `correlated` false, every sample counts as independent.
  DescriptionLength(const Setup& setup, bool correlated);

  // The deviance of a fit. The closest fit so far also sets how many samples count as independent,
  // since its residual is the nearest to the noise. So lengths change until that one is known.
  double weigh(const Setup& setup, const Estimate& estimate);

  // Of the residual, less a constant.
  [[nodiscard]] double residual_bits(double deviance) const;
  // Of one fitted number, written to the precision that the records give it.
  [[nodiscard]] double number_bits() const;

  // The estimate with the noise levels that its deviance is reckoned at.
  [[nodiscard]] Estimate blurred(Estimate estimate) const;
  // The change of deviance that goes with a change of chi-squared at those levels.
  [[nodiscard]] double deviance_change(double rise) const;

 private:
  std::vector<std::array<double, 4>> floors_;  // by track and trace
  bool correlated_;
  double samples_ = 0, inflation_ = 1, closest_ = kInfinity;
};

}  // namespace hailpinn
