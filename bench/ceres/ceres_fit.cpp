// Output-error fit of u'' + k1 u + k2 u^2 + k3 u^3 + k4 u^4 = 0 with Ceres, as a careful user would
// write it: scaled unknowns, fixed-size automatic derivatives, and a few Runge-Kutta steps with
// cubic interpolation to the samples.
//
// Reads "steps k1 k2 k3 k4" (the start), then for each record "v0 sd_u sd_v samples" and its rows
// of "t u v". Prints the estimates, and the seconds of each repeat.

#include <ceres/ceres.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <iostream>
#include <vector>

namespace {

using Stiffness = std::array<double, 4>;

struct Record {
  double speed = 0, u_noise = 0, v_noise = 0;
  std::vector<std::array<double, 3>> rows;
};

struct Misfit {
  const Record& record;
  Stiffness scale;
  int steps;

  template <class T>
  bool operator()(const T* x, T* residuals) const {
    const T k1 = x[0] * scale[0], k2 = x[1] * scale[1], k3 = x[2] * scale[2], k4 = x[3] * scale[3];
    const auto push = [&](const T& u) {
      return u > 0.0 ? -u * (k1 + u * (k2 + u * (k3 + u * k4))) : T(0);
    };
    const double h = record.rows.back()[0] / steps, rate = 1 / h;
    const double u_weight = 1 / record.u_noise, v_weight = 1 / record.v_noise;
    T u(0), v(record.speed), a(0);
    auto row = record.rows.begin();
    for (int step = 1; step <= steps; ++step) {
      // Nystrom's fourth-order method needs three forces a step.
      const T middle = push(u + h / 2 * v + h * h / 8 * a),
              end = push(u + h * v + h * h / 2 * middle);
      const T next_u = u + h * v + h * h / 6 * (a + 2.0 * middle),
              next_v = v + h / 6 * (a + 4.0 * middle + end);
      const T next_a = push(next_u);
      const auto cubic = [h](const T& from, const T& slope, const T& to, const T& last_slope,
                             double weight) {
        const T third = h * (slope + last_slope) - 2.0 * (to - from);
        return std::array<T, 4>{weight * from, weight * h * slope,
                                weight * (to - from - h * slope - third), weight * third};
      };
      const auto p = cubic(u, v, next_u, next_v, u_weight),
                 q = cubic(v, a, next_v, next_a, v_weight);
      for (; row != record.rows.end() && (step == steps || (*row)[0] <= step * h); ++row) {
        const double s = (*row)[0] * rate - (step - 1);
        *residuals++ = p[0] + s * (p[1] + s * (p[2] + s * p[3])) - u_weight * (*row)[1];
        *residuals++ = q[0] + s * (q[1] + s * (q[2] + s * q[3])) - v_weight * (*row)[2];
      }
      u = next_u;
      v = next_v;
      a = next_a;
    }
    return true;
  }
};

Stiffness fit(const std::vector<Record>& records, const Stiffness& start, int steps) {
  Stiffness x{1, 1, 1, 1};
  ceres::Problem problem;
  for (const Record& record : records) {
    problem.AddResidualBlock(
        new ceres::AutoDiffCostFunction<Misfit, ceres::DYNAMIC, 4>(
            new Misfit{record, start, steps}, 2 * static_cast<int>(record.rows.size())),
        nullptr, x.data());
  }
  ceres::Solver::Options options;
  options.linear_solver_type = ceres::DENSE_NORMAL_CHOLESKY;
  options.initial_trust_region_radius = 1e10;  // the problem is nearly linear
  options.function_tolerance = 4e-6;           // a tenth of a standard deviation
  options.logging_type = ceres::SILENT;
  ceres::Solver::Summary summary;
  ceres::Solve(options, &problem, &summary);
  for (size_t j = 0; j < x.size(); ++j) x[j] *= start[j];
  return x;
}

}  // namespace

int main() {
  int steps = 0;
  Stiffness start{}, found{};
  std::cin >> steps >> start[0] >> start[1] >> start[2] >> start[3];
  std::vector<Record> records;
  size_t samples = 0;
  for (Record record; std::cin >> record.speed >> record.u_noise >> record.v_noise >> samples;) {
    record.rows.resize(samples);
    for (auto& row : record.rows) std::cin >> row[0] >> row[1] >> row[2];
    records.push_back(record);
  }
  std::vector<double> seconds(201);
  for (double& taken : seconds) {
    const auto began = std::chrono::steady_clock::now();
    found = fit(records, start, steps);
    taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  }
  for (const double estimate : found) std::printf("%.12g\n", estimate);
  for (const double taken : seconds) std::printf("%g\n", taken);
}
