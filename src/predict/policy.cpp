#include "predict/policy.hpp"

#include "base/error.hpp"
#include "base/format.hpp"

namespace hailpinn {

Grid::Grid(const PredictOptions& options)
    : points(options.points.value_or(200)), duration(options.duration), times(options.times) {
  constexpr int kMostPoints = 10'000'000;
  const std::string& prefix = options.option_prefix;
  if (points < 2 || points > kMostPoints)
    throw InputError(formatted("{}points must be from 2 to {}", prefix, kMostPoints));
  if (duration && !(*duration > 0 && std::isfinite(*duration)))
    throw InputError(prefix + "duration must be a number above 0");
  if (times.empty()) return;
  if (options.points || options.duration)
    throw InputError(formatted("a list of times replaces {0}points and {0}duration", prefix));
  for (const double t : times) {
    if (!(t >= 0 && std::isfinite(t)))
      throw InputError(formatted("times must be at least 0, not {}", t));
  }
  duration = std::ranges::max(times);
  points = static_cast<int>(times.size());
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

Policy::Policy(const PredictOptions& options, std::optional<double> own, double estimate)
    : options_(options), own_(own.value_or(std::fmin(kUsableError, 2 * estimate))) {
  if (!(tolerance() > 0)) throw InputError(options.option_prefix + "tolerance must be above 0");
}

std::string Policy::refusal(std::string_view which, const Evidence& evidence,
                            std::string_view remedy) const {
  constexpr double kRoughest = 0.1;  // that anyone might want to accept
  const std::string& prefix = options_.option_prefix;
  std::string text = formatted("{}: ", which);
  if (!evidence.outside.empty()) text += evidence.outside + "; ";
  if (evidence.outside.empty() || evidence.error > tolerance()) {
    text += formatted("{} {:.2g}, over the tolerance of {:.2g}; ", evidence.source, evidence.error,
                      tolerance());
  }
  text += remedy;
  if (unproven(evidence)) return text + formatted(", or pass {}extrapolate", prefix);
  if (evidence.error < kRoughest) text += formatted(", or accept more with {}tolerance", prefix);
  return text;
}

void Policy::warn(const std::string& warning) const {
  if (options_.logger) options_.logger(warning);
}

void Policy::warn_if_beyond(const MeasuredLaw& law, double peak_displacement, double speed,
                            std::string_view what) const {
  if (const std::string how = law.beyond(peak_displacement, speed); !how.empty())
    warn(formatted("{} lies {}", what, how));
}

}  // namespace hailpinn
