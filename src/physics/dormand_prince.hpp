#pragma once

#include <algorithm>
#include <array>
#include <cmath>

namespace hailpinn {

// One step of Dormand and Prince's pair of orders 5 and 4, for y' = rate(t, y). T is a number, or
// anything that adds and scales like one.
template <class T, size_t N>
struct DormandPrince {
  using Vector = std::array<T, N>;
  Vector end, end_rate;  // the rate at the end is the first of the next step
  Vector error{};        // its estimate, over the step's length

  DormandPrince() = default;
  [[gnu::always_inline]] DormandPrince(const Vector& start, const Vector& start_rate, double t,
                                       double h, auto rate) {
    take(start, start_rate, t, h, N,
         [&](double at, const Vector& y, Vector& slope)
             __attribute__((always_inline)) { slope = rate(at, y); });
  }

  // For a system of only the first `size` entries, whose rate(t, y, slope) writes them.
  [[gnu::always_inline]] void take(const Vector& start, const Vector& start_rate, double t,
                                   double h, size_t size, auto rate) {
    static constexpr double kTimes[] = {0.2, 0.3, 0.8, 8.0 / 9, 1, 1};
    static constexpr double kStages[6][6] = {
        {0.2},
        {3.0 / 40, 9.0 / 40},
        {44.0 / 45, -56.0 / 15, 32.0 / 9},
        {19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729},
        {9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656},
        {35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84}};
    static constexpr double kError[] = {71.0 / 57600,      0,          -71.0 / 16695, 71.0 / 1920,
                                        -17253.0 / 339200, 22.0 / 525, -1.0 / 40};
    const auto stage = [&](int j) -> const Vector& { return j == 0 ? start_rate : inner_[j - 1]; };
#pragma GCC unroll 6
    for (int i = 0; i < 6; ++i) {
      for (size_t k = 0; k < size; ++k) {
        T mean{};
        for (int j = 0; j <= i; ++j) mean += kStages[i][j] * stage(j)[k];
        end[k] = start[k] + h * mean;
      }
      rate(t + kTimes[i] * h, end, i < 5 ? inner_[i] : end_rate);
    }
    for (size_t k = 0; k < size; ++k) {
      error[k] = kError[6] * end_rate[k];
      for (int j = 0; j < 6; ++j) error[k] += kError[j] * stage(j)[k];
    }
  }

 private:
  Vector inner_[5];
};

// The length of the next try, after a step of `h` whose error was so many times the allowed one.
inline double next_step(double h, double error) {
  if (error > 1) return h * std::max(0.9 / std::cbrt(error), 0.2);
  return error < 0.5 ? h * std::min(0.9 * std::pow(error, -0.2), 4.5) : h;
}

}  // namespace hailpinn
