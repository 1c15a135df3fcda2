#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace hailpinn {

// A piecewise cubic through samples at increasing times, smooth but for its corners.
class Spline {
 public:
  enum class Kind { cubic, linear };

  Spline() = default;
  Spline(std::vector<double> times, std::vector<double> values, Kind kind = Kind::cubic);
  // `corners` are increasing numbers of samples, neither the first nor the last.
  Spline(std::vector<double> times, std::vector<double> values, std::vector<size_t> corners);

  // The cubic between samples `piece` and `piece + 1`, for callers that know where they are.
  [[nodiscard]] double on_piece(size_t piece, double t) const {
    const double width = times_[piece + 1] - times_[piece];
    const double x = (t - times_[piece]) / width, y = 1 - x;
    const double bend = (1 + y) * curvatures_[piece][0] + (1 + x) * curvatures_[piece][1];
    return y * values_[piece] + x * values_[piece + 1] - x * y * bend * width * width / 6;
  }
  // Zero outside the samples.
  [[nodiscard]] double operator()(double t) const;

  [[nodiscard]] const std::vector<double>& times() const { return times_; }
  [[nodiscard]] const std::vector<double>& values() const { return values_; }
  [[nodiscard]] const std::vector<size_t>& corners() const { return corners_; }
  [[nodiscard]] Kind kind() const {
    return corners_.size() + 2 == times_.size() ? Kind::linear : Kind::cubic;
  }

 private:
  void bend();
  void bend(size_t first, size_t last);

  std::vector<double> times_, values_;
  std::vector<size_t> corners_;
  std::vector<std::array<double, 2>> curvatures_;  // at both ends of each piece
};

}  // namespace hailpinn
