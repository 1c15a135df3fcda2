#include "predict/request.hpp"

#include "base/error.hpp"
#include "base/format.hpp"

namespace hailpinn {

Predictor::Grid grid_of(const PredictOptions& options) {
  constexpr int kMostPoints = 10'000'000;
  const std::string& prefix = options.option_prefix;
  Predictor::Grid grid{options.points.value_or(200), options.duration, options.times};
  if (grid.points < 2 || grid.points > kMostPoints)
    throw InputError(formatted("{}points must be from 2 to {}", prefix, kMostPoints));
  if (grid.duration && !(*grid.duration > 0 && std::isfinite(*grid.duration)))
    throw InputError(prefix + "duration must be a number above 0");
  if (grid.times.empty()) return grid;
  if (options.points || options.duration)
    throw InputError(formatted("a list of times replaces {0}points and {0}duration", prefix));
  for (const double t : grid.times) {
    if (!(t >= 0 && std::isfinite(t)))
      throw InputError(formatted("times must be at least 0, not {}", t));
  }
  grid.duration = std::ranges::max(grid.times);
  return grid;
}

bool wants_summaries(const PredictOptions& options) {
  if (options.output > PredictOutput::summaries)
    throw InputError("only a DeepONet has raw curves and intervals");
  return options.output == PredictOutput::summaries;
}

void check_speed(double v0, bool impact) {
  if (!std::isfinite(v0) || (impact && v0 <= 0))
    throw InputError(formatted("a speed must be finite and, for an impact, above 0, not {}", v0));
}

void ask_for_speeds(const PredictOptions& options) {
  throw InputError(formatted("give the speeds with {}v0", options.option_prefix));
}

}  // namespace hailpinn
