// The hot kernels, as a share of this core's peak: that of multiply-adds with no memory traffic.

#include <iostream>

#include "base/format.hpp"
#include "base/stopwatch.hpp"
#include "kernels/dense.hpp"
#include "kernels/fused_passes.hpp"

namespace hailpinn {
namespace {

// In GFLOP/s, from the best of many short trials, since the peak is a best too.
template <class Work>
double rate(double operations, Work work) {
  const int calls = 1 + static_cast<int>(2e7 / operations);
  return 1e-9 * operations * calls / least_seconds(200, [&] {
           double sum = 0;
           for (int i = 0; i < calls; ++i) sum += work();
           return sum;
         });
}

template <class T>
double peak() {
  constexpr int kChains = 12, kRounds = 100'000;
  return rate(2.0 * kChains * kLanes<T> * kRounds, [] {
    const volatile T seed = 0.5;
    const Pack<T> factor = Pack<T>{} + seed;
    Pack<T> sums[kChains];
    for (Pack<T>& sum : sums) sum = Pack<T>{} + seed;
    for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
      for (Pack<T>& sum : sums) sum = sum * factor + factor;
    }
    Pack<T> all{};
    for (const Pack<T>& sum : sums) all += sum;
    return Eigen::Map<Eigen::Array<T, kLanes<T>, 1>>(reinterpret_cast<T*>(&all)).sum();
  });
}

// Its matrix products alone are counted: three jets, each forward, back and into the gradient.
double epoch(int width) {
  const NetworkShape shape{2, width, 3};
  const std::vector<Points> patches(25, {Lanes::Random(), Lanes::Random(), kPatchPoints});
  const Eigen::VectorXd x = Eigen::VectorXd::Random(shape.hidden_size() + width + 1) / width;
  Eigen::VectorXd gradient = 0 * x;
  const Sweep sweep{shape,
                    Precision::float32,
                    patches,
                    &x[width + 1],
                    x.data(),
                    [](int, int, const Jets* jets, Jets* seeds) {
                      *seeds = *jets;
                      return 0.0;
                    }};
  FusedPasses passes(shape, sweep.precision);
  return rate(18.0 * 800 * 2 * width * width,
              [&] { return passes.add_gradient(sweep, &gradient[width + 1], gradient.data()); });
}

// The rates of the Gram matrix and of its Cholesky factor.
std::pair<double, double> normal_equations(int rows, int columns) {
  Rows<double> jacobian = padded_zeros<double>(rows, columns);
  Rows<double> upper = padded_zeros<double>(columns, columns), factor;
  jacobian.leftCols(columns).setRandom();
  const double forming = rate(1.0 * rows * columns * (columns + 1), [&] {
    gram(jacobian, columns, upper);
    return upper(0, 0);
  });
  return {forming, rate(std::pow(columns, 3) / 3, [&] {
            factor = upper;
            return eliminate(factor, columns, columns) ? 1 : NAN;
          })};
}

void print_all() {
  const double singles = peak<float>(), doubles = peak<double>();
  const auto row = [](const std::string& name, double speed, double most) {
    std::cout << formatted("| {} | {:.0f} | {:.0f} |\n", name, speed, 100 * speed / most);
  };
  std::cout << "| Kernel | GFLOP/s | % of the peak |\n|---|---|---|\n";
  row("Peak, single precision", singles, singles);
  for (const int width : {64, 128})
    row(formatted("Jets and gradient of 3 x {}", width), epoch(width), singles);
  row("Peak, double precision", doubles, doubles);
  for (const auto& [rows, columns] : {std::pair{320, 261}, {32, 17}}) {
    const auto [forming, factorising] = normal_equations(rows, columns);
    row(formatted("Gram matrix of {} x {}", rows, columns), forming, doubles);
    row(formatted("Cholesky factor of {}", columns), factorising, doubles);
  }
}

}  // namespace
}  // namespace hailpinn

int main() try { hailpinn::print_all(); } catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
