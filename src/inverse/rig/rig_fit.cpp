#include "inverse/rig/rig_fit.hpp"

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "estimation/misfit.hpp"
#include "inverse/rig/rig_model.hpp"
#include "inverse/rig/ringing.hpp"
#include "inverse/starts/typed_starts.hpp"

namespace hailpinn {
namespace {

// A false optimum leaves a residual that is correlated in time, even where it is small.
bool leaves_white_noise(const Setup& setup, const Fit& fit) {
  return fit.converged && !Misfit(by_shooting(setup, fit.estimate)).clear;
}

// By which an analogue filter has delayed all that the record shows.
double delay_of(const Track& track, Values rig) {
  const Filter& filter = track.record->filter;
  const double cutoff = track.rig.cutoff < 0 || rig.empty() ? filter.cutoff : rig[track.rig.cutoff];
  double delay = 0;
  for (const Section& section : track.rig.sections)
    delay += section.delay() / (2 * std::numbers::pi * cutoff);
  return track.onset_free && !filter.phaseless ? delay : 0;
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
  if (more == 0 || fit.estimate.own_gains || setup.findings.calibration != 0) return;
  apart.own_gains = true;
  Fit other = polish(setup, apart, nullptr, budget);
  // The priors of their own gains cost about 1 each, as much as chance gains.
  if (other.deviance < fit.deviance - 3 - std::sqrt(2.0 * more)) fit = std::move(other);
}

bool rings(const Setup& setup) {
  return std::ranges::any_of(setup.tracks, [](const Track& each) { return each.rig.modes > 0; });
}

Fit fit_from(const Setup& setup, std::vector<double> start, Values rig, bool own_gains,
             History& history, const FitBudget& budget) {
  Estimate estimate = setup.first_guess();
  estimate.coefficients = std::move(start);
  estimate.rig.assign(rig.begin(), rig.end());
  estimate.own_gains = own_gains || setup.findings.gains > 0;
  for (size_t r = 0; const Track& track : setup.tracks)
    estimate.motions[r++].knots[0].t -= 0.5 * delay_of(track, rig);
  // Until its modes are found, the fit cannot be close, and need not be exact.
  const bool rough = std::ranges::any_of(setup.tracks, [&](const Track& each) {
    return each.rig.modes > (rig.empty() ? 0 : each.rig.modes_found(rig));
  });
  Fit fit =
      refine(setup, std::move(estimate), &history, rough ? FitBudget{2, 15, 1e-3, false} : budget);
  if (!rough) return fit;
  add_modes(setup, fit);
  return polish(setup, fit.estimate, &history, budget);
}

// Fits from one start after another, until one leaves only noise.
class StartSearch {
 public:
  struct {
    std::optional<Fit> best;
    bool white = false;
    History path;
  } found;

  // A poor start can creep on for long, so only the best of them gets the whole budget.
  StartSearch(const Setup& setup, uint64_t seed, const FitBudget& budget)
      : setup_(setup),
        seed_(seed),
        starts_(setup, seed),
        each_{std::min(budget.rounds, 3), std::min(budget.steps, 25), budget.function_tolerance,
              budget.restarts} {}

  void try_starts(Values rig) {
    bool confirmed = false;
    for (int tries = 0; !found.white && !confirmed && (each_.restarts || tries < 2); ++tries) {
      auto start = starts_.next();
      if (!start) break;
      const double before = found.best ? found.best->deviance : kInfinity;
      const auto fit =
          attempt(setup_, std::move(*start), found.best ? Values(found.best->estimate.rig) : rig);
      if (tries == 0 && found.best && !found.white && each_.restarts) part_gains();
      confirmed = tries > 1 && fit.converged && std::abs(fit.deviance - before) < 1;
    }
    if (!found.best) std::rethrow_exception(failure_);
  }

