#include "operators/random_loads.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "physics/spline.hpp"

namespace hailpinn {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using std::numbers::pi;

constexpr Index kDefaultTicks = 384 - kFourierMargin - 1;
constexpr double kTypicalShare = 0.63;  // of the reach: the amplitude that is linearised at
constexpr double kLeastRatio = 0.02;    // of the linear oscillator's damping

// The law along one cycle of a harmonic motion, and the linear one that is nearest to it there.
struct Cycle {
  static constexpr int kPhases = 32;
  using Column = Eigen::Array<double, kPhases, 1>;

  Cycle(const Law& law, double amplitude, double frequency) {
    const double at_rest = law.at({}).value;
    for (int i = 0; i < kPhases; ++i) {
      u[i] = amplitude * std::cos(2 * pi * i / kPhases);
      v[i] = amplitude * frequency * std::sin(2 * pi * i / kPhases);
      const Slopes slopes = law.at({u[i], v[i]});
      force[i] = slopes.value - at_rest;
      tangent[i] = slopes.by_u;
    }
    nearest = {(force * u).sum() / u.square().sum(), (force * v).sum() / v.square().sum(),
               law.coefficients[kLoadTerm], -at_rest};
  }

  // At the frequency that the amplitude gives.
  static Cycle free(const Law& law, double amplitude) {
    const double stiffness = Cycle(law, amplitude, 1).nearest.stiffness;
    return {law, amplitude, stiffness > 0 ? std::sqrt(stiffness) : 1};
  }

  Column u, v, force, tangent;
  LinearOscillator nearest;
};

// The amplitude at which the law becomes plainly nonlinear, short of where it gives way. A light
// damping makes more of a small change of stiffness. A law with no such scale gets 1 m.
double own_reach(Law law) {
  law.forget(kSignTerm);  // dry friction only matters less as the motion grows
  const auto plainly_nonlinear = [&](double reach) {
    const Cycle large = Cycle::free(law, reach);
    const LinearOscillator small = Cycle::free(law, reach / 64).nearest;
    if (!(small.stiffness > 0)) return true;
    const double off =
        (large.force - small.stiffness * large.u - small.damping * large.v).matrix().norm();
    const double share = off / (small.stiffness * large.u.matrix().norm());
    const double least = std::min(large.tangent.minCoeff(), 2 * small.stiffness);
    return share > std::clamp(5 * small.ratio(), 0.05, 0.7) || least < 0.65 * small.stiffness;
  };
  bool linear_before = false;
  for (int i = 0; i < 850; ++i) {
    const double reach = 1e-12 * std::pow(1.05, i);
    const bool nonlinear = plainly_nonlinear(reach);
    if (nonlinear && linear_before) return reach;
    linear_before = !nonlinear;
  }
  return 1;
}

// A smooth bump over [start, start + length].
void add_bump(ArrayXd& load, double step, double start, double length, double height) {
  const auto end = std::min(load.size(), static_cast<Index>((start + length) / step) + 1);
  for (auto i = static_cast<Index>(std::ceil(start / step)); i < end; ++i)
    load[i] += height * std::pow(std::sin(pi * (i * step - start) / length), 2);
}

}  // namespace

double extent(const ArrayXd& u, double samples_per_period) {
  const double memory = 2 * samples_per_period;
  double square = 0, most = 0;
  for (const double value : u) most = std::max(most, square += (value * value - square) / memory);
  return std::max(u.abs().maxCoeff(), std::sqrt(2 * most));
}

RandomLoads::RandomLoads(const Law& law, LoadOptions options) : options_(std::move(options)) {
  scale_to(law, options_.reach ? *options_.reach : std::min(own_reach(law), options_.farthest));
  // The reach of a given load depends on the stiffness at that reach.
  for (int pass = 0; options_.peak && pass < 12; ++pass) {
    Random random(0, Purpose::data);
    double reach = 0;
    for (int i = 0; i < 50; ++i) reach = std::max(reach, linear_extent(draw(random)));
    scale_to(law, pass < 11 ? std::sqrt(reach * frame_.reach) : reach);
  }
  if (frame_.step > 2 * tick_) {
    throw Failure(
        formatted("loads.rate must be at least {:.3g} to resolve this law", 1.005 / (2 * tick_)));
  }
  if (count_ > kMostLoadSamples || count_ * frame_.step < 2 * kSamplesPerPeriod * tick_) {
    throw Failure(formatted("loads.duration must be from {:.3g} s, two periods, to {} samples",
                            2.01 * kSamplesPerPeriod * tick_, kMostLoadSamples));
  }
}

