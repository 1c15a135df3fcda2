#include "forward/bands.hpp"

namespace hailpinn {
namespace {

constexpr int kBandSpeeds = 6;
// A band this narrow holds a speed at which the response itself jumps, and stands as it is.
constexpr double kNarrowest = 1e-6;
// Windows times speeds over all tries, which bounds the time and the model's size.
constexpr size_t kMostWork = 1'000'000;

}  // namespace

std::optional<double> march_in_bands(Model& model, const Recipe& recipe, MarchGoal goal,
                                     double wanted, double floor, Random& random,
                                     LossHistory& history) {
  const Eigen::ArrayXd nodes = chebyshev_nodes(kBandSpeeds).points;
  const Eigen::ArrayXd checks = check_points(model.system, kBandSpeeds);
  model.windows.clear();
  Model part = model;
  model.speed_nodes = Lagrange(nodes);
  double worst = 0;
  size_t work = 0;
  for (double low = 0, width = 0.1; low < 1;) {
    // Equal bands up to the end, so that no sliver is left.
    const double left = std::ceil((1 - low) / (1.1 * width));
    width = (1 - low) / left;
    part.speed_nodes = Lagrange(low + width * nodes);
    march(part, recipe, goal, random, history);
    work += kBandSpeeds * part.windows.size();
    // At the pace so far, once enough bands have shown it.
    if (work > kMostWork * std::clamp(10 * low, 0.2, 1.0)) return std::nullopt;
    const ErrorEstimate estimate = estimate_error(part, low + width * checks);
    const double error = banded_error(estimate);
    if (error > wanted && width > kNarrowest) {
      const double on_nodes = banded_error(estimate_error(part, part.speed_nodes.points()));
      if (on_nodes < std::max(wanted / 2, error / 4) || goal.residual <= floor) {
        width *= std::clamp(0.8 * std::cbrt(wanted / error), 0.2, 0.7);
      } else {
        goal.residual = std::max(floor, goal.residual / 4);
      }
      continue;
    }
    const double high = left > 1 ? low + width : 1;
    const size_t first = model.windows.size();
    std::ranges::move(part.windows, std::back_inserter(model.windows));
    model.bands.push_back({std::exchange(low, high), high, first, model.windows.size()});
    worst = std::max(worst, estimate.displacement);
    width *= std::clamp(0.85 * std::pow(wanted / error, 0.25), 0.9, 2.0);
  }
  return worst;
}

}  // namespace hailpinn
