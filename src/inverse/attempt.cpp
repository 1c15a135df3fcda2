#include "inverse/attempt.hpp"

#include "estimation/covariance.hpp"
#include "inverse/discovery/network_growth.hpp"
#include "inverse/rig/rig_fit.hpp"
#include "inverse/starts/methods.hpp"

namespace hailpinn {
namespace {

constexpr double kClearGain = 9;  // in deviance: three standard deviations

}  // namespace

Attempt::Attempt(Setup reading, Method by, const IdentifyOptions& options, const FitBudget& budget,
                 Values rig)
    : setup(std::move(reading)), method(setup.bare ? by : Method::shooting) {
  if (!setup.bare) {
    fit = fit_on_rig(setup, options.seed, history, budget, rig);
    first = fit.estimate.coefficients;
    return;
  }
  Estimate start =
      method == Method::two_phase
          ? fit_two_phase(setup, options.two_phase, options.seed, history)
          : (method == Method::pinn ? fit_networks : regress)(setup, options.seed, history);
  first = start.coefficients;
  fit = refine(setup, std::move(start), &history, budget);
  grow_network(setup, fit, options.correlated);
}

Attempt::Attempt(Setup reading, Estimate start, const FitBudget& budget)
    : setup(std::move(reading)), method(Method::shooting), first(start.coefficients) {
  fit = refine(setup, std::move(start), &history, budget);
}

bool Attempt::suspect() const {
  for (size_t r = 0; r < setup.tracks.size(); ++r) {
    for (size_t c = 0; const Trace& trace : setup.tracks[r].traces) {
      if (fit.estimate.motions[r].noises[c++] > std::max(2.5 * trace.noise, 0.02 * trace.size))
        return true;
    }
  }
  return !fit.converged;
}

bool earns_its_unknowns(const Attempt& generous, const Attempt& plain) {
  const double gain = plain.fit.deviance - generous.fit.deviance,
               chance = kClearGain + 2 * plain.setup.doubts;
  if (!(gain > chance)) return false;
  const Covariance covariance(by_shooting(generous.setup, generous.fit.estimate), true);
  double inflation = 1;
  for (int j = 0; j < generous.setup.terms(); ++j)
    inflation = std::max(inflation, covariance.inflation(j));
  return gain > chance * inflation;
}

namespace {

Attempt best_reading(const Problem& problem, Method method, const IdentifyOptions& options) {
  const auto attempt = [&](Reading reading) {
    return Attempt(Setup(problem, reading), method, options);
  };
  if (!problem.hinted_lead_in && problem.system.unilateral()) return attempt(Reading::plain);
  return choose([&] { return attempt(Reading::plain); },
                [](const Attempt& plain) { return plain.setup.doubts > 0; },
                [&] { return attempt(Reading::generous); }, earns_its_unknowns);
}

}  // namespace

// A poor fit is tried again from another method's estimate before the law takes the blame.
Attempt best_attempt(const Problem& problem, const IdentifyOptions& options) {
  // The published method is there to be compared with, so nothing stands in for it.
  if (options.method == Method::two_phase)
    return {Setup(problem, Reading::plain), options.method, options};
  if (!is_bare(problem)) return best_reading(problem, Method::shooting, options);
  const Method other = options.method == Method::pinn ? Method::shooting : Method::pinn;
  const auto better = [](const Attempt& second, const Attempt& first) {
    return second.fit.converged && second.fit.deviance < first.fit.deviance - kClearGain;
  };
  return choose([&] { return best_reading(problem, options.method, options); },
                std::mem_fn(&Attempt::suspect),
                [&] { return best_reading(problem, other, options); }, better);
}

}  // namespace hailpinn
