#include "physics/spline.hpp"

#include <algorithm>
#include <utility>

namespace hailpinn {

Spline::Spline(std::vector<double> times, std::vector<double> values, Kind kind)
    : times_(std::move(times)), values_(std::move(values)) {
  for (size_t i = 1; kind == Kind::linear && i + 1 < times_.size(); ++i) corners_.push_back(i);
  bend();
}

Spline::Spline(std::vector<double> times, std::vector<double> values, std::vector<size_t> corners)
    : times_(std::move(times)), values_(std::move(values)), corners_(std::move(corners)) {
  bend();
}

void Spline::bend() {
  if (times_.empty()) return;
  curvatures_.resize(times_.size());
  size_t first = 0;
  for (const size_t corner : corners_) bend(std::exchange(first, corner), corner);
  bend(first, times_.size() - 1);
}

// Thomas's algorithm. Each end piece is a parabola: a record does not end at zero curvature.
void Spline::bend(size_t first, size_t last) {
  const size_t n = last - first + 1;
  if (n < 3) return;
  const double *t = &times_[first], *y = &values_[first];
  std::vector<double> upper(n, -1.0), curvature(n, 0.0);
  for (size_t i = 1; i + 1 < n; ++i) {
    const double left = t[i] - t[i - 1], right = t[i + 1] - t[i];
    const double kink = (y[i + 1] - y[i]) / right - (y[i] - y[i - 1]) / left;
    const double pivot = 2 * (left + right) - left * upper[i - 1];
    upper[i] = right / pivot;
    curvature[i] = (6 * kink - left * curvature[i - 1]) / pivot;
  }
  curvature[n - 1] = curvature[n - 2] / (1 + upper[n - 2]);
  for (size_t i = n - 1; i-- > 0;) {
    curvature[i] -= upper[i] * curvature[i + 1];
    curvatures_[first + i] = {curvature[i], curvature[i + 1]};
  }
}

double Spline::operator()(double t) const {
  if (times_.size() < 2 || t < times_.front() || t > times_.back()) return 0;
  const auto after = std::upper_bound(times_.begin(), times_.end() - 1, t);
  return on_piece(after - times_.begin() - 1, t);
}

}  // namespace hailpinn
