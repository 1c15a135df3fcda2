#include "inverse/starts/record_network.hpp"

#include <numbers>

#include "inverse/starts/two_phase.hpp"
#include "learn/initial_weights.hpp"
#include "learn/nodes.hpp"

namespace hailpinn {
namespace {

using std::numbers::pi;

constexpr Precision kPrecision = Precision::float32;
constexpr int kStrongPoints = 500, kWeakPoints = 96, kSines = 20;

// Without its offset; NaN where the record has none.
double reading(const Track& track, Channel channel, int sample) {
  const auto trace = std::ranges::find(track.traces, channel, &Trace::channel);
  return trace == track.traces.end() ? NAN : trace->values[sample] - trace->offset;
}

}  // namespace

// The network gives u / length as a function of tau, which runs from 0 to 1 over the motion.
RecordNetwork::RecordNetwork(const Track& track, const NetworkShape& shape, bool weak,
                             Device* device)
    : track_(track),
      shape_(shape),
      weak_(weak),
      span_(track.end - track.start.t),
      turns_(std::max(1.0, span_ * track.speed / track.length)),
      fused_(shape, kPrecision),
      device_(device) {
  const int first = index_at(track.time, track.start.t);
  const int end = index_at(track.time, track.end + 1e-9 * span_);
  for (int i = first; i < end; i += 1 + (end - first - 1) / TwoPhaseOptions::kMostSamples)
    samples_.push_back(i);
  const double each = 1 / std::sqrt(static_cast<double>(samples_.size()));
  for (const int i : samples_) {
    observe(track.time[i], reading(track, Channel::displacement, i),
            reading(track, Channel::velocity, i), each);
  }
  observe(track.start.t, track.u0_free ? NAN : track.start.u, track.v0_free ? NAN : track.start.v,
          1);
  for (const Trace& trace : track.traces) {
    if (trace.channel > Channel::velocity) continue;
    const double unit = trace.channel == Channel::velocity ? turns_ / span_ : 1;
    noise_loss_ += std::pow(trace.noise / (unit * track.length), 2);
  }
  collocate();
}

int RecordNetwork::Patches::add(double tau) {
  if (points.empty() || points.back().count == kPatchPoints) {
    points.emplace_back();
    rows.emplace_back();
  }
  points.back().tau[points.back().count] = tau;
  return points.back().count++;
}

void RecordNetwork::observe(double t, double u, double v, double weight) {
  const int lane = data_.add((t - track_.start.t) / span_);
  Patch& patch = data_.rows.back();
  for (int order = 0; order < 2; ++order) {
    const double value = (order == 0 ? u : v * span_) / track_.length;
    if (std::isnan(value)) continue;
    patch.weights[order][lane] = order == 0 ? weight : weight / turns_;
    patch.targets[order][lane] = value;
  }
}

void RecordNetwork::collocate() {
  const int sines = weak_ ? std::max(kSines, static_cast<int>(2 * span_ / track_.half_cycle)) : 0;
  const Nodes nodes =
      weak_ ? chebyshev_nodes(kWeakPoints * sines / kSines) : uniform_nodes(kStrongPoints);
  const Eigen::ArrayXd waves = pi * Eigen::ArrayXd::LinSpaced(sines, 1, sines);
  for (int i = 0; i < nodes.points.size(); ++i) {
    const double tau = nodes.points[i], share = nodes.shares[i];
    const int lane = physics_.add(tau);
    Patch& patch = physics_.rows.back();
    if (lane == 0) patch.slopes = patch.sines.setZero(sines, kPatchPoints);
    patch.load[lane] = track_.load_at(track_.start.t + span_ * tau);
    patch.weights[0][lane] = std::sqrt(share) / (turns_ * turns_);
    patch.sines.col(lane) = share / (turns_ * turns_) * (waves * tau).sin();
    patch.slopes.col(lane) = share / (turns_ * turns_) * waves * (waves * tau).cos();
  }
  moments_.resize(sines, std::ssize(physics_.rows));
}

Eigen::VectorXd RecordNetwork::initial_weights(Random& random) const {
  Eigen::VectorXd weights(size());
  weights << glorot_hidden(shape_, random), glorot_readout(shape_, random);
  // Glorot's first layer is too smooth for Adam to find many cycles in. So its steps are spread
  // over the window, closer and steeper where the motion is sharp.
  constexpr int kCells = 400;
  Eigen::VectorXd sharpness(kCells);
  for (int i = 0; i < kCells; ++i) {
    const auto [u, v, a] = track_.sketch.at(track_.start.t + span_ * (i + 0.5) / kCells);
    sharpness[i] = std::pow(std::hypot(a, pi * v / track_.half_cycle), 0.4);
  }
  sharpness = (sharpness / sharpness.mean()).array() + 0.01;
  const Eigen::VectorXd centres = nodes_by_density(shape_.width, sharpness, 0.5).points;
  const double steepness = std::max(1.0, span_ / track_.half_cycle);
  for (int unit = 0; unit < shape_.width; ++unit) {
    weights[unit] =
        steepness * sharpness[static_cast<int>(kCells * centres[unit])] * random.uniform(0.8, 1.2);
    weights[shape_.width + unit] = weights[unit] * (1 - 2 * centres[unit]);
  }
  return weights;
}

Sweep RecordNetwork::sweep(const double* weights, const Patches& patches, Sweep::Rule rule) const {
  return {shape_,         kPrecision, patches.points, weights, weights + shape_.hidden_size(),
          std::move(rule)};
}

double RecordNetwork::add_gradient(const Sweep& sweep, double* gradient) {
  return passes().add_gradient(sweep, gradient, gradient + shape_.hidden_size());
}

double RecordNetwork::data_loss(const double* weights, double weight, double* gradient) {
  const auto rule = [&](int index, int, const Jets* x, Jets* seeds) {
    const Patch& patch = data_.rows[index];
    const Lanes u_miss = patch.weights[0] * (x->value - patch.targets[0]);
    const Lanes slope_miss = patch.weights[1] * (x->first - patch.targets[1]);
    *seeds = {2 * weight * patch.weights[0] * u_miss, 2 * weight * patch.weights[1] * slope_miss};
    return (u_miss.square() + slope_miss.square()).sum();
  };
  return add_gradient(sweep(weights, data_, rule), gradient);
}

// The scaled law as `value`, and its derivatives by the network's value and slope.
Jets RecordNetwork::force(const Law& law, const Patch& patch, const Jets& x) const {
  const Lanes u = track_.length * x.value, v = track_.length / span_ * x.first, z = Lanes::Zero();
  Lanes value, by_u, by_v, by_z;
  law.at(kPatchPoints, {u.data(), v.data(), z.data(), patch.load.data()},
         {value.data(), by_u.data(), by_v.data(), by_z.data()});
  return {span_ * span_ / track_.length * value, span_ * span_ * by_u, span_ * by_v};
}

double RecordNetwork::physics_loss(const double* weights, const Law& law, double weight,
                                   double* gradient) {
  const auto strong = [&](int index, int, const Jets* x, Jets* seeds) {
    const Patch& patch = physics_.rows[index];
    const auto [value, by_value, by_slope] = force(law, patch, *x);
    const Lanes rows = patch.weights[0] * (x->second + value);
    const Lanes on_row = 2 * weight * patch.weights[0] * rows;
    *seeds = {on_row * by_value, on_row * by_slope, on_row};
    return rows.square().sum();
  };
  if (!weak_) return add_gradient(sweep(weights, physics_, strong), gradient);

  // The weak form is the integral of (force x sine - slope x sine's slope) for each sine.
  passes().read(sweep(weights, physics_, [&](int index, int, const Jets* x, Jets*) {
    const Patch& patch = physics_.rows[index];
    moments_.col(index).noalias() = patch.sines * force(law, patch, *x).value.matrix();
    moments_.col(index).noalias() -= patch.slopes * x->first.matrix();
    return 0.0;
  }));
  const Eigen::VectorXd moments = moments_.rowwise().sum();
  const auto weak = [&](int index, int, const Jets* x, Jets* seeds) {
    const Patch& patch = physics_.rows[index];
    const auto [value, by_value, by_slope] = force(law, patch, *x);
    const Lanes on_force = 2 * weight * (patch.sines.transpose() * moments).array();
    const Lanes on_slope = 2 * weight * (patch.slopes.transpose() * moments).array();
    *seeds = {on_force * by_value, on_force * by_slope - on_slope};
    return 0.0;
  };
  add_gradient(sweep(weights, physics_, weak), gradient);
  return moments.squaredNorm();
}

std::vector<RecordNetwork::Point> RecordNetwork::points(const double* weights) {
  std::vector<Jets> jets(data_.rows.size());
  passes().read(sweep(weights, data_, [&](int index, int, const Jets* x, Jets*) {
    jets[index] = *x;
    return 0.0;
  }));
  std::vector<Point> all;
  for (size_t i = 0; i < samples_.size(); ++i) {
    const Jets& x = jets[i / kPatchPoints];
    const auto lane = static_cast<int>(i % kPatchPoints);
    const auto measured = [&](Channel channel, double own) {
      const double value = reading(track_, channel, samples_[i]);
      return std::isnan(value) ? own : value;
    };
    const double length = track_.length;
    all.push_back({track_.time[samples_[i]], length * x.value[lane],
                   measured(Channel::velocity, length * x.first[lane] / span_),
                   measured(Channel::acceleration, length * x.second[lane] / (span_ * span_))});
  }
  return all;
}

}  // namespace hailpinn
