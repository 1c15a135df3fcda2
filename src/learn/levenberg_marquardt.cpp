#include "learn/levenberg_marquardt.hpp"

#include <algorithm>
#include <cmath>

#include "base/checkpoint.hpp"
#include "kernels/fused_normal.hpp"

namespace hailpinn {
namespace {

using Eigen::VectorXd;

// Refusals in a row, over which the damping grows by 2^55, before the search counts as stuck.
constexpr int kMostRefusals = 10;

struct Damping {
  double value, damping_decrease;
  int refusals = 0;

  void adapt(bool accepted) {
    if (accepted) {
      value = std::max(value / damping_decrease, 1e-30);
      refusals = 0;
    } else {
      value *= std::ldexp(1.0, ++refusals);
      // The first refusal shows that the useful damping is near, so fall gently from here on.
      damping_decrease = std::min(damping_decrease, 3.0);
    }
  }
};

class Stepper {
 public:
  double cost = 0;        // now
  double trial_cost = 0;  // after the proposed step; infinite if there is none
  double model_cost = 0;  // what the linearised problem expects
  VectorXd trial;

  Stepper(LeastSquares& problem, NormalEquations& normal)
      : trial(VectorXd::Zero(problem.layout().unknowns())),
        problem_(problem),
        normal_(normal),
        rows_(VectorXd::Zero(problem.layout().rows())),
        probe_rows_(rows_),
        linear_rows_(rows_),
        move_(trial),
        bend_(trial) {}

  void linearise() {
    normal_.linearise(problem_.unknowns, rows_);
    cost = rows_.squaredNorm();
  }

  void propose(double damping, bool geodesic) {
    trial_cost = std::numeric_limits<double>::infinity();
    model_cost = 0;
    if (!normal_.factorise(damping)) return;
    normal_.solve(rows_, move_);
    move_ = -move_;
    normal_.multiply(move_, linear_rows_);
    model_cost = (rows_ + linear_rows_).squaredNorm();
    if (geodesic) {
      // The second derivative of the rows along the move, by a finite difference, bends the move to
      // follow the curved valleys of a network's loss (Transtrum and Sethna's acceleration).
      constexpr double kProbe = 0.1;
      go(kProbe);
      problem_.evaluate(trial, probe_rows_, {});
      probe_rows_ = ((probe_rows_ - rows_) / kProbe - linear_rows_) / kProbe;
      normal_.solve(probe_rows_, bend_);
      move_ -= bend_;
    }
    go(1);
    auto bounded = trial.tail(problem_.lower().size());
    bounded = bounded.cwiseMax(problem_.lower()).cwiseMin(problem_.upper());
    problem_.evaluate(trial, probe_rows_, {});
    trial_cost = probe_rows_.squaredNorm();
  }

  [[nodiscard]] bool converged(const MarquardtOptions& options) const {
    const double gain = cost - model_cost, surprise = trial_cost - model_cost;
    // A short step that gains what it promised has met no curvature: the next one would gain about
    // surprise^2 / gain.
    const bool landed = trial_cost < cost && gain < options.max_extrapolated_gain &&
                        surprise * surprise < 0.01 * options.absolute_function_tolerance * gain;
    return landed || gain < options.absolute_function_tolerance + options.function_tolerance * cost;
  }

 private:
  void go(double share) {
    constexpr double kFurthest = 8;  // in the logarithm
    const VectorXd& x = problem_.unknowns;
    trial = x + share * move_;
    for (const int i : problem_.logarithmic())
      trial[i] = x[i] * std::exp(std::clamp(share * move_[i] / x[i], -kFurthest, kFurthest));
  }

  LeastSquares& problem_;
  NormalEquations& normal_;
  VectorXd rows_, probe_rows_, linear_rows_, move_, bend_;
};

}  // namespace

Outcome levenberg_marquardt(LeastSquares& problem, const MarquardtOptions& options,
                            const Monitor& monitor, NormalEquations* normal) {
  std::optional<FusedNormal> fused;
  Stepper stepper(problem, normal ? *normal : fused.emplace(problem));
  Damping damping{options.damping, options.damping_decrease};
  Outcome outcome;
  const Tie tie(options.checkpoint, "marquardt", damping, outcome);
  for (bool moved = true; outcome.steps < options.max_steps;) {
    Checkpoint::safe_point(options.checkpoint);
    if (moved) stepper.linearise();
    stepper.propose(damping.value, options.geodesic);
    moved = stepper.trial_cost < stepper.cost;
    if (moved) problem.unknowns = stepper.trial;
    outcome.cost = moved ? stepper.trial_cost : stepper.cost;
    // A heavily damped step gains little anywhere, so only a light one shows convergence.
    const bool converged = damping.value <= options.damping && stepper.converged(options);
    damping.adapt(moved);

    ++outcome.steps;
    const Verdict verdict = monitor ? monitor({outcome.steps, outcome.cost}) : Verdict::go_on;
    if (verdict == Verdict::stop) return {Ending::told, outcome.steps, outcome.cost};
    if (verdict != Verdict::go_on) {
      moved = true;
      damping = {verdict == Verdict::restarted ? options.damping : damping.value,
                 options.damping_decrease};
    } else if (converged || damping.refusals >= kMostRefusals) {
      return {converged ? Ending::converged : Ending::stuck, outcome.steps, outcome.cost};
    }
  }
  return outcome;
}

}  // namespace hailpinn
