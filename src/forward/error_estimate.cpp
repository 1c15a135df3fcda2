#include "forward/error_estimate.hpp"

#include <limits>

#include "base/error.hpp"
#include "forward/error_equation.hpp"

namespace hailpinn {
namespace {

using namespace gauss;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

constexpr int kPatchPanels = kPatchPoints / 3, kPanels = 2 * kPatchPanels;

// The error along a curve, and the integrals of its square and of the curve's own.
class ErrorNorms {
 public:
  explicit ErrorNorms(const System& system) : system_(system) {}

  // Where the model's state jumps, so does its error.
  void jump(const State& from, const State& to) {
    error_ = {error_.u + to.u - from.u, error_.v + to.v - from.v, error_.z + to.z - from.z};
  }

  // Over the panels of a patch, whose points are their stages in order.
  void integrate(const PanelValues& h, const Lanes& t, const MotionLanes& motion) {
    const Law& law = system_.law;
    const StageValues none = StageValues::Zero();
    ErrorEquation equation{none, none, none};
    if (law.has(kHysteresisTerm)) equation.hysteresis = {none, none, none, none};
    StageValues u = none, v = none;
    for (int n = 0; n < 3 * kPatchPanels; ++n) {
      const int at = n % 3 * kErrorPanels + n / 3;
      const State state{u(at) = motion.u[n], v(at) = motion.v[n], motion.z[n]};
      const Slopes force = law.at(state, system_.load(t[n]));
      equation.residual(at) = motion.a[n] + force.value;
      equation.by_u(at) = force.by_u;
      equation.by_v(at) = force.by_v;
      if (!equation.hysteresis) continue;
      const Slopes flow = law.hysteresis.rate(state);
      equation.hysteresis->force_by_z(at) = force.by_z;
      equation.hysteresis->residual(at) = motion.z_rate[n] - flow.value;
      equation.hysteresis->by_v(at) = flow.by_v;
      equation.hysteresis->by_z(at) = flow.by_z;
    }
    const ErrorEquation::Solution error = equation.integrate(h, error_);
    error_ = error.end;
    const StageValues weights = h.matrix() * kWeights.transpose();
    const auto sum = [&](const StageValues& x) { return (weights * x.square()).sum(); };
    squares_ += Eigen::Array4d{sum(error.u), sum(error.v), sum(u), sum(v)};
  }

  void fly(double h, const State& exit) {
    for (int i = 0; const State& state : {error_, exit}) {
      squares_[i++] +=
          h * (kWeights.array() * (state.u + h * state.v * kStages.array()).square()).sum();
      squares_[i++] += h * state.v * state.v;
    }
  }

  [[nodiscard]] ErrorEstimate result() const {
    const auto ratio = [](double error, double size) {
      if (error == 0) return 0.0;
      const double value = std::sqrt(error / size) + 1e-15;  // no better than rounding
      return std::isnan(value) ? kInfinity : value;
    };
    return {ratio(squares_[0], squares_[2]), ratio(squares_[1], squares_[3])};
  }

 private:
  const System& system_;
  State error_;
  Eigen::Array4d squares_ = Eigen::Array4d::Zero();  // of e, e', u and u'
};

ErrorEstimate along(Surrogate& surrogate, double v0, const Response& response) {
  static const Eigen::VectorXd edges = chebyshev_extrema(kPanels + 1).points;
  const Model& model = surrogate.model();
  const Surrogate::Curve curve = surrogate.curve(v0);
  const double last = std::min(response.end(), response.contact_time().value_or(kInfinity));
  ErrorNorms norms(model.system);
  State reached{model.family.u0, v0, 0};
  MotionLanes motion;
  Lanes t = Lanes::Zero();
  PanelValues lengths = PanelValues::Zero();
  for (size_t w = 0; w < model.windows.size(); ++w) {
    const double begin = curve.time_scale * model.windows[w].begin;
    if (begin >= last) break;
    const bool final = w + 1 == model.windows.size();
    const double end = final ? last : std::min(last, curve.time_scale * model.windows[w].end);
    t.head<2>() << begin, end;
    surrogate.evaluate(curve, w, t, 2, motion);
    norms.jump(reached, {motion.u[0], motion.v[0], motion.z[0]});
    reached = {motion.u[1], motion.v[1], motion.z[1]};

    const double piece = (end - begin) / model.pieces;
    for (int panel = 0; panel < kPanels * model.pieces; panel += kPatchPanels) {
      const int whole = panel / kPanels;
      const double* edge = edges.data() + panel % kPanels;
      for (int i = 0; i < kPatchPanels; ++i) {
        lengths[i] = piece * (edge[i + 1] - edge[i]);
        t.segment<3>(3 * i) =
            begin + piece * (whole + edge[i] + (edge[i + 1] - edge[i]) * kStages.array());
      }
      surrogate.evaluate(curve, w, t, 3 * kPatchPanels, motion);
      norms.integrate(lengths, t, motion);
    }
  }
  norms.fly(response.end() - last, reached);
  return norms.result();
}

}  // namespace

ErrorEstimate estimate_error(Surrogate& surrogate, double v0, std::optional<double> duration) {
  try {
    return along(surrogate, v0, surrogate.respond(v0, duration));
  } catch (const Failure&) {
    return {kInfinity, kInfinity};
  }
}

ErrorEstimate estimate_error(const Model& model, const Eigen::VectorXd& coordinates) {
  Surrogate surrogate(model);
  ErrorEstimate worst;
  for (const double x : coordinates) {
    const ErrorEstimate one =
        estimate_error(surrogate, model.frame.speed(x), model.family.duration);
    worst = {std::max(worst.displacement, one.displacement),
             std::max(worst.velocity, one.velocity)};
  }
  return worst;
}

ErrorEstimate estimate_error(const Model& model) {
  const int nodes = static_cast<int>(model.speed_nodes.points().size());
  if (model.frame.single()) return estimate_error(model, Eigen::VectorXd::Zero(1));
  return estimate_error(model, chebyshev_extrema(std::max(nodes, 8) + 1).points);
}

}  // namespace hailpinn
