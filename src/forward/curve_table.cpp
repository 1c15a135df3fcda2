#include "forward/curve_table.hpp"

#include "kernels/dense.hpp"

namespace hailpinn {

std::optional<CurveTable> CurveTable::of(Surrogate& surrogate, int points,
                                         std::optional<double> duration, double tolerance) {
  constexpr int kMostPoints = 5000;
  const Model& model = surrogate.model();
  if (model.frame.single() || !model.bands.empty() || points > kMostPoints) return std::nullopt;
  const Source networks = [&](double v0) {
    const Response response = surrogate.respond(v0, duration);
    Curve curve{padded_zeros<double>(model.system.formula ? 4 : 3, points), response.end()};
    for (int i = 0; i < points; ++i) {
      const double t = grid_time(curve.end, i, points);
      const State state = response.state(t);
      if (model.system.formula) {
        const Sample sample = response.sample(t, state);
        curve.states.col(i) << state.u, state.v, sample.a, sample.force;
      } else {
        curve.states.col(i) << state.u, state.v, state.z;
      }
    }
    return curve;
  };
  // Even counts, so that no node is at zero speed.
  const int own = std::max(8, static_cast<int>(model.speed_nodes.points().size() + 1) / 2 * 2);
  for (const int nodes : {own, own + 4, 2 * own + 8}) {
    CurveTable full(model.frame, duration, networks, nodes);
    if (!full.agrees(networks, tolerance / 4)) continue;
    // A curve costs as many sums as there are nodes, so keep no more than the tolerance needs.
    const Source table = [&](double v0) { return full.curve(v0); };
    for (int fewer = 2 * (nodes / 4); fewer < nodes; fewer += 2 * (1 + nodes / 32)) {
      CurveTable small(model.frame, duration, table, fewer);
      if (small.agrees(table, 3 * tolerance / 4)) return small;
    }
    return full;
  }
  return std::nullopt;
}

CurveTable::CurveTable(const Frame& frame, std::optional<double> duration, const Source& source,
                       int nodes)
    : frame_(&frame), duration_(duration), nodes_(chebyshev_nodes(nodes).points), log_ends_(nodes) {
  for (int node = 0; node < nodes; ++node) {
    const double v0 = frame.speed(nodes_.points()[node]);
    const Curve known = source(v0);
    tables_.resize(known.states.rows());
    for (int q = 0; q < quantities(); ++q) {
      tables_[q].resize(nodes, known.states.cols());
      tables_[q].row(node) = known.states.row(q) / factor(v0);
    }
    log_ends_[node] = std::log(known.end);
  }
}

double CurveTable::factor(double v0) const {
  if (frame_->proportional) return v0;
  return frame_->learned(v0) == v0 ? 1 : -1;
}

CurveTable::Curve CurveTable::curve(double v0) {
  select({&v0, 1});
  Curve result{Rows<double>(quantities(), tables_[0].cols()), end(0)};
  for (int q = 0; q < quantities(); ++q)
    result.states.row(q) = weights_.row(0).lazyProduct(tables_[q]);
  return result;
}

bool CurveTable::agrees(const Source& source, double tolerance) {
  for (const double x : chebyshev_extrema(static_cast<int>(log_ends_.size()) + 1).points) {
    const double v0 = frame_->speed(x);
    const Curve exact = source(v0), ours = curve(v0);
    Eigen::ArrayXd sizes = exact.states.rowwise().norm();
    // Two points of an impact are both at u = 0, which rounding alone would never pass.
    if (!duration_) sizes[0] += 1e-2 * std::abs(v0) * exact.end;
    const Eigen::ArrayXd errors = (ours.states - exact.states).rowwise().norm();
    if (!(errors <= tolerance * sizes).all() ||
        !(std::abs(ours.end / exact.end - 1) <= tolerance)) {
      return false;
    }
  }
  return true;
}

void CurveTable::select(std::span<const double> speeds) {
  coordinates_.resize(std::ssize(speeds));
  factors_.resize(std::ssize(speeds));
  for (int i = 0; i < std::ssize(speeds); ++i) {
    coordinates_[i] = frame_->learned(speeds[i]);
    factors_[i] = factor(speeds[i]);
  }
  frame_->to_coordinates(coordinates_);
  nodes_.weights(coordinates_, factors_, weights_);
  if (duration_) {
    ends_.setConstant(factors_.size(), *duration_);
  } else {
    ends_.resize(factors_.size());
    ends_.matrix().noalias() = weights_ * log_ends_;
    ends_ = (ends_ / factors_).exp();
  }
}

void CurveTable::curves(Quantity quantity, Rows<double>& out) const {
  const Rows<double>& table = tables_[static_cast<int>(quantity)];
  out.resize(weights_.rows(), table.cols());
  multiply<double>({weights_.data(), 1, weights_.rows()}, table, weights_.rows(), weights_.cols(),
                   Write::set, out);
}

}  // namespace hailpinn
