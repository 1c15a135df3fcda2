#include "inverse/signal/sketch.hpp"

#include <numbers>

#include "inverse/setup.hpp"

namespace hailpinn {

// The four B-splines that are not zero at some time, or one of their derivatives.
struct Sketch::Stencil {
  int first;
  std::array<double, 4> values;
};

// Normal equations with three diagonals above the main one.
class Sketch::Normal {
 public:
  explicit Normal(size_t size) : band_(size), sums_(size) {}

  void add(const Stencil& row, double target, double weight) {
    for (int i = 0; i < 4; ++i) {
      const double scaled = weight * weight * row.values[i];
      sums_[row.first + i] += scaled * target;
      for (int j = i; j < 4; ++j) band_[row.first + i][j - i] += scaled * row.values[j];
    }
  }

  std::vector<double> solve() {
    const int size = static_cast<int>(sums_.size());
    for (int i = 0; i < size; ++i) {
      for (int j = 1; j < std::min(4, size - i); ++j) {
        const double factor = band_[i][j] / band_[i][0];
        sums_[i + j] -= factor * sums_[i];
        for (int k = j; k < 4; ++k) band_[i + j][k - j] -= factor * band_[i][k];
      }
    }
    for (int i = size - 1; i >= 0; --i) {
      for (int j = 1; j < std::min(4, size - i); ++j) sums_[i] -= band_[i][j] * sums_[i + j];
      sums_[i] /= band_[i][0];
    }
    return std::move(sums_);
  }

 private:
  std::vector<std::array<double, 4>> band_;
  std::vector<double> sums_;
};

inline Sketch::Stencil Sketch::stencil(double t, int derivative) const {
  const double place = (t - begin_) * rate_;
  const int first = std::clamp(static_cast<int>(place), 0, intervals() - 1);
  const double x = place - first, y = 1 - x;
  const auto outer = [&](double z) {
    return derivative == 0 ? z * z * z * (1.0 / 6) : derivative == 1 ? z * z / 2 : z;
  };
  const auto inner = [&](double z) {
    return derivative == 0   ? 2.0 / 3 + z * z * (z / 2 - 1)
           : derivative == 1 ? z * (1.5 * z - 2)
                             : 3 * z - 2;
  };
  const double rising = derivative == 0 ? 1 : derivative == 1 ? rate_ : rate_ * rate_;
  const double falling = derivative == 1 ? -rising : rising;
  return {first, {falling * outer(y), rising * inner(x), falling * inner(y), rising * outer(x)}};
}

double Sketch::apply(const Stencil& stencil) const {
  double sum = 0;
  for (int i = 0; i < 4; ++i) sum += stencil.values[i] * weights_[stencil.first + i];
  return sum;
}

Sketch::Sketch(const Track& track, double end, double spacing, double push)
    : begin_(track.start.t), weights_(3 + std::max(1L, std::lround((end - begin_) / spacing))) {
  spacing_ = (end - begin_) / intervals();
  rate_ = 1 / spacing_;
  const double omega = std::numbers::pi / track.half_cycle;
  const std::array<double, 3> as_length{1, 1 / omega, 1 / (omega * omega)};
  const int first = index_at(track.time, begin_),
            last = index_at(track.time, end + 1e-9 * spacing_);

  // Calls use(stencil, target, weight), in units of length, for a few samples of each interval.
  // Each is the mean of a run of samples, which is short enough for the curve to be straight.
  const int run = 1 + static_cast<int>(spacing_ / track.step / 8);
  const auto each_row = [&](const Trace& trace, auto use) {
    const int derivative = std::min(static_cast<int>(trace.channel), 2);
    for (int from = first; from < last; from += run) {
      double t = 0, value = 0, count = 0;
      for (int i = from; i < std::min(from + run, last); ++i) {
        if (std::isnan(trace.values[i]) || track.time[i] > track.time[from] + spacing_) continue;
        t += track.time[i];
        value += trace.values[i] - trace.offset;
        ++count;
      }
      if (count == 0) continue;
      t /= count;
      value /= count;
      if (trace.channel == Channel::force) value = push * track.load_at(t) - value / track.mass;
      if (derivative == 2) value += track.gravity;
      use(stencil(t, derivative), value, as_length[derivative] * std::sqrt(count));
    }
  };

  Normal normal(weights_.size());
  const Trace& lead = track.traces[0];
  for (const Trace& trace : track.traces) {
    // An offset that is only guessed would pull a second channel away from the first.
    if (&trace != &lead && trace.offset_free) continue;
    each_row(trace, [&](const Stencil& row, double target, double weight) {
      normal.add(row, target, weight);
    });
  }
  // A faint pull toward harmonic motion bridges gaps, and stops the drift of an integrated signal.
  const double per_interval = std::sqrt(spacing_ / track.step);
  const double pull = track.impact || track.settles           ? 1e-4
                      : lead.channel == Channel::displacement ? 2e-3
                                                              : 0.03;
  for (int half = 0; half <= 2 * intervals(); ++half) {
    Stencil row = stencil(knot(half / 2.0), 0);
    const Stencil bend = stencil(knot(half / 2.0), 2);
    for (int i = 0; i < 4; ++i) row.values[i] += as_length[2] * bend.values[i];
    normal.add(row, 0, pull * per_interval);
  }
  const double firm = 30 * per_interval;
  if (!track.u0_free && (lead.channel != Channel::displacement || !lead.offset_free)) {
    normal.add(stencil(begin_, 0), track.start.u, firm);
  }
  if (!track.v0_free) normal.add(stencil(begin_, 1), track.start.v, firm * as_length[1]);
  for (int derivative = 0; track.settles && derivative < 2; ++derivative)
    normal.add(stencil(end, derivative), 0, firm * as_length[derivative]);
  weights_ = normal.solve();

  double left = 0, whole = 0;
  each_row(lead, [&](const Stencil& row, double target, double weight) {
    left += std::pow(weight * (apply(row) - target), 2);
    whole += std::pow(weight * target, 2);
  });
  misfit_ = std::sqrt(left / whole);
}

Kinematics Sketch::at(double t) const {
  return {apply(stencil(t, 0)), apply(stencil(t, 1)), apply(stencil(t, 2))};
}

void Sketch::shift(double by) {
  for (double& weight : weights_) weight += by;
}

}  // namespace hailpinn
