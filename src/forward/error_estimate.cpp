#include "forward/error_estimate.hpp"

#include <limits>

#include "base/error.hpp"
#include "forward/error_equation.hpp"

namespace hailpinn {
namespace {

using namespace gauss;
using Vector = FullEquation::Vector;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

constexpr int kPatchPanels = kPatchPoints / 3, kPanels = 2 * kPatchPanels;

// The error along a curve, and the integrals of its square and of the curve's own.
class ErrorNorms {
 public:
  ErrorNorms(const Model& model, double v0)
      : system_(model.system), point_{.deepest = model.family.u0} {
    const StageValues none = StageValues::Zero();
    const auto count = static_cast<size_t>(model.outputs() - 1);
    equation_ = {none, none, none};
    if (count > 0)
      equation_.further.assign(count, {none, none, none, none, std::vector(count, none)});
    if (system_.formula) typed_.emplace(system_, v0, model.leaving());
  }

  // Where the model's state jumps, so does its error.
  void jump(const Vector& from, const Vector& to) {
    for (size_t k = 0; k < error_.size(); ++k) error_[k] += to[k] - from[k];
  }

  // From a deepest turn on, u_max keeps the error that u has there.
  void turn(double u) {
    point_.deepest = u;
    deepest_error_ = error_[0];
  }

  // Over the panels of a patch, whose points are their stages in order.
  void integrate(const PanelValues& h, const Lanes& t, const MotionLanes& motion) {
    StageValues u = StageValues::Zero(), v = u;
    for (int n = 0; n < 3 * kPatchPanels; ++n) {
      const int at = n % 3 * kErrorPanels + n / 3;
      u(at) = motion.u[n], v(at) = motion.v[n];
      typed_ ? linearise_typed(t[n], motion, n, at) : linearise_terms(t[n], motion, n, at);
    }
    const ErrorEquation::Solution error = equation_.integrate(h, error_);
    error_ = error.end;
    const StageValues weights = h.matrix() * kWeights.transpose();
    const auto sum = [&](const StageValues& x) { return (weights * x.square()).sum(); };
    squares_ += Eigen::Array4d{sum(error.u), sum(error.v), sum(u), sum(v)};
  }

  void fly(double h, const State& exit) {
    for (int i = 0; const State& state : {State{error_[0], error_[1]}, exit}) {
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
  void linearise_terms(double t, const MotionLanes& motion, int lane, int at) {
    const State state = motion.state(lane);
    const Slopes force = system_.law.at(state, system_.load(t));
    equation_.residual(at) = motion.a[lane] + force.value;
    equation_.by_u(at) = force.by_u;
    equation_.by_v(at) = force.by_v;
    for (ErrorEquation::FurtherState& z : equation_.further) {
      const Slopes flow = system_.law.hysteresis.rate(state);
      z.force_by_z(at) = force.by_z;
      z.residual(at) = motion.z_rate[0][lane] - flow.value;
      z.by_v(at) = flow.by_v;
      z.by_z[0](at) = flow.by_z;
    }
  }

  void linearise_typed(double t, const MotionLanes& motion, int lane, int at) {
    point_.t = t;
    motion.read(lane, point_.y);
    typed_->complete(point_, tangent_);
    const auto& by_y = tangent_.by_y;
    const auto left = [&](size_t row, double rate) {
      return rate - point_.rate[row] + tangent_.by_deepest[row] * deepest_error_;
    };
    equation_.residual(at) = left(1, motion.a[lane]);
    equation_.by_u(at) = -by_y[1][0];
    equation_.by_v(at) = -by_y[1][1];
    for (size_t row = 2; ErrorEquation::FurtherState& z : equation_.further) {
      z.force_by_z(at) = -by_y[1][row];
      z.residual(at) = left(row, motion.z_rate[row - 2][lane]);
      z.by_u(at) = by_y[row][0];
      z.by_v(at) = by_y[row][1];
      for (size_t k = 0; k < z.by_z.size(); ++k) z.by_z[k](at) = by_y[row][2 + k];
      ++row;
    }
  }

  const System& system_;
  ErrorEquation equation_;
  std::optional<FullEquation> typed_;
  FullEquation::Point point_;
  FullEquation::Tangent tangent_;
  Vector error_{};
  double deepest_error_ = 0;
  Eigen::Array4d squares_ = Eigen::Array4d::Zero();  // of e, e', u and u'
};

ErrorEstimate along(Surrogate& surrogate, double v0, const Response& response) {
  static const Eigen::VectorXd edges = chebyshev_extrema(kPanels + 1).points;
  const Model& model = surrogate.model();
  const Surrogate::Curve curve = surrogate.curve(v0);
  const double last = model.flies
                          ? response.end()
                          : std::min(response.end(), response.contact_time().value_or(kInfinity));
  ErrorNorms norms(model, v0);
  MotionLanes motion;
  Lanes t = Lanes::Zero();
  PanelValues lengths = PanelValues::Zero();
  const auto integrate = [&](size_t w, double begin, double end) {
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
  };

  const std::vector<Surrogate::Turn> turns = surrogate.deepest_turns(curve);
  auto turn = turns.begin();
  Vector reached{model.family.u0, v0}, start{};
  for (size_t w = 0; w < model.windows.size(); ++w) {
    double begin = curve.time_scale * model.windows[w].begin;
    if (begin >= last) break;
    const bool final = w + 1 == model.windows.size();
    const double end = final ? last : std::min(last, curve.time_scale * model.windows[w].end);
    t.head<2>() << begin, end;
    surrogate.evaluate(curve, w, t, 2, motion);
    motion.read(0, start);
    norms.jump(reached, start);
    motion.read(1, reached);
    for (; turn != turns.end() && turn->t < end; ++turn) {
      integrate(w, std::exchange(begin, turn->t), turn->t);
      norms.turn(turn->u);
    }
    integrate(w, begin, end);
  }
  norms.fly(response.end() - last, {reached[0], reached[1]});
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
