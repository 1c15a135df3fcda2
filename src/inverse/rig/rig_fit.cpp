#include "inverse/rig/rig_fit.hpp"

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "estimation/autoregression.hpp"
#include "inverse/rig/ringing.hpp"
#include "inverse/starts/typed_starts.hpp"

namespace hailpinn {
namespace {

// A false optimum leaves a residual that is correlated in time, even where it is small.
bool leaves_white_noise(const Setup& setup, const Fit& fit) {
  constexpr int kLags = 4;
  OutputError problem(by_shooting(setup, fit.estimate));
  const Eigen::VectorXd rows = problem.rows();
  double sum = 0, variance = 0;
  for (size_t r = 0; r < setup.tracks.size(); ++r) {
    for (size_t c = 0; c < setup.tracks[r].traces.size(); ++c) {
      // That much is the integrator's.
      if (fit.estimate.motions[r].noises[c] < 1e-6 * setup.tracks[r].traces[c].size) continue;
      const std::vector<double> shares = autocorrelation(problem.series(rows, r, c), kLags);
      for (int lag = 1; lag <= kLags; ++lag) sum += problem.used(r, c) * shares[lag];
      variance += kLags * problem.used(r, c);
    }
  }
  return fit.converged && sum <= 3 * std::sqrt(variance);
}

// Records that state the same gain share its error, unless they clearly show otherwise.
void try_own_gains(const Setup& setup, Fit& fit, const FitBudget& budget) {
  int more = 0;
  Estimate apart = fit.estimate;
  std::vector<bool> met(setup.rig.size());
  for (size_t r = 0; const Track& track : setup.tracks) {
    for (const SensorLayout& sensor : track.rig.sensors) {
      if (sensor.gain < 0) continue;
      more += met[sensor.gain];
      met[sensor.gain] = true;
      for (Knot& knot : apart.motions[r].knots)
        knot.more[sensor.own_gain - 2] = apart.rig[sensor.gain] - 1;
    }
    ++r;
  }
  if (more == 0) return;
  apart.own_gains = true;
  Fit other = polish(setup, apart, nullptr, budget);
  // The priors of their own gains cost about 1 each, as much as chance gains.
  if (other.deviance < fit.deviance - 3 - std::sqrt(2.0 * more)) fit = std::move(other);
}

bool rings(const Setup& setup) {
  return std::ranges::any_of(setup.tracks, [](const Track& each) { return each.rig.modes > 0; });
}

Fit fit_from(const Setup& setup, std::vector<double> start, Values rig, History& history,
             const FitBudget& budget) {
  Estimate estimate = setup.first_guess();
  estimate.coefficients = std::move(start);
  estimate.rig.assign(rig.begin(), rig.end());
  // An analogue filter has delayed all that the record shows.
  for (size_t r = 0; const Track& track : setup.tracks) {
    const Filter& filter = track.record->filter;
    for (const Section& section : track.rig.sections) {
      if (track.onset_free && !filter.phaseless)
        estimate.motions[r].knots[0].t -=
            0.5 * section.delay() / (2 * std::numbers::pi * filter.cutoff);
    }
    ++r;
  }
  // Until its modes are found, the fit cannot be close, and need not be exact.
  const bool rough = rig.empty() && rings(setup);
  Fit fit =
      refine(setup, std::move(estimate), &history, rough ? FitBudget{2, 15, 1e-3, false} : budget);
  if (!rough) return fit;
  add_modes(setup, fit);
  return polish(setup, fit.estimate, &history, budget);
}

}  // namespace

Fit fit_on_rig(const Setup& setup, uint64_t seed, History& history, const FitBudget& budget,
               Values rig) {
  std::optional<Setup> shortened;
  if (std::ranges::any_of(setup.tracks, [](const Track& each) { return !each.bounces.empty(); })) {
    for (Track& track : shortened.emplace(setup).tracks) track.span_bounces(false);
  }
  const Setup& first = shortened ? *shortened : setup;

  std::optional<Fit> best;
  std::exception_ptr failure;
  bool white = false, confirmed = false;
  TypedStarts starts(first, seed);
  // A poor start can creep on for long, so only the best of them gets the whole budget.
  const FitBudget each{std::min(budget.rounds, 3), std::min(budget.steps, 25),
                       budget.function_tolerance, budget.restarts};
  for (int tries = 0; !white && !confirmed && (budget.restarts || tries < 2); ++tries) {
    check_interrupt();
    auto start = starts.next();
    if (!start) break;
    History path;
    try {
      Fit fit =
          fit_from(first, std::move(*start), best ? Values(best->estimate.rig) : rig, path, each);
      confirmed = best && tries > 1 && fit.converged && std::abs(fit.deviance - best->deviance) < 1;
      if (best && !(fit.deviance < best->deviance)) continue;
      white = leaves_white_noise(first, best.emplace(std::move(fit)));
      history = std::move(path);
    } catch (const Failure&) {
      failure = std::current_exception();
    }
  }
  if (!best) std::rethrow_exception(failure);
  // Strong ringing can hide the start of a pulse, or turn it over. The modes are then sought
  // afresh, with first contact held earlier than it looks.
  for (const double lead : {0.1, 0.22, 0.0}) {
    if (white || !budget.restarts || !rings(first)) break;
    Setup held = first;
    for (Track& track : held.tracks) {
      if (track.onset_free)
        std::tie(track.start.t, track.onset_doubt) =
            std::pair(track.start.t - lead * track.half_cycle, 0.1 * track.step);
    }
    try {
      History path;
      Fit fit = fit_from(held, *TypedStarts(first, seed).next(), {}, path, each);
      fit = polish(first, fit.estimate, &path, each);
      if (!(fit.deviance < best->deviance)) continue;
      white = leaves_white_noise(first, best.emplace(std::move(fit)));
      history = std::move(path);
    } catch (const Failure&) {
      continue;  // the law runs away from there
    }
  }
  if (!white && budget.restarts) exchange_modes(first, *best);
  const std::vector<double> unsorted = best->estimate.rig;
  sort_modes(setup, best->estimate);
  if (shortened || !best->converged || best->estimate.rig != unsorted ||
      (!white && !unsorted.empty()))
    best = polish(setup, best->estimate, &history, budget);
  try_own_gains(setup, *best, budget);
  return std::move(*best);
}

}  // namespace hailpinn