  // Strong ringing can hide the start of a pulse, or turn it over. The modes are then sought
  // afresh, with first contact held earlier than it looks.
  void try_earlier_contacts() {
    for (const double lead : {0.1, 0.22, 0.0}) {
      if (found.white || !rings(setup_)) break;
      Setup held = setup_;
      held.unknown = starts_.fenced();
      for (Track& track : held.tracks) {
        if (track.onset_free)
          std::tie(track.start.t, track.onset_doubt) =
              std::pair(track.start.t - lead * track.half_cycle, 0.1 * track.step);
      }
      attempt(held, *TypedStarts(held, seed_).next(), {});
    }
  }

  // Of two fits that are as good, as e and -e are in e^2, the one with the start's signs is meant.
  void try_within_fence() {
    const auto coefficients = [&]() -> Values { return found.best->estimate.coefficients; };
    if (!(found.white ? starts_.flipped(coefficients()) : starts_.strayed(coefficients()))) return;
    Setup held = setup_;
    held.unknown = starts_.fenced();
    for (std::vector<double>& start : starts_.around(coefficients())) {
      attempt(held, std::move(start), found.best->estimate.rig,
              starts_.flipped(coefficients()) ? 0.1 : 0);
      if (found.white && !starts_.flipped(coefficients())) break;
    }
  }

 private:
  // Or else no start would leave only noise, and the best would be that which hides them best.
  void part_gains() {
    try_own_gains(setup_, *found.best, each_);
    if (found.best->estimate.own_gains) found.white = leaves_white_noise(setup_, *found.best);
  }

  // On `held`, and then with nothing held. It may be worse than the best so far by `leeway`.
  FitSummary attempt(const Setup& held, std::vector<double> start, Values rig, double leeway = 0) {
    check_interrupt();
    try {
      History path;
      const bool own_gains = found.best && found.best->estimate.own_gains;
      Fit fit = fit_from(held, std::move(start), rig, own_gains, path, each_);
      if (&held != &setup_) fit = polish(setup_, fit.estimate, &path, each_);
      if (!found.best || fit.deviance < found.best->deviance + leeway)
        found = {fit, leaves_white_noise(setup_, fit), std::move(path)};
      return fit;
    } catch (const Failure&) {
      failure_ = std::current_exception();  // the law runs away from there
      return {};
    }
  }

  const Setup& setup_;
  uint64_t seed_;
  TypedStarts starts_;
  FitBudget each_;
  std::exception_ptr failure_;
};

}  // namespace

Fit fit_nearby(const Setup& from, const Estimate& estimate, const Setup& setup, History& history,
               const FitBudget& budget, Values rig) {
  Estimate start = estimate;
  start.own_gains = setup.findings.gains > 0 || (estimate.own_gains && from.findings.gains == 0);
  start.rig = rig.empty() ? rig_as_in(setup, from, estimate) : std::vector(rig.begin(), rig.end());
  for (size_t r = 0; Motion& motion : start.motions) {
    const Track &before = from.tracks[r], &track = setup.tracks[r];
    if (track.keeps_knots() && !before.keeps_knots()) motion = setup.first_guess().motions[r];
    Knot& first = motion.knots[0];
    if (!track.v0_fitted()) first.v = track.start.v;
    // The law has made up for about half of a new filter's delay.
    first.t -= (before.rig.sections.empty() ? 0.5 : 1) *
               (delay_of(track, start.rig) - delay_of(before, estimate.rig));
    for (Knot& knot : motion.knots) knot.more.clear();
    ++r;
  }
  Fit fit{{}, setup.bare ? start : with_rig_states(setup, start)};
  add_modes(setup, fit);
  sort_modes(setup, fit.estimate);
  return refine(setup, std::move(fit.estimate), &history, budget);
}

Fit fit_on_rig(const Setup& setup, uint64_t seed, History& history, const FitBudget& budget,
               Values rig) {
  std::optional<Setup> shortened;
  if (std::ranges::any_of(setup.tracks, [](const Track& each) { return !each.bounces.empty(); })) {
    for (Track& track : shortened.emplace(setup).tracks) track.span_bounces(false);
  }
  const Setup& first = shortened ? *shortened : setup;

  StartSearch search(first, seed, budget);
  search.try_starts(rig);
  if (budget.restarts) {
    search.try_earlier_contacts();
    search.try_within_fence();
  }
  auto& [best, white, path] = search.found;
  history = std::move(path);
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
