#include "forward/error_estimate.hpp"

#include <Eigen/LU>
#include <limits>

#include "base/error.hpp"
#include "learn/gauss_panel.hpp"

namespace hailpinn {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;
using namespace gauss;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

constexpr int kPatchPanels = kPatchPoints / 3, kPanels = 2 * kPatchPanels;

class ErrorEquation {
 public:
  explicit ErrorEquation(const System& system) : system_(system) {}

  // Where the model's state jumps, so does its error.
  void jump(const State& from, const State& to) {
    error_ = {error_.u + to.u - from.u, error_.v + to.v - from.v, error_.z + to.z - from.z};
  }

  // One panel, whose stages are the three points of the motion from `first` on.
  void step(double h, const Lanes& t, const MotionLanes& motion, int first) {
    const Law& law = system_.law;
    const bool hysteretic = law.has(kHysteresisTerm);
    Vector3d residual, by_u, by_v, by_z, z_residual, flow_by_v, flow_by_z;
    for (int i = 0; i < 3; ++i) {
      const int at = first + i;
      const State state{motion.u[at], motion.v[at], motion.z[at]};
      const Slopes force = law.at(state, system_.load(t[at]));
      const Slopes flow = hysteretic ? law.hysteresis.rate(state) : Slopes{};
      residual[i] = motion.a[at] + force.value;
      z_residual[i] = motion.z_rate[at] - flow.value;
      std::tie(by_u[i], by_v[i], by_z[i]) = std::tie(force.by_u, force.by_v, force.by_z);
      std::tie(flow_by_v[i], flow_by_z[i]) = std::tie(flow.by_v, flow.by_z);
    }
    const Vector3d drift = error_.u + h * error_.v * kStages.array();
    Matrix3d matrix = Matrix3d::Identity() + h * h * by_u.asDiagonal() * kTwice +
                      h * by_v.asDiagonal() * kTableau;
    Vector3d right = residual - by_u.cwiseProduct(drift) - by_v * error_.v - by_z * error_.z;
    // The stage rates of z's error are linear in the stage accelerations.
    Vector3d z_rates = Vector3d::Zero();
    Matrix3d z_by_a = Matrix3d::Zero();
    if (hysteretic) {
      const Matrix3d inverse =
          (Matrix3d::Identity() - h * flow_by_z.asDiagonal() * kTableau).inverse();
      z_rates = inverse * (z_residual + flow_by_v * error_.v + flow_by_z * error_.z);
      z_by_a = h * inverse * flow_by_v.asDiagonal() * kTableau;
      matrix += h * by_z.asDiagonal() * kTableau * z_by_a;
      right -= h * by_z.cwiseProduct(kTableau * z_rates);
    }
    const Vector3d a = matrix.inverse() * right;
    const Vector3d v = error_.v + h * (kTableau * a).array();
    add(h, drift + h * h * kTwice * a, v, motion.u.segment<3>(first), motion.v.segment<3>(first));
    error_ = {error_.u + h * kWeights.dot(v), error_.v + h * kWeights.dot(a),
              error_.z + h * kWeights.dot(z_rates + z_by_a * a)};
  }

  void fly(double h, const State& exit) {
    add(h, error_.u + h * error_.v * kStages.array(), Vector3d::Constant(error_.v),
        exit.u + h * exit.v * kStages.array(), Vector3d::Constant(exit.v));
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
  void add(double h, const Vector3d& u_error, const Vector3d& v_error, const Vector3d& u,
           const Vector3d& v) {
    int i = 0;
    for (const Vector3d* values : {&u_error, &v_error, &u, &v}) {
      squares_[i++] += h * kWeights.dot(values->cwiseAbs2());
    }
  }

  const System& system_;
  State error_;
  std::array<double, 4> squares_{};
};

ErrorEstimate along(Surrogate& surrogate, double v0, const Response& response) {
  static const Eigen::VectorXd edges = chebyshev_extrema(kPanels + 1).points;
  const Model& model = surrogate.model();
  const Surrogate::Curve curve = surrogate.curve(v0);
  const double last = std::min(response.end(), response.contact_time().value_or(kInfinity));
  ErrorEquation equation(model.system);
  State reached{model.family.u0, v0, 0};
  MotionLanes motion;
  Lanes t = Lanes::Zero();
  for (size_t w = 0; w < model.windows.size(); ++w) {
    const double begin = curve.time_scale * model.windows[w].begin;
    if (begin >= last) break;
    const bool final = w + 1 == model.windows.size();
    const double end = final ? last : std::min(last, curve.time_scale * model.windows[w].end);
    t.head<2>() << begin, end;
    surrogate.evaluate(curve, w, t, 2, motion);
    equation.jump(reached, {motion.u[0], motion.v[0], motion.z[0]});
    reached = {motion.u[1], motion.v[1], motion.z[1]};

    const double piece = (end - begin) / model.pieces;
    for (int panel = 0; panel < kPanels * model.pieces; panel += kPatchPanels) {
      const int whole = panel / kPanels;
      const double* edge = edges.data() + panel % kPanels;
      for (int i = 0; i < kPatchPanels; ++i) {
        t.segment<3>(3 * i) =
            begin + piece * (whole + edge[i] + (edge[i + 1] - edge[i]) * kStages.array());
      }
      surrogate.evaluate(curve, w, t, 3 * kPatchPanels, motion);
      for (int i = 0; i < kPatchPanels; ++i) {
        equation.step(piece * (edge[i + 1] - edge[i]), t, motion, 3 * i);
      }
    }
  }
  equation.fly(response.end() - last, reached);
  return equation.result();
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
