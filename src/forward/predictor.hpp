#pragma once

#include "forward/curve_table.hpp"

namespace hailpinn {

// Curves for any number of speeds, each by the fastest way that keeps the model's accuracy.
class Predictor {
 public:
  struct Grid {
    int points = 200;                // even times from 0 to the end
    std::optional<double> duration;  // absent: until separation
    std::vector<double> times;       // in place of both, if not empty

    [[nodiscard]] int size() const {
      return times.empty() ? points : static_cast<int>(times.size());
    }
    [[nodiscard]] double time(int i, double end) const {
      return times.empty() ? grid_time(end, i, points) : times[i];
    }
  };
  using Sink = std::function<void(double v0, std::span<const Sample>)>;

  // `tolerance` is the relative error that compressing the model may add.
  Predictor(Surrogate& surrogate, Grid grid, double tolerance);

  // Memory does not grow with the number of speeds. Throws Failure as Surrogate::respond does.
  void predict(std::span<const double> speeds, const Sink& sink);

 private:
  [[nodiscard]] bool tabulated(double v0) const;
  void from_table(std::span<const double> speeds, const Sink& sink);

  Surrogate& surrogate_;
  Grid grid_;
  std::optional<CurveTable> table_;
  std::array<Rows<double>, 3> states_;
  std::vector<Sample> curve_;
};

}  // namespace hailpinn
