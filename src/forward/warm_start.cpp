#include "forward/warm_start.hpp"

namespace hailpinn {

int speeds_to_join(const Frame& frame, std::span<const Path> guesses, double tolerance) {
  // The curves are smooth for about this far into the complex plane of log speed, which sets how
  // fast their Chebyshev coefficients fall. The guesses tell from where.
  constexpr double kSmoothFor = 1.8;
  const double fall = std::asinh(2 * kSmoothFor / std::log(frame.high / frame.low));
  const Eigen::VectorXd& nodes = frame.time_nodes.points();
  const auto count = static_cast<double>(nodes.size());
  Eigen::Array<double, 3, 2> last_two = Eigen::Array<double, 3, 2>::Zero();
  for (int i = 0; i < nodes.size(); ++i) {
    const double angle = std::acos(2 * nodes[i] - 1), time = std::exp(frame.log_times[i]);
    const Eigen::Vector3d speeds = Eigen::Vector3d{0.3, 0.6, 0.95}.unaryExpr(
        [&](double share) { return guesses[i].at(share * time).v / frame.speed(nodes[i]); });
    last_two.col(0) += speeds.array() * std::cos((count - 2) * angle) * std::exp(-fall);
    last_two.col(1) += speeds.array() * std::cos((count - 1) * angle);
  }
  const double last = 2 / count * last_two.abs().maxCoeff();
  const double needed = count - 1 + std::log(last / (0.3 * tolerance)) / fall;
  return static_cast<int>(std::ceil(std::clamp(needed, 2.0, 1e3)));
}

}  // namespace hailpinn
