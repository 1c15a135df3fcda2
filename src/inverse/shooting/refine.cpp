#include "inverse/shooting/refine.hpp"

#include "base/error.hpp"
#include "estimation/covariance.hpp"

namespace hailpinn {
namespace {

// The error growth beyond which a stretch is better split.
constexpr double kMostGrowth = 300;

void keep_every(size_t stride, std::vector<Knot>& knots) {
  size_t kept = 0;
  for (size_t k = 0; k < knots.size(); k += stride) knots[kept++] = knots[k];
  knots.resize(kept);
}

bool split(const Setup& setup, const Estimate& estimate) {
  for (size_t r = 0; const Motion& motion : estimate.motions) {
    if (setup.tracks[r++].bounces.empty() && motion.knots.size() > 1) return true;
  }
  return false;
}

// A rough fit in which the motion may jump at the knots.
void fit_loosely(const Setup& setup, Estimate& estimate, double tightness, History* history) {
  OutputError problem(by_shooting(setup, estimate, tightness));
  problem.descend({.max_steps = 25,
                   .damping = 1e-8,
                   .damping_decrease = 10,
                   .geodesic = false,
                   .function_tolerance = 1e-2},
                  History::Stage::output_error, history);
  estimate = estimate_of(with_residual_noise(problem));
}

// The longest stretches, in knots, over which the law as it stands still follows the records.
size_t longest_stride(const Setup& setup, const Estimate& estimate) {
  constexpr size_t kShortest = 4;
  size_t stride = 1;
  for (const Motion& motion : estimate.motions) stride = std::max(stride, motion.knots.size());
  for (; stride > kShortest; stride = (stride + 7) / 8) {
    Estimate sparse = estimate;
    for (size_t r = 0; Motion& motion : sparse.motions) {
      if (!setup.tracks[r++].keeps_knots()) keep_every(stride, motion.knots);
    }
    OutputError problem(by_shooting(setup, sparse, 0));
    // The rows are near 1 now. A misfit well under the signal is still in the basin of the optimum.
    const double rms = problem.rows().norm() / std::sqrt(problem.layout().rows());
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
    for (size_t stride = longest; stride > 1 && all.size() > 1 && !setup.tracks[r].keeps_knots();
         stride /= 2) {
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
  const Covariance covariance(by_shooting(setup, best.estimate), true);
  if (covariance.inflation(j) < 2) return best;  // only white noise is left
  const Eigen::VectorXd direction =
      covariance.of_parameters().col(j) / std::sqrt(covariance.of_parameters()(j, j));
  for (const double distance : {-2, 2, -4, 4}) {
    History path;
    try {
      Calibration at = covariance.optimum();
      at.move(distance * direction);
      const FitSummary found = fit(at, &path);
      if (!found.converged || !(found.deviance < best.deviance - 1)) continue;
      best = {found, estimate_of(at)};
      if (history)
        history->steps.insert(history->steps.end(), path.steps.begin(), path.steps.end());
    } catch (const Failure&) {
      continue;  // that side runs away
    }
  }
  return best;
}

}  // namespace

Fit polish(const Setup& setup, Estimate start, History* history, const FitBudget& budget) {
  // Only the states of a typed law can turn stiff.
  const bool hasty = !budget.restarts && setup.system.formula;
  for (Motion& motion : start.motions) motion.hasty = hasty;
  Calibration at = by_shooting(setup, start);
  Fit found{fit(at, history, budget), estimate_of(at)};
  for (Motion& motion : found.estimate.motions) motion.hasty = false;
  return found;
}

Fit refine(const Setup& setup, Estimate start, History* history, const FitBudget& budget) {
  for (Motion& motion : start.motions) motion.slack = 300;
  while (split(setup, start)) {
    fit_loosely(setup, start, 1, history);
    if (drop_knots(setup, start)) continue;
    fit_loosely(setup, start, 30, history);
    break;
  }
  for (Motion& motion : start.motions) motion.slack = 1;
  Fit fit = polish(setup, start, history, budget);
  if (budget.restarts) fit = hop_friction(setup, std::move(fit), history);
  return fit;
}

}  // namespace hailpinn
