#include "forward/frame.hpp"

#include "physics/event_solver.hpp"

namespace hailpinn {

namespace {

template <class Speeds>
Speeds position(const Frame& frame, const Speeds& speeds) {
  using std::log;
  if (frame.logarithmic) return log(speeds / frame.low) * (1 / log(frame.high / frame.low));
  return (speeds - frame.low) * (1 / (frame.high - frame.low));
}

// Whether a typed law leaves a striker at rest, as far as some times show.
bool rests(const System& system, const Family& family) {
  constexpr int kTimes = 61;
  FullEquation equation(system, family.high);
  FullEquation::Point point;
  for (int i = 0; i < (family.duration ? kTimes : 1); ++i) {
    point.t = family.duration.value_or(0) * i / kTimes;
    equation.complete(point);
    if (point.rate != FullEquation::Vector{}) return false;
  }
  return true;
}

// The fastest shot passes every displacement and speed that the others do. It is tried only where
// there are speeds to mirror.
bool typed_odd(const System& system, const Family& family) {
  return family.low < 0 && family.high > 0 && !remembers(system) &&
         odd_along(system, family.shot(std::max(-family.low, family.high)));
}

}  // namespace

double Family::slowest() const {
  double nearest = -low > high ? low : high;
  for (const double v0 : listed.empty() ? std::vector{low, high} : listed) {
    if (v0 != 0 && std::abs(v0) < std::abs(nearest)) nearest = v0;
  }
  // A range through rest has no such speed, so it takes its lowest tenth for that.
  return listed.empty() && low <= 0 && high >= 0 ? nearest / 10 : nearest;
}

Frame Frame::of(const System& system, const Family& family, double time_scale) {
  Frame frame{family.low, family.high};
  const bool from_rest = family.u0 == 0 && !system.law.has(Role::forcing) &&
                         (!system.formula || rests(system, family));
  frame.mirrored = from_rest && system.law.odd() && !system.unilateral() &&
                   (!system.formula || typed_odd(system, family));
  if (frame.mirrored) {
    frame.low = std::max({0.0, family.low, -family.high});
    frame.high = std::max(-family.low, family.high);
  }
  frame.logarithmic = system.unilateral() && frame.low > 0;
  const bool zero_listed = std::ranges::count(family.listed, 0.0) > 0;
  frame.proportional = from_rest && !zero_listed && (frame.low != 0 || frame.high != 0);
  frame.time_nodes = Lagrange(Eigen::VectorXd::Zero(1));
  frame.log_times = Eigen::VectorXd::Constant(1, std::log(time_scale));
  return frame;
}

double Frame::coordinate(double speed) const { return single() ? 0.5 : position(*this, speed); }

void Frame::to_coordinates(Eigen::ArrayXd& speeds) const { speeds = position(*this, speeds); }

double Frame::speed(double coordinate) const {
  return logarithmic ? low * std::pow(high / low, coordinate) : std::lerp(low, high, coordinate);
}

double Frame::time_scale(double speed) const {
  return std::exp(time_nodes.weights(coordinate(speed)).dot(log_times));
}

}  // namespace hailpinn
