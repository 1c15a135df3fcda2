#include "estimation/profile.hpp"

#include "estimation/covariance.hpp"
#include "estimation/fit.hpp"
#include "estimation/intervals.hpp"

namespace hailpinn {

Profile profile(const Covariance& covariance, int j) {
  constexpr int kMostPoints = 16;  // on each side
  const Eigen::MatrixXd& spread = covariance.of_parameters_by_noise();
  const double centre = covariance.optimum().values[j], sd = std::sqrt(spread(j, j));
  const double least = covariance.rows().squaredNorm(),
               wanted = half_width_factor(covariance.degrees_of_freedom());
  const Parameter& parameter = covariance.optimum().parameters[j];
  // A systematic error moves the optimum and leaves its depth alone, so it adds in quadrature.
  const double systematic = std::sqrt(covariance.of_parameters()(j, j) - spread(j, j));
  const auto widened = [&](double value, double root) {
    if (systematic == 0) return value;
    const double distance = std::hypot(value - centre, root * systematic);
    return std::clamp(centre + std::copysign(distance, value - centre), parameter.lower,
                      parameter.upper);
  };
  Profile result{{centre}, {0}};
  for (const int side : {-1, 1}) {
    double& limit = side < 0 ? result.low : result.high;
    const double bound = side < 0 ? parameter.lower : parameter.upper;
    limit = bound;
    Calibration last = covariance.optimum();
    double at = centre, root = 0, stride = 0.5 * sd;
    for (int point = 0; point < kMostPoints && at != bound && root < 1.3 * wanted; ++point) {
      const double value =
          std::clamp(parameter.moved(at, side * stride * (parameter.logarithmic ? at / centre : 1)),
                     parameter.lower, parameter.upper);
      // The others set out along the valley that the covariance shows.
      Calibration start = last;
      start.parameters[j] = {{}, value, value, {}, parameter.prior};
      const double change = parameter.logarithmic ? centre * std::log(value / at) : value - at;
      start.move(change / spread(j, j) * spread.col(j));
      OutputError problem(std::move(start));
      const double rise = (minimise(problem, nullptr).cost - least) / covariance.inflation(j);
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
      last = problem.calibration();
      at = value;
      root = next;
    }
  }
  return result;
}

}  // namespace hailpinn
