#include "forward/predictor.hpp"

#include "base/error.hpp"
#include "base/interrupt.hpp"

namespace hailpinn {

Predictor::Predictor(Surrogate& surrogate, Grid grid, double tolerance)
    : surrogate_(surrogate), grid_(std::move(grid)), curve_(grid_.size()) {
  // A table does not know where on a fixed grid the contact ends, and with it the force.
  if (!grid_.times.empty() || (surrogate.model().system.unilateral() && grid_.duration)) return;
  try {
    table_ = CurveTable::of(surrogate, grid_.points, grid_.duration, tolerance);
  } catch (const Failure&) {
    table_.reset();  // the speeds that are asked for may still have curves
  }
}

bool Predictor::tabulated(double v0) const { return table_ && surrogate_.model().frame.covers(v0); }

void Predictor::from_table(std::span<const double> speeds, const Sink& sink) {
  const Model& model = surrogate_.model();
  table_->select(speeds);
  for (int q = 0; q < 3; ++q) table_->curves(static_cast<CurveTable::Quantity>(q), states_[q]);
  const auto& [u, v, z] = states_;
  for (int row = 0; row < std::ssize(speeds); ++row) {
    const double end = table_->end(row);
    for (int i = 0; i < grid_.points; ++i) {
      const double t = grid_time(end, i, grid_.points);
      const bool start = t == 0 && model.built_in_start;
      const State state =
          start ? State{model.family.u0, speeds[row]} : State{u(row, i), v(row, i), z(row, i)};
      curve_[i] = sample_at(model.system, t, state, grid_.duration || t < end);
    }
    sink(speeds[row], curve_);
  }
}

void Predictor::predict(std::span<const double> speeds, const Sink& sink) {
  constexpr size_t kBatch = 64;
  while (!speeds.empty()) {
    check_interrupt();
    size_t count = 0;
    while (count < std::min(kBatch, speeds.size()) && tabulated(speeds[count])) ++count;
    if (count > 0) {
      from_table(speeds.first(count), sink);
    } else {
      const Response response = surrogate_.respond(speeds[0], grid_.duration);
      for (int i = 0; i < grid_.size(); ++i)
        curve_[i] = response.sample(grid_.time(i, response.end()));
      sink(speeds[0], curve_);
    }
    speeds = speeds.subspan(std::max<size_t>(count, 1));
  }
}

}  // namespace hailpinn
