#include "forward/surrogate.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/roots.hpp"
#include "learn/trial.hpp"

namespace hailpinn {
namespace {

// Where a force only tends to 0, the model's own error may keep it just above.
bool has_faded(const Path& path, double t) {
  double peak = 0;
  for (const double knot : path.knots)
    peak = std::max(peak, knot < t ? path.sample(knot).force : 0);
  const Sample last = path.sample(t);
  return last.v < 0 && last.force < 1e-5 * peak;
}

}  // namespace

Surrogate::Surrogate(const Model& model)
    : model_(model), network_(Network::create(model.shape)), outputs_(model.outputs()) {}

Surrogate::Curve Surrogate::curve(double v0) const {
  const Frame& frame = model_.frame;
  const double speed = frame.learned(v0), x = frame.coordinate(speed);
  const Band band = model_.band(x);
  return {v0,
          speed == v0 ? 1.0 : -1.0,
          x,
          frame.time_scale(speed),
          frame.length_scale(speed),
          model_.speed_nodes.weights((x - band.low) / (band.high - band.low)),
          band.first_window,
          band.end_window};
}

std::span<const Window> Surrogate::windows(const Curve& curve) const {
  return std::span(model_.windows).first(curve.end_window).subspan(curve.first_window);
}

void Surrogate::evaluate(const Curve& curve, size_t index, const Lanes& t, int count,
                         MotionLanes& motion) {
  const Window& window = model_.windows[index];
  if (index != window_) network_->load(window.hidden.data());
  if (index != window_ || curve.v0 != v0_) {
    head_.noalias() = window.heads * curve.weights;
    head_ *= curve.sign * curve.length_scale;
    head_[1] /= curve.time_scale;
    if (index == curve.first_window) head_.head<2>() << model_.family.u0, curve.v0;
    if (!model_.built_in_start) head_.head<2>().setZero();
    window_ = index;
    v0_ = curve.v0;
  }
  const double span = curve.time_scale * (window.end - window.begin), rate = 1 / span;
  const Lanes since = t - curve.time_scale * window.begin, tau = since * rate;
  network_->forward(tau, Lanes::Constant(2 * curve.coordinate - 1), count);
  const double* readout = head_.data() + Window::starts(outputs_);
  network_->read(readout, jets_);
  const Jets u = product(start_factor(tau, model_.built_in_start ? 2 : 0), jets_);
  motion.u = head_[0] + head_[1] * since + u.value;
  motion.v = head_[1] + u.first * rate;
  motion.a = u.second * (rate * rate);
  motion.z.resize(outputs_ - 1);
  motion.z_rate.resize(outputs_ - 1);
  for (int k = 0; k + 1 < outputs_; ++k) {
    network_->read(readout += model_.shape.readout_size(), jets_);
    const Jets z = product(start_factor(tau, 1), jets_);
    motion.z[k] = head_[2 + k] + z.value;
    motion.z_rate[k] = z.first * rate;
  }
}

const MotionLanes& Surrogate::motion(const Curve& curve, double t) {
  const auto own = windows(curve);
  const auto window =
      std::ranges::lower_bound(own.begin(), own.end() - 1, t / curve.time_scale, {}, &Window::end);
  evaluate(curve, curve.first_window + (window - own.begin()), Lanes::Constant(t), 1, single_);
  return single_;
}

std::vector<Surrogate::Turn> Surrogate::deepest_turns(const Curve& curve, size_t first_window) {
  constexpr int kProbes = 9;
  std::vector<Turn> turns;
  if (!remembers(model_.system)) return turns;
  MotionLanes probes;
  Probe before{0, 0};
  for (size_t w = first_window; w < curve.end_window; ++w) {
    const Window& window = model_.windows[w];
    const Lanes t = curve.time_scale * (window.begin + (window.end - window.begin) / (kProbes - 1) *
                                                           Lanes::LinSpaced(0, kPatchPoints - 1));
    evaluate(curve, w, t, kProbes, probes);
    for (int i = 0; i < kProbes; ++i) {
      const Probe rising = std::exchange(before, {t[i], probes.v[i]});
      if (!(rising.value > 0 && before.value <= 0)) continue;
      const auto speed = [&](double at) { return state(curve, at).v; };
      const double when = i == 0 ? t[0] : find_root(speed, rising, before, 1e-12);
      const double u = state(curve, when).u;
      if (u > (turns.empty() ? model_.family.u0 : turns.back().u)) turns.push_back({when, u});
    }
  }
  return turns;
}

std::function<Sample(double)> Surrogate::typed_samples(const Curve& curve) {
  return [this, curve, turns = deepest_turns(curve, curve.first_window),
          equation = FullEquation(model_.system, curve.v0, model_.leaving())](double t) mutable {
    const auto next = std::ranges::lower_bound(turns, t, {}, &Turn::t);
    FullEquation::Point point{t, next == turns.begin() ? model_.family.u0 : next[-1].u};
    motion(curve, t).read(0, point.y);
    equation.complete(point);
    return point.sample();
  };
}

Response Surrogate::respond(double v0, std::optional<double> duration) {
  constexpr int kKnotsPerPiece = 8;
  Curve shot = curve(v0);
  Path path;
  const int knots = kKnotsPerPiece * model_.pieces;
  for (const Window& window : windows(shot)) {
    for (int i = 0; i < knots; ++i) {
      path.knots.push_back(shot.time_scale * std::lerp(window.begin, window.end, 1.0 * i / knots));
    }
  }
  const double reach = shot.time_scale * windows(shot).back().end;
  path.knots.push_back(reach);
  // A rough model may part a little later than the contact that it was trained on.
  if (model_.system.unilateral() && !duration) path.knots.push_back(1.05 * reach);
  if (model_.system.formula) path.sample = typed_samples(shot);
  path.at = [this, shot = std::move(shot)](double t) { return state(shot, t); };
  path.flies = model_.flies;
  if (model_.system.formula && model_.system.unilateral()) {
    path.separation = find_separation(model_.system, path);
    if (!path.separation && !path.flies && !(duration && *duration <= reach) &&
        has_faded(path, reach))
      path.separation = reach;
  }
  Response response(model_.system, std::move(path), duration);
  if ((model_.flies || !response.contact_time()) && !(response.end() <= reach * (1 + 1e-12))) {
    throw Failure(
        formatted("the model reaches t = {:.6g} s at this speed: train with "
                  "conditions.duration = {:.6g}",
                  reach, response.end()));
  }
  return response;
}

}  // namespace hailpinn
