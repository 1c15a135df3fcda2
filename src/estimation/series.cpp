#include "estimation/series.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>
#include <vector>

namespace hailpinn {
namespace {

// The mean of term(0) to term(count - 1), leaving out those that are NaN; 0 if all are.
template <class Term>
double average(ptrdiff_t count, Term term) {
  // Several sums side by side fill the registers, and fix the order of the additions.
  constexpr int kWide = 16;
  std::array<double, kWide> sums{}, present{};
  const auto add = [&](int lane, double value) {
    sums[lane] += std::isnan(value) ? 0 : value;
    present[lane] += std::isnan(value) ? 0 : 1;
  };
  ptrdiff_t i = 0;
  for (; i + kWide <= count; i += kWide) {
#pragma omp simd
    for (int lane = 0; lane < kWide; ++lane) add(lane, term(i + lane));
  }
  for (int lane = 0; i < count; ++i) add(lane++, term(i));
  return std::reduce(sums.begin(), sums.end()) /
         std::max(std::reduce(present.begin(), present.end()), 1.0);
}

double square(double x) { return x * x; }

}  // namespace

int count_present(Values values) {
  ptrdiff_t count = 0;
#pragma omp simd reduction(+ : count)
  for (ptrdiff_t i = 0; i < std::ssize(values); ++i) count += std::isnan(values[i]) ? 0 : 1;
  return static_cast<int>(count);
}

double mean_of(Values values) {
  return average(std::ssize(values), [&](ptrdiff_t i) { return values[i]; });
}

double rms_about(Values values, double centre) {
  return std::sqrt(
      average(std::ssize(values), [&](ptrdiff_t i) { return square(values[i] - centre); }));
}

double white_noise(Values x) {
  std::vector<double> variances(std::max<ptrdiff_t>(std::ssize(x) - 4, 0));
  for (size_t i = 0; i < variances.size(); ++i) {
    variances[i] = square(x[i] + x[i + 4] - 4 * (x[i + 1] + x[i + 3]) + 6 * x[i + 2]) * (1.0 / 70);
  }
  // Capping at 3.5 standard deviations keeps a jump, as at first contact, from counting as noise.
  double level = mean_of(variances);
  for (int pass = 0; pass < 3; ++pass) {
    const double cap = 12 * level;
    const double capped = average(std::ssize(variances), [&](ptrdiff_t i) {
      return variances[i] > cap ? cap : variances[i];
    });
    if (std::exchange(level, capped) < 1.1 * capped) break;
  }
  return std::sqrt(level);
}

double usual_step(Values time) {
  std::vector<double> steps;
  for (size_t i = 1; i < time.size(); i += 1 + time.size() / 32)
    steps.push_back(time[i] - time[i - 1]);
  std::ranges::nth_element(steps, steps.begin() + std::ssize(steps) / 2);
  return steps[steps.size() / 2];
}

double half_cycle(Values time, Values values, double noise) {
  // For a sinusoid, half the mean squared change over a lag is variance x (1 - cos(phase)).
  const double total = square(rms_about(values, mean_of(values)));
  const double white = std::min(square(noise), 0.9 * total);
  const ptrdiff_t count = std::ssize(values);
  for (ptrdiff_t lag = 1; lag < count / 2; lag += 1 + lag / 2) {
    const double change =
        average(count - lag, [&](ptrdiff_t i) { return square(values[i + lag] - values[i]); });
    const double share = (change / 2 - white) / (total - white);
    if (share < 0.4) continue;
    const double phase = std::acos(std::max(1 - share, -1.0));
    return std::numbers::pi / phase * static_cast<double>(lag) * usual_step(time);
  }
  return time.back() - time.front();
}

int index_at(Values time, double t) {
  return static_cast<int>(std::ranges::lower_bound(time, t) - time.begin());
}

}  // namespace hailpinn
