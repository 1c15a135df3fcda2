#include "estimation/profile.hpp"

#include "inverse/uncertainty/assessment.hpp"
#include "inverse/shooting/refine.hpp"

namespace hailpinn {

Profile profile(const Setup& setup, const Estimate& estimate, const Covariance& covariance,
                int term) {
  constexpr int kMostPoints = 16;  // on each side
  const Eigen::MatrixXd& spread = covariance.of_terms_by_noise();
  const double centre = estimate.coefficients[term], sd = std::sqrt(spread(term, term));
  const double least = covariance.rows().squaredNorm(),
               wanted = half_width_factor(covariance.degrees_of_freedom());
  const Unknown& unknown = setup.unknown[term];
  // A clock moves the optimum and leaves its depth alone, so its error adds in quadrature.
  const double by_clocks = std::sqrt(covariance.of_terms()(term, term) - spread(term, term));
  const auto widened = [&](double value, double root) {
    if (by_clocks == 0) return value;
    const double distance = std::hypot(value - centre, root * by_clocks);
    return std::clamp(centre + std::copysign(distance, value - centre), unknown.lower,
                      unknown.upper);
  };
  Profile result{{centre}, {0}};
  for (const int side : {-1, 1}) {
    double& limit = side < 0 ? result.low : result.high;
    const double bound = side < 0 ? unknown.lower : unknown.upper;
    limit = bound;
    Estimate last = estimate;
    double at = centre, root = 0, stride = 0.5 * sd;
    for (int point = 0; point < kMostPoints && at != bound && root < 1.3 * wanted; ++point) {
      const double value = std::clamp(at + side * stride, unknown.lower, unknown.upper);
      // The other coefficients set out along the valley that the covariance shows.
      Shooting shooting(setup,
                        moved(setup, last, (value - at) / spread(term, term) * spread.col(term)));
      shooting.hold(term, value);
      const double rise = (settle(shooting, nullptr).cost - least) / covariance.inflation(term);
      if (!std::isfinite(rise)) {
        stride /= 4;
        continue;
      }
      // The root of the deviance is straight where the problem is linear.
      const double next = std::sqrt(std::max(rise, 0.0));
      if (root < wanted && next >= wanted)
        limit = widened(std::lerp(at, value, (wanted - root) / (next - root)), wanted);
      if (next < root + 0.25) stride *= 2;
      result.values.insert(side < 0 ? result.values.begin() : result.values.end(),
                           widened(value, next));
      result.deviance.insert(side < 0 ? result.deviance.begin() : result.deviance.end(), rise);
      last = shooting.estimate();
      at = value;
      root = next;
    }
  }
  return result;
}

}  // namespace hailpinn
