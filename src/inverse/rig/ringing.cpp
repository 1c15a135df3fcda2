#include "inverse/rig/ringing.hpp"

#include <complex>
#include <map>
#include <numbers>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "estimation/covariance.hpp"

namespace hailpinn {
namespace {

using Mode = std::array<double, kModeParts>;
using Series = std::vector<double>;

constexpr FitBudget kRough{.rounds = 2, .steps = 25, .function_tolerance = 1e-3, .restarts = false};

// The layout of one record for each set of modes.
std::vector<const RigLayout*> ringing_rigs(const Setup& setup) {
  std::vector<const RigLayout*> rigs;
  for (const Track& track : setup.tracks) {
    if (track.rig.modes > 0 &&
        std::ranges::count(rigs, track.rig.first_mode, &RigLayout::first_mode) == 0)
      rigs.push_back(&track.rig);
  }
  return rigs;
}

std::vector<Mode> modes_in(const Estimate& estimate, const RigLayout& rig) {
  std::vector<Mode> modes(rig.modes_found(estimate.rig));
  for (size_t m = 0; m < modes.size(); ++m)
    std::copy_n(&estimate.rig[rig.first_mode + kModeParts * m], kModeParts, modes[m].begin());
  return modes;
}

// The states of the modes at the knots are then worked out afresh.
void set_modes(const Setup& setup, Estimate& estimate, const RigLayout& rig,
               std::vector<Mode> modes) {
  modes.resize(rig.modes);
  for (size_t m = 0; m < modes.size(); ++m)
    std::ranges::copy(modes[m], &estimate.rig[rig.first_mode + kModeParts * m]);
  for (size_t r = 0; Motion& motion : estimate.motions) {
    if (setup.tracks[r++].impact) continue;
    for (Knot& knot : motion.knots) knot.more.clear();
  }
}

// s^2 / (s^2 + 2 zeta omega s + omega^2) times a signal that is straight between its samples: the
// response to the changes of its slope.
void ring(Values time, Values x, double frequency, double damping, double* out) {
  const double omega = 2 * std::numbers::pi * frequency,
               swing = omega * std::sqrt(1 - damping * damping);
  std::complex<double> state, turn;
  double slope = 0, step = 0;
  for (size_t k = 1; k < time.size(); ++k) {
    const double h = time[k] - time[k - 1], next = (x[k] - x[k - 1]) / h;
    if (std::abs(h - step) > 1e-3 * h) {
      step = h;
      turn = std::exp(std::complex(-damping * omega, swing) * h);
    }
    state = (state + (next - std::exchange(slope, next))) * turn;
    out[k] = state.imag() / swing;
  }
}

// Scores a mode by how much it would lower chi-squared, with all else fitted again to first order.
class ModeScan {
 public:
  ModeScan(const Setup& setup, const Estimate& estimate, const RigLayout& rig)
      : problem_(by_shooting(setup, estimate)),
        normal_(problem_.layout()),
        rows_(problem_.layout().rows()) {
    problem_.evaluate(problem_.unknowns, rows_, normal_.jacobians());
    normal_.form_grams();
    if (!rows_.allFinite() || !normal_.factorise(1e-7 * normal_.diagonal()))
      throw Failure("the sensitivities of the fitted motion are not finite");
    normal_.multiply_transposed(rows_, gradient_ = problem_.unknowns);
    normal_.solve(gradient_);

    // Filters commute, so a mode's input is what the sensor would read with none.
    Estimate silent = estimate;
    for (int m = 0; m < rig.modes; ++m) silent.rig[rig.first_mode + kModeParts * m + kResidue] = 0;
    OutputError plain(by_shooting(setup, silent, 0));
    const Eigen::VectorXd misfit = plain.rows();
    for (size_t r = 0; r < setup.tracks.size(); ++r) {
      const Track& track = setup.tracks[r];
      if (track.rig.first_mode != rig.first_mode) continue;
      const size_t c = track.traces.size() - 1;
      Series signal = plain.series(misfit, r, c);
      for (int i = 0; double& x : signal) {
        x = plain.uses(r, c, i) ? x + track.traces[c].values[i] / estimate.motions[r].noises[c]
            : i > 0             ? signal[i - 1]
                                : 0;
        ++i;
      }
      inputs_.push_back({r, c, track.time, std::move(signal)});
      lowest = std::min(lowest, 0.15 / track.half_cycle);
      highest = std::max(highest, 0.49 / track.step);
    }
  }

  double lowest = kInfinity, highest = 0;  // frequencies

