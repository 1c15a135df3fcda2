#include "inverse/attempt.hpp"

#include "estimation/covariance.hpp"
#include "inverse/diagnosis/verdict.hpp"
#include "inverse/discovery/network_growth.hpp"
#include "inverse/rig/rig_fit.hpp"
#include "inverse/starts/methods.hpp"

namespace hailpinn {
namespace {

constexpr double kClearGain = 9;  // in deviance: three standard deviations

// The fit of the linear terms alone, which has no false optimum, with the others at 0.
Estimate linear_start(const Setup& setup, uint64_t seed, History& history) {
  const auto is_linear = [](const Unknown& each) {
    return kTerms[each.term].prevalence == Prevalence::linear;
  };
  Setup linear = setup;
  std::erase_if(linear.unknown, std::not_fn(is_linear));
  if (linear.unknown.empty()) return regress(setup, seed, history);
  History path;
  Estimate start =
      refine(linear, regress(linear, seed, path), nullptr, {2, 20, 1e-3, false}).estimate;
  std::vector<double> all = setup.first_guess().coefficients;
  for (size_t j = 0, k = 0; j < all.size(); ++j) {
    if (is_linear(setup.unknown[j])) all[j] = start.coefficients[k++];
  }
  start.coefficients = std::move(all);
  return start;
}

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
      setup.guess.linear ? linear_start(setup, options.seed, history)
      : method == Method::two_phase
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

// Lower is better. A contact that pulls can pass for a later first contact.
double merit(const Attempt& attempt) {
  constexpr double kUnphysical = 16;
  return attempt.fit.deviance + kUnphysical * breach_of(attempt.setup, attempt.fit.estimate).any();
}

// So much that the other optimum is 2 standard deviations away if it fits as well, and 4 if the
// records all but rule it out.
void allow_for(const Attempt& other, Attempt& best, bool with_covariance = false) {
  constexpr double kRuledOut = 14;
  const double behind = std::max(merit(other) - merit(best), 0.0);
  if (behind > kRuledOut || best.setup.learns()) return;
  const int terms = best.setup.terms();
  const Eigen::VectorXd apart =
      Eigen::VectorXd::Map(other.fit.estimate.coefficients.data(), terms) -
      Eigen::VectorXd::Map(best.fit.estimate.coefficients.data(), terms);
  Eigen::MatrixXd more = apart.lazyProduct(apart.transpose());
  if (with_covariance) {
    more += Covariance(by_shooting(other.setup, other.fit.estimate), true)
                .of_parameters()
                .topLeftCorner(terms, terms);
  }
  more /= std::lerp(4.0, 16.0, behind / kRuledOut);
  best.ambiguity = best.ambiguity.size() > 0 ? best.ambiguity + more : more;
}

Attempt best_guess(const Problem& problem, Reading reading, Method method,
                   const IdentifyOptions& options) {
  std::vector<Attempt> all;
  std::exception_ptr failure;
  std::vector<Guess> guesses{problem.guess};
  for (size_t i = 0; i < guesses.size(); ++i) {
    try {
      Setup setup(problem, reading, problem.assumed, guesses[i]);
      if (i == 0 && !setup.learns())
        std::ranges::copy(setup.other_guesses(), std::back_inserter(guesses));
      all.emplace_back(std::move(setup), method, options);
    } catch (const Failure&) {
      if (!failure) failure = std::current_exception();
      // With a wrong offset, a velocity may show no impact at all.
      if (guesses.size() == 1) guesses.push_back({.restitution = 0.7});
    }
  }
  if (all.empty()) std::rethrow_exception(failure);
  if (all.size() == 1) return std::move(all[0]);
  auto best = std::ranges::min_element(all, {}, merit);
  if (merit(all[0]) < merit(*best) + 1) best = all.begin();
  for (const Attempt& other : all) {
    if (&other != &*best) allow_for(other, *best);
  }
  return std::move(*best);
}

// A displacement that starts away from 0 may start in flight, however little that shows.
bool may_start_in_flight(const Attempt& plain) {
  for (size_t r = 0; const Track& track : plain.setup.tracks) {
    const Motion& motion = plain.fit.estimate.motions[r++];
    if (track.impact && !track.onset_free && track.traces.size() == 1 &&
        track.traces[0].channel == Channel::displacement && track.traces[0].offset_free &&
        std::abs(motion.offsets[0]) > motion.noises[0])
      return true;
  }
  return false;
}

Attempt best_reading(const Problem& problem, Method method, const IdentifyOptions& options) {
  const auto attempt = [&](Reading reading) {
    return best_guess(problem, reading, method, options);
  };
  if (!problem.hinted_lead_in && problem.system.unilateral()) return attempt(Reading::plain);
  return choose([&] { return attempt(Reading::plain); },
                [](const Attempt& plain) { return plain.setup.doubts > 0; },
                [&] { return attempt(Reading::generous); },
                [&](const Attempt& generous, Attempt& plain) {
                  if (earns_its_unknowns(generous, plain)) return true;
                  if (problem.diagnose && may_start_in_flight(plain))
                    allow_for(generous, plain, true);
                  return false;
                });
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
