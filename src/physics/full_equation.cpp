#include "physics/full_equation.hpp"

#include <Eigen/LU>

namespace hailpinn {
namespace {

using Vector = FullEquation::Vector;
constexpr int kMost = FullEquation::kMostSize;
using Column = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, kMost>;
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, 0, kMost, kMost>;
using Rate = std::function<Column(double t, const Column& y)>;

// Partial pivoting would bring in Eigen's blocked kernels, which are for far larger matrices.
Eigen::FullPivLU<Matrix> factorise(double h, const Matrix& by_y) {
  Eigen::FullPivLU<Matrix> solver(Matrix::Identity(by_y.rows(), by_y.cols()) - h * by_y);
  solver.setThreshold(0);  // the states have any units, so no pivot is too small
  return solver;
}

// By differences: both implicit methods keep their order with any matrix, and need it only to be
// stable.
Matrix jacobian(const Rate& rate, double t, const Column& y, const Column& slope, double h) {
  Matrix result(y.size(), y.size());
  for (int k = 0; k < y.size(); ++k) {
    const double change = 1e-8 * std::abs(y[k]) + 1e-10 * std::abs(h * slope[k]) + 1e-100;
    result.col(k) = (rate(t, y + change * Column::Unit(y.size(), k)) - slope) / change;
  }
  return result.unaryExpr([](double x) { return std::isfinite(x) ? x : 0; });
}

// The change of y, and an estimate of its error, by Bader and Deuflhard's rule. It looks at both
// ends of the step, so no kink can hide from it.
std::pair<Column, Column> extrapolate(const Rate& rate, double t, const Column& y,
                                      const Column& slope, double h) {
  constexpr std::array kParts{2, 6, 10, 14};
  const Matrix by_y = jacobian(rate, t, y, slope, h);
  // Without the slope in time, a stiff state that follows a load would need tiny steps.
  const double later = std::nextafter(t + 1e-4 * h, INFINITY);
  const Column by_t = (rate(later, y) - slope) / (later - t);
  std::array<Column, kParts.size()> table;
  for (int n = 0; n < std::ssize(kParts); ++n) {
    const double part = h / kParts[n];
    const auto solver = factorise(part, by_y);
    Column last = solver.solve(Column(part * (slope + part * by_t)));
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
Column trapezoid(const Rate& rate, double t, const Column& y, const Column& slope, double h) {
  Column change = Column::Zero(y.size());
  for (int iteration = 0; iteration < 20; ++iteration) {
    const Column end = y + change, end_slope = rate(t + h, end);
    const Matrix by_y = jacobian(rate, t + h, end, end_slope, h);
    const auto solver = factorise(h / 2, by_y);
    const Column correction = solver.solve(Column(h / 2 * (slope + end_slope) - change));
    change += correction;
    if ((correction.array().abs() <= 1e-9 * (y.array().abs() + change.array().abs())).all()) break;
  }
  return change;
}

}  // namespace

FullEquation::FullEquation(const System& system, double v0, Leaving leaving)
    : system_(system),
      leaving_(leaving),
      size_(2 + further_states(system)),
      first_typed_(system.law.has(kHysteresisTerm) ? 3 : 2),
      mass_(system.mass.value_or(1)),
      per_mass_(1 / mass_),
      outputs_(size_) {
  for (Term term = 0; term < kTermCount; ++term)
    has_terms_ |= system.law.has(term) && kTerms[term].role != Role::forcing;
  if (!system.formula) return;
  code_ = &system.formula->evaluate;
  inputs_[Formula::v0] = v0;
  inputs_[Formula::mass] = mass_;
  std::ranges::copy(system.parameters, &inputs_[Formula::first_state + system.formula->states()]);
}

// Leaves the outputs of the code, and the force. False if the striker is free of the contact.
template <int Size>
[[gnu::always_inline]] inline bool FullEquation::apply(const MachineCode* code, double t,
                                                       const Vector& y, double deepest,
                                                       Vector& rate) {
  const Law& law = system_.law;
  const int size = Size > 0 ? Size : size_;
  const bool hysteretic = size > 2 && first_typed_ > 2;
  const int first_typed = hysteretic ? 3 : 2;
  const State state{y[0], y[1], hysteretic ? y[2] : 0};
  const double load = system_.load(std::min(t, latest_load_));
  const bool outside = system_.unilateral() && state.u <= 0;
  double force =
      has_terms_ ? system_.contact_force(state) : law.coefficients[kConstTerm] + system_.gravity;
  const double push = law.coefficients[kLoadTerm] * load + system_.gravity;
  double a = push - force;
  if (code) {
    inputs_[Formula::u] = state.u;
    inputs_[Formula::v] = state.v;
    inputs_[Formula::t] = t;
    inputs_[Formula::load] = load;
    inputs_[Formula::u_max] = std::max(deepest, state.u);
    const int states = size - first_typed;
    for (int k = 0; k < states; ++k) inputs_[Formula::first_state + k] = y[first_typed + k];
    double* out = outputs_.data();
    (*code)(out, inputs_.data());
    // A root of u has no value off the surface, and takes the one on it.
    if (outside && std::any_of(out, out + 2 + states, [](double x) { return std::isnan(x); })) {
      inputs_[Formula::u] = 0;
      (*code)(out, inputs_.data());
    }
    for (int k = 0; k < states; ++k) rate[first_typed + k] = out[2 + k];
    force += out[0] * per_mass_;
    a -= out[1] * per_mass_;
  }
  bool apart = false;
  if (system_.unilateral() && (outside || force <= 0)) {
    // A damper pushes from the very instant of first contact.
    const bool landing = state.u == 0 && state.v > 0 && force > 0;
    const bool held = leaving_ == Leaving::held && state.v < 0;
    apart = !(landing || held) || !std::isfinite(force + a);
  }
  force_ = apart ? 0 : mass_ * force;
  rate[0] = state.v;
  rate[1] = apart ? push : a;
  if (hysteretic) rate[2] = apart ? 0 : law.hysteresis.rate(state).value;
  return !apart;
}

void FullEquation::complete(Point& point) {
  apply(code_, point.t, point.y, point.deepest, point.rate);
  point.force = force_;
}

void FullEquation::complete(Point& point, Tangent& tangent) {
  if (!slopes_) {
    slopes_ = &system_.formula->slopes();
    outputs_.resize(size_ + slopes_->entries.size());
  }
  const bool acts = apply(&slopes_->evaluate, point.t, point.y, point.deepest, point.rate);
  point.force = force_;
  auto& [by_y, by_deepest] = tangent;
  for (int i = 0; i < size_; ++i) by_y[i] = {};
  by_deepest = {};
  by_y[0][1] = 1;
  if (acts && has_terms_) {
    const Slopes force = system_.law.at(point.state());
    by_y[1] = {-force.by_u, -force.by_v, -force.by_z};
    if (first_typed_ > 2) {
      const Slopes flow = system_.law.hysteresis.rate(point.state());
      by_y[2] = {0, flow.by_v, flow.by_z};
    }
  }
  const int states = size_ - first_typed_;
  const double* next = outputs_.data() + 2 + states;
  for (const auto [output, input] : slopes_->entries) {
    const double slope = *next++;
    if (output == 0 || (output == 1 && !acts) || !std::isfinite(slope)) continue;
    const int row = output == 1 ? 1 : first_typed_ + output - 2;
    const int state = input - Formula::first_state;
    const double value = output == 1 ? -slope * per_mass_ : slope;
    if (input == Formula::u_max) {
      (point.y[0] < point.deepest ? by_deepest[row] : by_y[row][0]) += value;
    } else if (input == Formula::v) {
      by_y[row][1] += value;
    } else if (input == Formula::u && inputs_[Formula::u] == point.y[0]) {
      by_y[row][0] += value;
    } else if (state >= 0 && state < states) {
      by_y[row][first_typed_ + state] += value;
    }
  }
}

template <int Size>
void FullEquation::explicit_step(const Point& from, double h, Step& step) {
  const int size = Size > 0 ? Size : size_;
  pair_.take(from.y, from.rate, from.t, h, size,
             [&](double t, const Vector& y, Vector& rate)
                 __attribute__((always_inline)) { apply<Size>(code_, t, y, from.deepest, rate); });
  for (int k = 0; k < size; ++k) {
    step.end.y[k] = pair_.end[k];
    step.end.rate[k] = pair_.end_rate[k];
    step.error[k] = h * pair_.error[k];
  }
  step.end.force = force_;
}

// The trapezoidal rule by substitution. False if the step is too long for that to settle.
bool FullEquation::short_trapezoid(const Point& from, double h, Point& end) {
  for (int k = 0; k < size_; ++k) end.y[k] = from.y[k] + h * from.rate[k];
  for (int iteration = 0; iteration < 8; ++iteration) {
    complete(end);
    bool settled = true;
    for (int k = size_ - 1; k >= 0; --k) {
      const double change = h / 2 * (from.rate[k] + (k == 0 ? end.y[1] : end.rate[k]));
      const double before = std::exchange(end.y[k], from.y[k] + change);
      settled &=
          std::abs(end.y[k] - before) < 1e-11 * (std::abs(from.y[k]) + std::abs(change)) + 1e-300;
    }
    if (settled) return true;
  }
  return false;
}

void FullEquation::implicit_step(const Point& from, double h, Method method, Step& step) {
  Point at = from;
  const Rate rate = [&](double t, const Column& y) -> Column {
    at.t = t;
    std::ranges::copy(y, at.y.begin());
    complete(at);
    return Column::Map(at.rate.data(), size_);
  };
  const double t = std::nextafter(from.t, INFINITY);
  const Column y = Column::Map(from.y.data(), size_), slope = rate(t, y);
  const auto [change, error] =
      method == Method::trapezoid
          ? std::pair<Column, Column>{trapezoid(rate, t, y, slope, h), 0 * y}
          : extrapolate(rate, t, y, slope, h);
  std::ranges::copy(error, step.error.begin());
  rate(from.t + h, y + change);
  step.end = at;
}

void FullEquation::step(const Point& from, double h, Method method, Step& step) {
  step.end.t = from.t + h;
  step.end.deepest = from.deepest;
  if (system_.load.table) latest_load_ = std::nextafter(step.end.t, 0.0);
  if (method != Method::explicit_pair) {
    if (method != Method::trapezoid || !short_trapezoid(from, h, step.end))
      implicit_step(from, h, method, step);
  } else if (size_ == 2) {
    explicit_step<2>(from, h, step);
  } else if (size_ == 3) {
    explicit_step<3>(from, h, step);
  } else {
    explicit_step<0>(from, h, step);
  }
  latest_load_ = INFINITY;
}

}  // namespace hailpinn