  // With its best residue.
  std::pair<double, Mode> score(double frequency, double damping) {
    Eigen::VectorXd column = Eigen::VectorXd::Zero(rows_.size()), overlap(gradient_.size());
    for (const auto& [r, c, time, signal] : inputs_) {
      Series response(signal.size());
      ring(time, signal, frequency, damping, response.data());
      problem_.set_series(column, r, c, response);
    }
    normal_.multiply_transposed(column, overlap);
    Eigen::VectorXd solved = overlap;
    normal_.solve(solved);
    const double size = 1.001 * column.squaredNorm() - overlap.dot(solved);
    const double pull = column.dot(rows_) - overlap.dot(gradient_);
    if (!(size > 0)) return {0, {frequency, damping, 0}};
    return {pull * pull / size, {frequency, damping, -pull / size}};
  }

 private:
  struct Input {
    size_t record, sensor;
    Values time;
    Series signal;  // over its noise
  };

  OutputError problem_;
  BlockNormal normal_;
  Eigen::VectorXd rows_, gradient_;
  std::vector<Input> inputs_;
};

// The best few, at frequencies apart from each other. Unless a mode is certain, they must promise
// more than chance would.
std::vector<Mode> promising_modes(ModeScan& scan, bool certain) {
  const size_t tried = certain ? 3 : 2;
  const double least = certain ? 0 : 25;
  std::multimap<double, Mode, std::greater<>> scored;
  for (const double damping : {0.015, 0.06, 0.25}) {
    const double ratio = 1 + damping;
    const int count = static_cast<int>(std::log(scan.highest / scan.lowest) / std::log(ratio));
    for (int i = 0; i <= std::max(count, 0); ++i)
      scored.insert(scan.score(scan.highest / std::pow(ratio, i), damping));
  }
  std::vector<Mode> best;
  for (const auto& [gain, mode] : scored) {
    if (best.size() == tried || gain < least || gain < 0.3 * scored.begin()->first) break;
    const auto near = [&](const Mode& other) {
      return std::abs(std::log(other[kFrequency] / mode[kFrequency])) < 0.15;
    };
    if (std::ranges::none_of(best, near)) best.push_back(mode);
  }
  return best;
}

Fit with_one_more(const Setup& setup, const Estimate& estimate, const RigLayout& rig) {
  std::optional<Fit> best;
  std::exception_ptr failure;
  ModeScan scan(setup, estimate, rig);
  for (const Mode& mode :
       promising_modes(scan, setup.findings.modes == 0 || setup.findings.tolerances)) {
    check_interrupt();
    Estimate start = estimate;
    std::vector<Mode> modes = modes_in(start, rig);
    // The rest of the fit has made up for it, and gives way only as it grows.
    modes.push_back(
        {mode[kFrequency], mode[kDampingRatio], 0.3 * std::clamp(mode[kResidue], -2.0, 2.0)});
    set_modes(setup, start, rig, modes);
    try {
      Fit fit = polish(setup, start, nullptr, kRough);
      if (!best || fit.deviance < best->deviance) best = std::move(fit);
    } catch (const Failure&) {
      failure = std::current_exception();
    }
  }
  if (!best && !failure) throw Failure("the records show no further mode");
  if (!best) std::rethrow_exception(failure);
  return std::move(*best);
}

}  // namespace

void add_modes(const Setup& setup, Fit& fit) {
  for (const RigLayout* rig : ringing_rigs(setup)) {
    while (rig->modes_found(fit.estimate.rig) < rig->modes)
      fit = with_one_more(setup, fit.estimate, *rig);
  }
}

void exchange_modes(const Setup& setup, Fit& fit) {
  constexpr double kClearGain = 4;
  for (const RigLayout* rig : ringing_rigs(setup)) {
    // The new one comes last, so the first is always the one that has stood longest.
    for (int tries = 0, idle = 0; idle < rig->modes && tries < 3 * rig->modes; ++tries, ++idle) {
      std::vector<Mode> modes = modes_in(fit.estimate, *rig);
      std::ranges::rotate(modes, modes.begin() + 1);
      set_modes(setup, fit.estimate, *rig, modes);
      Estimate without = fit.estimate;
      modes.pop_back();
      set_modes(setup, without, *rig, modes);
      try {
        Fit other = with_one_more(setup, polish(setup, without, nullptr, kRough).estimate, *rig);
        if (other.deviance < fit.deviance - kClearGain) idle = 0;
        if (other.deviance < fit.deviance) fit = std::move(other);
      } catch (const Failure&) {
        continue;  // the law runs away without that mode
      }
    }
  }
}

void sort_modes(const Setup& setup, Estimate& estimate) {
  for (const RigLayout* rig : ringing_rigs(setup)) {
    std::vector<Mode> modes = modes_in(estimate, *rig);
    std::ranges::sort(modes);
    set_modes(setup, estimate, *rig, modes);
  }
}

}  // namespace hailpinn
