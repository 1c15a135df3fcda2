#include "physics/full_equation.hpp"

#include <Eigen/LU>

#include "physics/dormand_prince.hpp"

namespace hailpinn {
namespace {

using Vector = FullEquation::Vector;
constexpr int kSize = std::tuple_size_v<Vector>;
using Column = Eigen::Matrix<double, kSize, 1>;
using Matrix = Eigen::Matrix<double, kSize, kSize>;
using Rate = std::function<Column(double t, const Column& y)>;

// By differences: both implicit methods keep their order with any matrix, and need it only to be
// stable.
Matrix jacobian(const Rate& rate, double t, const Column& y, const Column& slope, double h,
                int size) {
  Matrix result = Matrix::Zero();
  for (int k = 0; k < size; ++k) {
    const double change = 1e-8 * std::abs(y[k]) + 1e-10 * std::abs(h * slope[k]) + 1e-100;
    result.col(k) = (rate(t, y + change * Column::Unit(k)) - slope) / change;
  }
  return result.unaryExpr([](double x) { return std::isfinite(x) ? x : 0; });
}

// The change of y, and an estimate of its error, by Bader and Deuflhard's rule. It looks at both
// ends of the step, so no kink can hide from it.
std::pair<Column, Column> extrapolate(const Rate& rate, double t, const Column& y,
                                      const Column& slope, double h, int size) {
  constexpr std::array kParts{2, 6, 10, 14};
  const Matrix by_y = jacobian(rate, t, y, slope, h, size);
  std::array<Column, kParts.size()> table;
  for (int n = 0; n < std::ssize(kParts); ++n) {
    const double part = h / kParts[n];
    const Eigen::PartialPivLU<Matrix> solver(Matrix::Identity() - part * by_y);
    Column last = solver.solve(Column(part * slope));
    Column& change = table[n] = last;
    for (int i = 1; i <= kParts[n]; ++i) {
      const Column more = solver.solve(Column(part * rate(t + i * part, y + change) - last));
      change += i < kParts[n] ? last += 2 * more : more;
    }
    // Aitken and Neville's scheme, in place.
    for (int j = n; j > 0; --j) {
      const double ratio = static_cast<double>(kParts[n]) / kParts[j - 1];
      table[j - 1] = table[j] + (table[j] - table[j - 1]) / (ratio * ratio - 1);
    }
  }
  return {table[0], table[0] - table[1]};
}

// Where the force jumps there may be no solution, and the last try stands.
Column trapezoid(const Rate& rate, double t, const Column& y, const Column& slope, double h,
                 int size) {
  Column change = Column::Zero();
  for (int iteration = 0; iteration < 20; ++iteration) {
    const Column end = y + change, end_slope = rate(t + h, end);
    const Matrix by_y = jacobian(rate, t + h, end, end_slope, h, size);
    const Eigen::PartialPivLU<Matrix> solver(Matrix::Identity() - h / 2 * by_y);
    const Column correction = solver.solve(Column(h / 2 * (slope + end_slope) - change));
    change += correction;
    if ((correction.array().abs() <= 1e-9 * (y.array().abs() + change.array().abs())).all()) break;
  }
  return change;
}

}  // namespace

FullEquation::FullEquation(const System& system, const Shot& shot) : system_(system) {
  if (!system.formula) return;
  const int states = static_cast<int>(system.formula->text.states.size());
  size_ += states;
  inputs_[Formula::v0] = shot.v0;
  inputs_[Formula::mass] = system.mass.value_or(1);
  std::ranges::copy(system.parameters, &inputs_[Formula::first_state + states]);
}

Vector FullEquation::rate(double t, const Vector& y, double deepest) {
  const Law& law = system_.law;
  const State state{y[0], y[1], y[2]};
  const double load = system_.load(t), mass = system_.mass.value_or(1);
  double force = system_.contact_force(state), braking = force;
  // The two forces come first, where the rates of u' and z will stand.
  Vector slope{state.v};
  const bool outside = system_.unilateral() && state.u <= 0;
  if (const auto& formula = system_.formula) {
    std::ranges::copy(std::array{state.u, state.v, t, load, std::max(deepest, state.u)},
                      inputs_.data());
    std::copy(&y[3], y.data() + size_, &inputs_[Formula::first_state]);
    formula->evaluate(&slope[1], inputs_.data());
    force += slope[1] / mass;
    braking += slope[2] / mass;
    // A rate with a root of u has no value off the surface, and takes the one on it.
    if (outside &&
        std::any_of(&slope[3], slope.data() + size_, [](double x) { return std::isnan(x); })) {
      inputs_[Formula::u] = 0;
      formula->evaluate(&slope[1], inputs_.data());
    }
  }
  // A damper pushes from the very instant of first contact.
  const bool landing = state.u == 0 && state.v > 0 && std::isfinite(force + braking);
  const bool apart = system_.unilateral() && ((outside && !landing) || force <= 0);
  force_ = apart ? 0 : mass * force;
  slope[1] = law.coefficients[kLoadTerm] * load + system_.gravity - (apart ? 0 : braking);
  slope[2] = !apart && law.has(kHysteresisTerm) ? law.hysteresis.rate(state).value : 0;
  return slope;
}

FullEquation::Step FullEquation::step(const Point& from, double h, Method method) {
  // A load may jump at either end of the step, and is seen from inside.
  const double first = std::nextafter(from.t, INFINITY);
  const double last = std::max(first, std::nextafter(from.t + h, 0.0));
  const auto inside = [&](double t, const Vector& y) {
    return rate(std::clamp(t, first, last), y, from.deepest);
  };
  Step result{{from.t + h, from.y, from.deepest}, inside(from.t, from.y)};
  if (method == Method::explicit_pair) {
    const DormandPrince<double, kSize> pair(from.y, result.start_rate, from.t, h, inside);
    result.end.y = pair.end;
    for (int k = 0; k < kSize; ++k) result.error[k] = h * pair.error[k];
    return result;
  }
  const Rate as_columns = [&](double t, const Column& y) -> Column {
    Vector at;
    std::ranges::copy(y, at.begin());
    return Column::Map(inside(t, at).data());
  };
  const Column y = Column::Map(from.y.data()), slope = Column::Map(result.start_rate.data());
  if (method == Method::trapezoid) {
    Column::Map(result.end.y.data()) += trapezoid(as_columns, from.t, y, slope, h, size_);
  } else {
    const auto [change, error] = extrapolate(as_columns, from.t, y, slope, h, size_);
    Column::Map(result.end.y.data()) += change;
    Column::Map(result.error.data()) = error;
  }
  return result;
}

}  // namespace hailpinn
