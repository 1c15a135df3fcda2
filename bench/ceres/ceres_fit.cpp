// Output-error fits with Ceres, as a careful user would write them: the law compiled in, scaled
// unknowns, fixed-size automatic derivatives, and a few Runge-Kutta steps with cubic interpolation
// to the samples. The law is k1 u + k2 u^2 + k3 u^3 + k4 u^4, or with an argument Hunt and
// Crossley's k u^n (1 + c u').
//
// Reads the number of steps and the start, then for each record "v0 sd_u sd_v samples" and its rows
// of "t u v". Prints the estimates, and the seconds of each repeat.

#include <ceres/ceres.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <iostream>
#include <vector>

namespace {

struct Record {
  double speed = 0, u_noise = 0, v_noise = 0;
  std::vector<std::array<double, 3>> rows;
};

struct Quartic {
  static constexpr int kSize = 4;
  static constexpr double kRadius = 1e10;  // the problem is nearly linear
  std::array<double, kSize> start;

  explicit Quartic(const std::array<double, kSize>& given, const Record&) : start(given) {}
  [[nodiscard]] std::array<double, kSize> values(const double* x) const {
    return {x[0] * start[0], x[1] * start[1], x[2] * start[2], x[3] * start[3]};
  }

  // Gives u, u' and u'' one step on. Nystrom's fourth-order method needs three forces.
  template <class T>
  auto stepper(const T* x) const {
    return [k1 = x[0] * start[0], k2 = x[1] * start[1], k3 = x[2] * start[2], k4 = x[3] * start[3]](
               double h, const T& u, const T& v, const T& a) {
      const auto push = [&](const T& at) {
        return at > 0.0 ? -at * (k1 + at * (k2 + at * (k3 + at * k4))) : T(0);
      };
      const T middle = push(u + h / 2 * v + h * h / 8 * a),
              end = push(u + h * v + h * h / 2 * middle);
      const T next = u + h * v + h * h / 6 * (a + 2.0 * middle);
      return std::array<T, 3>{next, v + h / 6 * (a + 4.0 * middle + end), push(next)};
    };
  }
};

// In the logarithm of the force at a usual depth, which hardly trades against the exponent.
struct HuntCrossley {
  static constexpr int kSize = 3;
  static constexpr double kRadius = 1e4;
  std::array<double, kSize> start;
  double depth = 0;

  HuntCrossley(const std::array<double, kSize>& given, const Record& record) : start(given) {
    for (const auto& row : record.rows) depth = std::max(depth, row[1]);
  }
  [[nodiscard]] std::array<double, kSize> values(const double* x) const {
    return {start[0] * std::exp(x[0] - 1) * std::pow(depth, start[1] * (1 - x[1])), x[1] * start[1],
            x[2] * start[2]};
  }

  template <class T>
  auto stepper(const T* x) const {
    return [level = x[0] - 1.0 + std::log(start[0] * std::pow(depth, start[1])),
            n = x[1] * start[1], c = x[2] * start[2],
            per_depth = 1 / depth](double h, const T& u, const T& v, const T& a) {
      const auto push = [&](const T& at, const T& speed) {
        using std::exp, std::log;
        const T damping = 1.0 + c * speed;
        return at > 0.0 && damping > 0.0 ? -exp(level + n * log(at * per_depth)) * damping : T(0);
      };
      const T middle = u + h / 2 * v + h * h / 8 * a;
      const T second = push(middle, v + h / 2 * a), third = push(middle, v + h / 2 * second);
      const T end = push(u + h * v + h * h / 2 * third, v + h * third);
      const T next_u = u + h * v + h * h / 6 * (a + second + third);
      const T next_v = v + h / 6 * (a + 2.0 * (second + third) + end);
      return std::array<T, 3>{next_u, next_v, push(next_u, next_v)};
    };
  }
};

template <class Law>
struct Misfit {
  const Record& record;
  Law law;
  int steps;

  template <class T>
  bool operator()(const T* x, T* residuals) const {
    const auto advance = law.stepper(x);
    const double h = record.rows.back()[0] / steps, rate = 1 / h;
    const double u_weight = 1 / record.u_noise, v_weight = 1 / record.v_noise;
    T u(0), v(record.speed), a(0);
    auto row = record.rows.begin();
    for (int step = 1; step <= steps; ++step) {
      const auto [next_u, next_v, next_a] = advance(h, u, v, a);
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

template <class Law>
auto fit(const std::vector<Record>& records, const Law& law, int steps) {
  std::array<double, Law::kSize> x;
  x.fill(1);
  ceres::Problem problem;
  for (const Record& record : records) {
    problem.AddResidualBlock(
        new ceres::AutoDiffCostFunction<Misfit<Law>, ceres::DYNAMIC, Law::kSize>(
            new Misfit<Law>{record, law, steps}, 2 * static_cast<int>(record.rows.size())),
        nullptr, x.data());
  }
  ceres::Solver::Options options;
  options.linear_solver_type = ceres::DENSE_NORMAL_CHOLESKY;
  options.initial_trust_region_radius = Law::kRadius;
  options.function_tolerance = 4e-6;  // a tenth of a standard deviation
  options.logging_type = ceres::SILENT;
  ceres::Solver::Summary summary;
  ceres::Solve(options, &problem, &summary);
  return law.values(x.data());
}

template <class Law>
void run() {
  int steps = 0;
  std::array<double, Law::kSize> start{}, found{};
  std::cin >> steps;
  for (double& each : start) std::cin >> each;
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
    found = fit(records, Law(start, records.back()), steps);
    taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  }
  for (const double estimate : found) std::printf("%.12g\n", estimate);
  for (const double taken : seconds) std::printf("%g\n", taken);
}

}  // namespace

int main(int words, char**) { words > 1 ? run<HuntCrossley>() : run<Quartic>(); }
