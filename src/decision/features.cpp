#include "decision/features.hpp"

#include <bit>
#include <numeric>

#include "base/error.hpp"
#include "estimation/autoregression.hpp"
#include "inverse/setup.hpp"

namespace hailpinn {
namespace {

using Eigen::ArrayXd;

constexpr int kBands = 5;
using Bands = std::array<double, kBands>;

// The sketch of a record at even times.
struct Course {
  double step;
  ArrayXd u, v, a;

  Course(const Track& track, double duration, int count)
      : step(duration / (count - 1)), u(count), v(count), a(count) {
    for (int i = 0; i < count; ++i) {
      const Kinematics state = track.sketch.at(track.start.t + i * step);
      std::tie(u[i], v[i], a[i]) = std::tie(state.u, state.v, state.a);
    }
  }

  // The first time after `from` at which the values fall through zero, or else the end.
  [[nodiscard]] double falls(const ArrayXd& values, double from = 0) const {
    for (auto i = static_cast<Eigen::Index>(from / step) + 1; i < values.size(); ++i) {
      if (values[i - 1] > 0 && values[i] <= 0)
        return step * (static_cast<double>(i) + values[i] / (values[i - 1] - values[i]));
    }
    return step * static_cast<double>(values.size() - 1);
  }

  [[nodiscard]] double time_above(const ArrayXd& values) const {
    const auto before = values.head(values.size() - 1), after = values.tail(values.size() - 1);
    return step * ((before.max(0) + after.max(0)) / (before.abs() + after.abs() + 1e-300)).sum();
  }
};

double rms(const ArrayXd& values) { return std::sqrt(values.square().mean()); }

// The first trace as means over `count` equal cells, less their mean.
std::vector<double> cell_means(const Track& track, double duration, size_t count) {
  std::vector<double> times, values;
  for (size_t i = 0; i < track.time.size(); ++i) {
    if (std::isnan(track.traces[0].values[i])) continue;
    times.push_back(track.time[i]);
    values.push_back(track.traces[0].values[i]);
  }
  const double first = times.front(), last = times.back();
  const Spline line(std::move(times), std::move(values), Spline::Kind::linear);
  const double width = duration / static_cast<double>(count);
  const int within = static_cast<int>(std::clamp(std::ceil(width / track.step), 2.0, 1e4));
  std::vector<double> means(count);
  for (size_t i = 0; i < count; ++i) {
    for (int k = 0; k < within; ++k) {
      const double t = track.start.t + width * (static_cast<double>(i) + (k + 0.5) / within);
      means[i] += line(std::clamp(t, first, last)) / within;
    }
  }
  const double mean = mean_of(means);
  for (double& value : means) value -= mean;
  return means;
}

Bands as_shares(Bands energies) {
  const double total = std::reduce(energies.begin(), energies.end());
  for (double& energy : energies) energy /= total;
  return energies;
}

// Bands of equal width in the logarithm of the frequency.
Bands fourier_bands(Values signal) {
  const std::vector<double> density = spectrum(signal, 1).density;
  Bands energies{};
  for (size_t band = 0, line = 0; band < kBands; ++band) {
    const double end = std::pow(density.size(), static_cast<double>(band + 1) / kBands);
    for (; static_cast<double>(line) < end; ++line) energies[band] += density[line];
  }
  return as_shares(energies);
}

// Haar's details, with the levels shared out evenly.
Bands wavelet_bands(std::vector<double> signal) {
  const int levels = std::countr_zero(signal.size());
  Bands energies{};
  for (int level = levels; level-- > 0;) {
    for (size_t i = 0; i < size_t{1} << level; ++i) {
      energies[level * kBands / levels] += std::pow(signal[2 * i] - signal[2 * i + 1], 2) / 2;
      signal[i] = (signal[2 * i] + signal[2 * i + 1]) * std::sqrt(0.5);
    }
  }
  return as_shares(energies);
}

// The striker leaves where u is back at zero or, if it is damped, earlier with the force. Near
// u = 0 the force is too slight to show when.
double contact_time(const Course& whole, double rise, double peak) {
  const double out = whole.falls(whole.u, rise), unloaded = whole.falls(-whole.a, rise);
  return unloaded < whole.falls(whole.u - 0.2 * peak, rise) ? unloaded : out;
}

Features measure(const Track& track, bool leaves, double mass) {
  const Sketch& sketch = track.sketch;
  const double span = sketch.knot(sketch.intervals()) - track.start.t;
  const Course whole(track, span, std::max(128, 4 * sketch.intervals()));
  const double rise = whole.falls(whole.v);
  // The loading alone sets the window of an impact, since its end is the less certain.
  const double window = leaves ? std::min(1.8 * rise, span) : span;
  const Course course = leaves ? Course(track, window, 128) : whole;
  const Eigen::Index count = course.u.size(), half = count / 2;

  const double speed = leaves ? track.start.v : course.v.abs().maxCoeff();
  const double peak = course.u.abs().maxCoeff();
  // The force of a contact peaks before it turns. The ends of a spline would add only their noise.
  const double deceleration =
      (leaves ? course.a.segment(count / 6, half) : course.a.head(count)).abs().maxCoeff();
  const double contact = leaves ? contact_time(whole, rise, peak) : track.half_cycle;
  const double restitution =
      leaves ? std::max(-sketch.at(track.start.t + contact).v / speed, 1e-3)
             : std::pow(rms(course.v.tail(half)) / rms(course.v.head(half)), 2 * contact / span);
  const double width = leaves
                           ? whole.falls(whole.u - peak / 2, rise) - whole.falls(peak / 2 - whole.u)
                           : whole.time_above(whole.u.abs() - peak / 2);
  const double loading = whole.falls(0.7 * peak - whole.u) - whole.falls(0.1 * peak - whole.u);
  Features features{speed,
                    peak,
                    leaves ? 0.6 * peak / loading : speed,
                    mass * deceleration,
                    contact,
                    rise,
                    width,
                    restitution,
                    peak / (speed * rise),
                    deceleration * peak / (speed * speed),
                    rise / contact,
                    rms(course.v),
                    rms(course.a),
                    rms(course.a.tail(count - 1) - course.a.head(count - 1)) / course.step,
                    (course.a / rms(course.a)).square().square().mean(),
                    white_noise(track.traces[0].values) / track.traces[0].size};
  const std::vector<double> signal = cell_means(
      track, window, leaves ? 256 : std::bit_ceil(std::max<size_t>(track.time.size(), 256)));
  std::ranges::copy(fourier_bands(signal), features.end() - 2 * std::ptrdiff_t{kBands});
  std::ranges::copy(wavelet_bands(signal), features.end() - kBands);
  return features;
}

}  // namespace

Features measure_features(const System& system, const Record& record, bool hinted_lead_in) {
  Problem problem;
  problem.system.contact = system.contact;
  problem.system.mass = system.mass;
  problem.unknown = {{find_term("u")}};  // with a spring, an offset of the displacement is free
  problem.records = {record};
  // A pulse of force rises gently out of its lead-in, so its foot must be looked for.
  const bool pulse = hinted_lead_in && record.signals.back().channel > Channel::velocity;
  try {
    const Setup setup(problem, pulse ? Reading::generous : Reading::plain);
    return measure(setup.tracks[0], system.unilateral() && setup.tracks[0].impact, setup.mass());
  } catch (const Failure&) {
    Features none;
    none.fill(kNotKnown);
    return none;
  }
}

}  // namespace hailpinn