void RandomLoads::scale_to(const Law& law, double reach) {
  LinearOscillator& oscillator = frame_.oscillator;
  oscillator = Cycle::free(law, kTypicalShare * reach).nearest;
  const Cycle widest = Cycle::free(law, reach);
  if (!(oscillator.stiffness > 0 && widest.nearest.stiffness > 0 && widest.force.allFinite())) {
    throw Failure(formatted(
        "the law does not pull back towards u = 0 over a reach of {:.3g} m, so it is no oscillator "
        "there: check its signs, or lower loads.reach or loads.peak",
        reach));
  }
  oscillator.damping = std::max(oscillator.damping, 2 * kLeastRatio * oscillator.frequency());
  frame_.reach = reach;
  const double stiffest = std::max(widest.nearest.stiffness, oscillator.stiffness);
  tick_ = 2 * pi / std::sqrt(stiffest) / kSamplesPerPeriod;
  frame_.step = options_.rate ? 1 / *options_.rate : tick_;
  const double steps = options_.duration.value_or(kDefaultTicks * tick_) / frame_.step;
  count_ = 1 + std::lround(std::clamp<double>(steps, 1, kMostLoadSamples));
}

// Times are in periods of the oscillator, and in shares of the duration.
ArrayXd RandomLoads::shape(Random& random, int multiple) const {
  const double step = frame_.step / multiple, period = frame_.oscillator.period();
  const double duration = frame_.step * static_cast<double>(count_ - 1);
  const auto choice = static_cast<size_t>(random.uniform(0, std::ssize(options_.kinds)));
  const LoadKind kind = options_.kinds[std::min(choice, options_.kinds.size() - 1)];
  ArrayXd load = ArrayXd::Zero((count_ - 1) * multiple + 1);
  if (kind == LoadKind::hits) {
    const double hits = random.uniform(0, std::max(1.0, 0.7 * duration / period));
    const double side = random.uniform() < 0.5 ? -1 : 1;
    for (int i = 0; i < hits; ++i) {
      const double start = random.uniform(0, i == 0 ? 0.5 : 0.9) * duration;
      const double length = std::max(random.uniform(0.25, 1) * period, 4 * frame_.step);
      add_bump(load, step, start, length, side * random.uniform(0.2, 1));
    }
    return load;
  }
  const double start = random.uniform(0, 0.3) * duration;
  add_bump(load, step, start, random.uniform(0.3, 1.5) * duration, 1);
  if (kind == LoadKind::harmonic) {
    const double frequency = 2 * pi / period * std::exp(random.uniform(-1, 0.7));
    const double phase = random.uniform(0, 2 * pi);
    return (3 * load).tanh() *
           ArrayXd::LinSpaced(load.size(), phase, phase + frequency * duration).sin();
  }
  // Turbulence about a mean wind: a spline through random values.
  const double spacing = random.uniform(0.2, 0.7) * period, mean = random.normal();
  std::vector<double> times, values;
  for (int i = 0; (i - 1) * spacing <= duration; ++i) {
    times.push_back(i * spacing);
    values.push_back(mean + random.normal());
  }
  const size_t last = times.size() - 2;
  const Spline wind(std::move(times), std::move(values));
  for (Index i = 0; i < load.size(); ++i)
    load[i] *= wind.on_piece(std::min(last, static_cast<size_t>(i * step / spacing)), i * step);
  return load;
}

double RandomLoads::linear_extent(const ArrayXd& load) const {
  const DuhamelIntegral duhamel(frame_.oscillator, frame_.step);
  return extent(duhamel(frame_.oscillator.gain * load).col(0),
                frame_.oscillator.period() / frame_.step);
}

ArrayXd RandomLoads::draw(Random& random, int multiple) const {
  // Large ones, which are the hard ones, are the more common.
  const double share = std::sqrt(random.uniform(0.01, 1));
  const ArrayXd load = shape(random, multiple);
  const ArrayXd coarse = load(Eigen::seqN(0, count_, multiple));
  return load * share *
         (options_.peak ? *options_.peak / coarse.abs().maxCoeff()
                        : frame_.reach / linear_extent(coarse));
}

}  // namespace hailpinn
