#include "predict/policy.hpp"

#include "base/error.hpp"
#include "base/format.hpp"

namespace hailpinn {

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

void Policy::warn_if_beyond(const MeasuredLaw& law, double peak_displacement,
                            std::string_view what) const {
  if (law.beyond(peak_displacement))
    warn(formatted("{} lies beyond the {:.3g} m that the law was measured on", what, law.reach()));
}

}  // namespace hailpinn
