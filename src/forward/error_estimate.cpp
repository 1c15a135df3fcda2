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

// A patch has the stages of its panels in order, and then its two ends.
constexpr int kStagePoints = 3 * kPatchPanels;
static_assert(kStagePoints + 2 == kPatchPoints);
using Edges = Eigen::Array<double, kPatchPanels + 1, 1>;

// The error along a curve, and the integrals of its square and of the curve's own.
class ErrorNorms {
 public:
  ErrorNorms(Surrogate& surrogate, const Surrogate::Curve& curve)
      : surrogate_(surrogate),
        curve_(curve),
        system_(surrogate.model().system),
        deepest_(surrogate.model().family.u0) {
    const StageValues none = StageValues::Zero();
    const auto count = static_cast<size_t>(further_states(system_));
    equation_ = {none, none, none};
    if (count > 0)
      equation_.further.assign(count, {none, none, none, none, std::vector(count, none)});
    if (!system_.formula) return;
    typed_.emplace(system_, curve.v0, surrogate.model().leaving());
    residuals_.resize(typed_->size());
  }

  // Where the model's state jumps, so does its error.
  void jump(const Vector& from, const Vector& to) {
    for (size_t k = 0; k < error_.size(); ++k) error_[k] += to[k] - from[k];
  }

  // From a deepest turn on, u_max keeps the error that u has there.
  void turn(double u) {
    deepest_ = u;
    deepest_error_ = error_[0];
  }

