#include "decision/uncertain_law.hpp"

namespace hailpinn {

Eigen::MatrixXd groups_of(std::span<const Term> terms, const MeasuredLaw& law) {
  System system = law.system;
  const double depth = law.measured() ? law.reach() / 2 : 1e-3;
  const auto is_linear = [&](Term term, double v) {
    const double value = system.number(term), step = value != 0 ? value / 4 : 1;
    const auto force = [&](double steps) {
      system.number(term) = value + steps * step;
      return system.loading_force(depth, v);
    };
    const double below = force(-1), above = force(1), here = force(0);
    return std::abs(above - below) > 1e-9 * std::abs(here) &&
           std::abs(above + below - 2 * here) < 1e-6 * std::abs(above - below);
  };
  Eigen::MatrixXd groups(terms.size(), 2);
  for (int j = 0; const Term term : terms) {
    const bool elastic = is_typed(term) ? is_linear(term, 0) : kTerms[term].role == Role::elastic;
    groups.row(j++) << elastic,
        is_typed(term) ? !elastic && is_linear(term, 1) : kTerms[term].role == Role::damping;
  }
  return groups;
}

}  // namespace hailpinn
