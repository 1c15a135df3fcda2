#include "base/statistics.hpp"

#include <limits>
#include <unsupported/Eigen/SpecialFunctions>

#include "base/roots.hpp"

namespace hailpinn {

double chi_squared_tail(double freedom, double x) {
  return x <= 0 ? 1 : Eigen::numext::igammac(freedom / 2, x / 2);
}

double chi_squared_quantile(double freedom, double chance) {
  return freedom * fisher_quantile(freedom, std::numeric_limits<double>::infinity(), chance);
}

double fisher_tail(double above, double below, double x) {
  // From here on, the limit is closer than the beta function's rounding error.
  if (below > 1e8 || x <= 0) return chi_squared_tail(above, above * x);
  return Eigen::numext::betainc(below / 2, above / 2, below / (below + above * x));
}

double fisher_quantile(double above, double below, double chance) {
  const auto excess = [&](double x) { return fisher_tail(above, below, x) - (1 - chance); };
  Probe low{0, chance}, high{4, excess(4)};
  while (high.value > 0) low = std::exchange(high, {4 * high.x, excess(4 * high.x)});
  return std::isnan(high.value) ? high.value : find_root(excess, high, low, 1e-8);
}

double student_quantile(double freedom, double chance) {
  return std::sqrt(fisher_quantile(1, freedom, 2 * chance - 1));
}

double quantile(std::span<const double> sorted, double chance) {
  if (sorted.empty()) return NAN;
  const auto count = static_cast<double>(sorted.size());
  const double place = std::clamp(chance * (count + 1) - 1, 0.0, count - 1);
  const double share = place - std::floor(place);
  const double* below = &sorted[static_cast<size_t>(place)];
  return share == 0 ? below[0] : (1 - share) * below[0] + share * below[1];
}

}  // namespace hailpinn
