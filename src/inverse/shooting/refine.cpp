#include "inverse/shooting/refine.hpp"

#include "base/error.hpp"
#include "estimation/covariance.hpp"

namespace hailpinn {
namespace {

// The error growth beyond which a stretch is better split.
constexpr double kMostGrowth = 300;
// Nothing is known better than the integrator follows it, and the normal equations lose the other
// traces of a record beside one that is too much cleaner.
constexpr double kLeastNoise = 1e-10, kLeastNoiseRatio = 1e-4;

struct Noise {
  double change = 1;  // the largest factor between a level and the one before
  double deviance = 0;
};

// Sets each trace's noise level to that of its residual.
Noise estimate_noise(const Setup& setup, Shooting& shooting, Estimate& estimate) {
  const Eigen::VectorXd rows = shooting.rows();
  if (!rows.allFinite()) {
    throw Failure(
        "the law that the records first suggest runs away: check the terms, their "
        "bounds and system.contact");
  }
  Noise noise;
  for (size_t r = 0; r < setup.tracks.size(); ++r) {
    const auto& traces = setup.tracks[r].traces;
    auto& levels = estimate.motions[r].noises;
    std::array<double, 4> shares{};
    for (size_t c = 0; c < traces.size(); ++c) {
      const double samples = static_cast<double>(traces[c].values.size()),
                   used = shooting.used(r, c);
      const double spare = std::max(used - shooting.freedom(r), used / 2);
      shares[c] = rms_about(shooting.series(rows, r, c), 0) * std::sqrt(samples / spare) *
                  levels[c] / traces[c].size;
    }
    const double least = std::max(kLeastNoise, kLeastNoiseRatio * std::ranges::max(shares));
    for (size_t c = 0; c < traces.size(); ++c) {
      const double level = std::max(shares[c], least) * traces[c].size;
      noise.change = std::max({noise.change, level / levels[c], levels[c] / level});
      noise.deviance += 2 * count_present(traces[c].values) * std::log(level);
      levels[c] = level;
    }
  }
  return noise;
}

void keep_every(size_t stride, std::vector<Knot>& knots) {
  size_t kept = 0;
  for (size_t k = 0; k < knots.size(); k += stride) knots[kept++] = knots[k];
  knots.resize(kept);
}

bool split(const Estimate& estimate) {
  return std::ranges::any_of(estimate.motions,
                             [](const Motion& motion) { return motion.knots.size() > 1; });
}

// A rough fit in which the motion may jump at the knots.
void fit_loosely(const Setup& setup, Estimate& estimate, double tightness, History* history) {
  Shooting shooting(setup, estimate, tightness);
  shooting.descend({.max_steps = 25,
                    .damping = 1e-8,
                    .damping_decrease = 10,
                    .geodesic = false,
                    .function_tolerance = 1e-2},
                   History::Stage::shooting, history);
  estimate = shooting.estimate();
  estimate_noise(setup, shooting, estimate);
}

// The longest stretches, in knots, over which the law as it stands still follows the records.
size_t longest_stride(const Setup& setup, const Estimate& estimate) {
  constexpr size_t kShortest = 4;
  size_t stride = 1;
  for (const Motion& motion : estimate.motions) stride = std::max(stride, motion.knots.size());
  for (; stride > kShortest; stride = (stride + 7) / 8) {
    Estimate sparse = estimate;
    for (Motion& motion : sparse.motions) keep_every(stride, motion.knots);
    Shooting shooting(setup, sparse, 0);
    // The rows are near 1 now. A misfit well under the signal is still in the basin of the optimum.
    const double rms = shooting.rows().norm() / std::sqrt(shooting.layout().rows());
    double share = 0;
    for (size_t r = 0; r < setup.tracks.size(); ++r)
      share = std::max(share, noise_share(setup.tracks[r], estimate.motions[r]));
    if (rms < std::max(1.2, 0.2 / share)) return stride;
  }
  return kShortest;
}

// False if every record would then be unstable between its knots.
bool drop_knots(const Setup& setup, Estimate& estimate) {
  const size_t longest = longest_stride(setup, estimate);
  bool dropped = false;
  for (size_t r = 0; r < estimate.motions.size(); ++r) {
    auto& knots = estimate.motions[r].knots;
    const std::vector<Knot> all = knots;
    for (size_t stride = longest; stride > 1 && all.size() > 1; stride /= 2) {
      keep_every(stride, knots);
      if (error_growth(setup, estimate, r) < kMostGrowth) break;
      knots = all;
    }
    dropped |= knots.size() < all.size();
  }
  return dropped;
}

// Dry friction gives the cost many hollows, one for each pattern of sticking and slipping. So the
// fit is tried again from either side, along the valley in which friction trades against the rest.
Fit hop_friction(const Setup& setup, Fit best, History* history) {
  const int j = static_cast<int>(std::ranges::find(setup.unknown, kSignTerm, &Unknown::term) -
                                 setup.unknown.begin());
  if (j == setup.terms()) return best;
  const Covariance covariance(setup, best.estimate, true);
  if (covariance.inflation(j) < 2) return best;  // only white noise is left
  const Eigen::VectorXd direction =
      covariance.of_terms().col(j) / std::sqrt(covariance.of_terms()(j, j));
  const Estimate centre = best.estimate;
  for (const double distance : {-2, 2, -4, 4}) {
    History path;
    try {
      Fit fit = polish(setup, moved(setup, centre, distance * direction), &path);
      if (!fit.converged || !(fit.deviance < best.deviance - 1)) continue;
      best = std::move(fit);
      if (history)
        history->steps.insert(history->steps.end(), path.steps.begin(), path.steps.end());
    } catch (const Failure&) {
      continue;  // that side runs away
    }
  }
  return best;
}

// Has the damping of a descent fall on the hidden weights of a network alone. Those of a faint unit
// ask for vast steps, and damping all unknowns alike to stop that would bring the rest to a halt.
void steady_hidden_weights(const Setup& setup, Shooting& shooting) {
  BlockNormal normal(shooting.layout());
  Eigen::VectorXd rows(shooting.layout().rows());
  shooting.evaluate(shooting.unknowns, rows, normal.jacobians());
  normal.form_grams();
  shooting.scale() = 1e-10 * normal.diagonal();
  for (int j = 0; j < setup.terms(); ++j) {
    const Unknown& each = setup.unknown[j];
    if (each.weight % 3 > 0)
      shooting.scale()[shooting.term_index(j)] += std::pow(0.05 * (each.upper - each.lower), -2);
  }
}

}  // namespace

Estimate moved(const Setup& setup, Estimate estimate, const Eigen::VectorXd& by) {
  for (int j = 0; j < setup.terms(); ++j) {
    double& coefficient = estimate.coefficients[j];
    coefficient = std::clamp(coefficient + by[j], setup.unknown[j].lower, setup.unknown[j].upper);
  }
  return estimate;
}

Outcome settle(Shooting& shooting, History* history, const Effort& effort) {
  // The cost is chi-squared, and about the number of rows: a gain of 0.01 is a tenth of a standard
  // deviation, and the step that promised it is still taken.
  const double share = std::max(0.01 / shooting.layout().rows(), effort.share);
  const bool steadied = shooting.damping_scale().size() > 0;
  return shooting.descend({.max_steps = effort.steps,
                           .damping = steadied ? 1 : 1e-9,
                           .damping_decrease = 10,
                           .geodesic = steadied,
                           .absolute_function_tolerance = 0.01,
                           .function_tolerance = share},
                          History::Stage::shooting, history);
}

Fit polish(const Setup& setup, Estimate start, History* history, const Effort& effort) {
  Fit fit{std::move(start)};
  for (int round = 0; round < effort.rounds && !fit.converged; ++round) {
    Shooting shooting(setup, fit.estimate);
    if (setup.learns()) steady_hidden_weights(setup, shooting);
    const Outcome outcome = settle(shooting, history, effort);
    fit.estimate = shooting.estimate();
    const Noise noise = estimate_noise(setup, shooting, fit.estimate);
    fit.deviance = noise.deviance;
    // A network's weights may creep on along a valley in which the force stays as it is.
    const bool creeping = setup.learns() && noise.change < 1.002;
    // Weights that are 15 % off cost about 1 % in precision.
    fit.converged = noise.change < 1.15 && (outcome.ending != Ending::out_of_steps || creeping);
  }
  return fit;
}

Fit refine(const Setup& setup, Estimate start, History* history, const Effort& effort) {
  for (Motion& motion : start.motions) motion.slack = 300;
  while (split(start)) {
    fit_loosely(setup, start, 1, history);
    if (drop_knots(setup, start)) continue;
    fit_loosely(setup, start, 30, history);
    break;
  }
  for (Motion& motion : start.motions) motion.slack = 1;
  Fit fit = polish(setup, std::move(start), history, effort);
  if (effort.hops) fit = hop_friction(setup, std::move(fit), history);
  return fit;
}

}  // namespace hailpinn