  // Over the panels of a patch. Around a jump of the law they are cut finer.
  void integrate(size_t window, const Edges& edges) {
    cuts_left_ = 50;  // friction that sticks would take any number
    integrate_or_cut(window, edges);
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
  void integrate_or_cut(size_t window, const Edges& edges) {
    const bool jumps = typed_ && (system_.formula->jumps || surrogate_.model().flies);
    PanelValues h = PanelValues::Zero();
    Lanes t;
    for (int i = 0; i < kPatchPanels; ++i) {
      h[i] = edges[i + 1] - edges[i];
      t.segment<3>(3 * i) = edges[i] + h[i] * kStages.array();
    }
    t.tail<2>() << edges[0], edges[kPatchPanels];
    const int count = jumps ? kPatchPoints : kStagePoints;
    surrogate_.evaluate(curve_, window, t, count, motion_);
    StageValues u = StageValues::Zero(), v = u;
    for (int n = 0; n < count; ++n) {
      // The ends go to a spare panel.
      const int at = n % 3 * kErrorPanels + n / 3;
      u(at) = motion_.u[n], v(at) = motion_.v[n];
      typed_ ? linearise_typed(t[n], n, at, jumps) : linearise_terms(t[n], n, at);
    }
    const ErrorEquation::Solution error = equation_.integrate(h, error_);
    if (const auto gap = jumps && cuts_left_ > 0 ? find_jump(t, error.end) : std::nullopt) {
      --cuts_left_;
      const std::array ends{edges[0], gap->first, gap->second, edges[kPatchPanels]};
      for (int i = 0; i < 3; ++i) {
        if (ends[i + 1] > ends[i]) integrate_or_cut(window, Edges::LinSpaced(ends[i], ends[i + 1]));
      }
      return;
    }
    error_ = error.end;
    const StageValues weights = h.matrix() * kWeights.transpose();
    const auto sum = [&](const StageValues& x) { return (weights * x.square()).sum(); };
    squares_ += Eigen::Array4d{sum(error.u), sum(error.v), sum(u), sum(v)};
  }

  void linearise_terms(double t, int lane, int at) {
    const State state = motion_.state(lane);
    const Slopes force = system_.law.at(state, system_.load(t));
    equation_.residual(at) = motion_.a[lane] + force.value;
    equation_.by_u(at) = force.by_u;
    equation_.by_v(at) = force.by_v;
    for (ErrorEquation::FurtherState& z : equation_.further) {
      const Slopes flow = system_.law.hysteresis.rate(state);
      z.force_by_z(at) = force.by_z;
      z.residual(at) = motion_.z_rate[0][lane] - flow.value;
      z.by_v(at) = flow.by_v;
      z.by_z[0](at) = flow.by_z;
    }
  }

  // No slope tells how an error shifts the instant of a jump, so with `corrected` the law is
  // linearised about the curve less its error so far.
  void linearise_typed(double t, int lane, int at, bool corrected) {
    const int size = typed_->size();
    point_.t = t;
    point_.deepest = deepest_ - (corrected ? deepest_error_ : 0);
    motion_.read(lane, point_.y);
    for (int k = 0; corrected && k < size; ++k) {
      sizes_[k] = std::max(sizes_[k], std::abs(point_.y[k]));
      point_.y[k] -= error_[k];
    }
    typed_->complete(point_, tangent_);
    const auto& by_y = tangent_.by_y;
    const auto left = [&](size_t row, double rate) {
      double residual = residuals_[row][lane] = rate - point_.rate[row];
      if (!corrected) return residual + tangent_.by_deepest[row] * deepest_error_;
      for (int k = 0; k < size; ++k) residual -= by_y[row][k] * error_[k];
      return residual;
    };
    equation_.residual(at) = left(1, motion_.a[lane]);
    equation_.by_u(at) = -by_y[1][0];
    equation_.by_v(at) = -by_y[1][1];
    for (size_t row = 2; ErrorEquation::FurtherState& z : equation_.further) {
      z.force_by_z(at) = -by_y[1][row];
      z.residual(at) = left(row, motion_.z_rate[row - 2][lane]);
      z.by_u(at) = by_y[row][0];
      z.by_v(at) = by_y[row][1];
      for (size_t k = 0; k < z.by_z.size(); ++k) z.by_z[k](at) = by_y[row][2 + k];
      ++row;
    }
  }

  // The first two neighbouring times of the patch between which a residual changes far more than
  // it does on either side, and by enough to matter.
  std::optional<std::pair<double, double>> find_jump(const Lanes& t, const Vector& last_error) {
    constexpr double kMatters = 1e-10;
    const auto lane = [](int place) {
      return place <= 0 ? kStagePoints : place > kStagePoints ? kStagePoints + 1 : place - 1;
    };
    for (int place = 0; place <= kStagePoints; ++place) {
      const double from = t[lane(place)], to = t[lane(place + 1)];
      for (size_t row = 1; row < residuals_.size(); ++row) {
        const auto change = [&](int at) {
          return std::abs(residuals_[row][lane(at + 1)] - residuals_[row][lane(at)]);
        };
        if (change(place) > 10 * (change(place - 1) + change(place + 1)) &&
            change(place) * (to - from) > kMatters * sizes_[row])
          return std::pair{from, to};
      }
    }
    // The error gained along the patch may itself have carried the motion over a jump.
    FullEquation::Point end = point_;
    for (int k = 0; k < typed_->size(); ++k) end.y[k] += error_[k] - last_error[k];
    typed_->complete(end);
    const double begin = t[kStagePoints], length = end.t - begin;
    for (int row = 1; row < typed_->size(); ++row) {
      double surprise = end.rate[row] - point_.rate[row];
      for (int k = 0; k < typed_->size(); ++k)
        surprise -= tangent_.by_y[row][k] * (end.y[k] - point_.y[k]);
      if (std::abs(surprise) * length > kMatters * sizes_[row])
        return std::pair{begin + length / 3, end.t - length / 3};
    }
    return std::nullopt;
  }

  Surrogate& surrogate_;
  const Surrogate::Curve& curve_;
  const System& system_;
  MotionLanes motion_;
  ErrorEquation equation_;
  std::optional<FullEquation> typed_;
  FullEquation::Point point_;
  FullEquation::Tangent tangent_;
  std::vector<Lanes> residuals_;  // of each rate of a typed law
  Vector error_{}, sizes_{};
  int cuts_left_ = 0;
  double deepest_, deepest_error_ = 0;
  Eigen::Array4d squares_ = Eigen::Array4d::Zero();  // of e, e', u and u'
};

ErrorEstimate along(Surrogate& surrogate, double v0, const Response& response) {
  static const Eigen::VectorXd edges = chebyshev_extrema(kPanels + 1).points;
  const Model& model = surrogate.model();
  const Surrogate::Curve curve = surrogate.curve(v0);
  const double last = model.flies
                          ? response.end()
                          : std::min(response.end(), response.contact_time().value_or(kInfinity));
  ErrorNorms norms(surrogate, curve);
  MotionLanes motion;
  Lanes t = Lanes::Zero();
  const auto integrate = [&](size_t w, double begin, double end) {
    const double piece = (end - begin) / model.pieces;
    for (int panel = 0; panel < kPanels * model.pieces; panel += kPatchPanels) {
      const int whole = panel / kPanels;
      norms.integrate(w, begin + piece * (whole + Edges::Map(edges.data() + panel % kPanels)));
    }
  };

  const std::vector<Surrogate::Turn> turns = surrogate.deepest_turns(curve, curve.first_window);
  auto turn = turns.begin();
  Vector reached{model.family.u0, v0}, start{};
  for (size_t w = curve.first_window; w < curve.end_window; ++w) {
    double begin = curve.time_scale * model.windows[w].begin;
    if (begin >= last) break;
    const bool final = w + 1 == curve.end_window;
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

Eigen::VectorXd check_points(const System& system, int nodes) {
  return chebyshev_extrema((system.formula ? 2 : 1) * nodes + 1).points;
}

ErrorEstimate estimate_error(const Model& model) {
  const int nodes = static_cast<int>(model.speed_nodes.points().size());
  if (model.frame.single()) return estimate_error(model, Eigen::VectorXd::Zero(1));
  const Eigen::ArrayXd across =
      check_points(model.system, model.bands.empty() ? std::max(nodes, 8) : nodes);
  if (model.bands.empty()) return estimate_error(model, across);
  Eigen::VectorXd all(across.size() * std::ssize(model.bands));
  for (Eigen::Index i = 0; const Band& band : model.bands)
    all.segment(across.size() * i++, across.size()) = band.low + (band.high - band.low) * across;
  return estimate_error(model, all);
}

}  // namespace hailpinn
