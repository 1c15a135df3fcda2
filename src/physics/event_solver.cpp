#include "physics/event_solver.hpp"

#include "base/format.hpp"
#include "base/interrupt.hpp"
#include "physics/adaptive.hpp"
#include "physics/dormand_prince.hpp"
#include "physics/full_equation.hpp"
#include "physics/trajectory.hpp"

namespace hailpinn {
namespace {

using Point = FullEquation::Point;
using Method = FullEquation::Method;

constexpr size_t kMostPoints = kMostSteps / 4;  // each is four times the size of a Node
constexpr double kLongestContact = 1e9;         // s

// The steps taken so far. Between two, the motion is a shorter step from the first, which is as
// accurate across a kink and in a stiff state as the steps themselves.
class Trajectory {
 public:
  Trajectory(const System& system, const Shot& shot)
      : equation(system, shot), system_(system), duration_(shot.duration) {
    points_.push_back({0, {shot.u0, shot.v0}, shot.u0});
    sizes = {std::abs(shot.u0), std::abs(shot.v0)};
  }

  FullEquation equation;
  FullEquation::Vector sizes;  // the largest magnitudes so far

  [[nodiscard]] const Point& last() const { return points_.back(); }
  [[nodiscard]] size_t steps() const { return methods_.size(); }
  [[nodiscard]] bool ended() const { return last().t >= duration_.value_or(INFINITY) || over_; }

  // Takes a step from the last point, or the part of it up to a turn that the law must remember.
  void add(Point end, Method method) {
    const Point from = last();
    check_finite(end);
    check_interrupt(std::ssize(methods_));
    if (system_.formula && system_.formula->remembers && from.y[1] > 0 && end.y[1] <= 0)
      end = first_where(from, end, method, [](const Point& point) { return point.y[1] <= 0; });
    end.deepest = std::max(end.deepest, end.y[0]);
    points_.push_back(end);
    methods_.push_back(method);
    for (int k = 0; k < equation.size(); ++k) sizes[k] = std::max(sizes[k], std::abs(end.y[k]));
    if (!system_.unilateral() || separation_) return;
    const auto apart = [&](const Point& point) {
      return point.y[1] <= 0 && sample(point).force == 0;
    };
    if (apart(end)) separation_ = first_where(from, end, method, apart).t;
    if (duration_) return;
    // Its weight has turned it back before it could leave, or it has long since come to rest.
    const bool turned = system_.gravity > 0 && from.y[1] < 0 && end.y[1] >= 0;
    const bool still = end.t * sizes[1] > 1e3 * sizes[0];
    if (!separation_ && system_.gravity > 0 && (turned || still)) duration_ = end.t;
    over_ = separation_ || still || end.t > kLongestContact;
  }

  Response response() && {
    Path path{.separation = separation_};
    for (const Point& point : points_) path.knots.push_back(point.t);
    const auto self = std::make_shared<Trajectory>(std::move(*this));
    path.at = [self](double t) {
      const FullEquation::Vector& y = self->at(t).y;
      return State{y[0], y[1], y[2]};
    };
    path.sample = [self](double t) { return self->sample(self->at(t)); };
    return {self->system_, std::move(path), self->duration_};
  }

 private:
  const Point& at(double t) {
    if (asked_ && asked_->t == t) return *asked_;
    const size_t i =
        std::ranges::upper_bound(points_.begin() + 1, points_.end(), t, {}, &Point::t) -
        points_.begin() - 1;
    if (t <= points_[i].t || i == methods_.size()) return points_[i];
    asked_ = equation.step(points_[i], t - points_[i].t, methods_[i]).end;
    asked_->t = t;
    return *asked_;
  }

  Sample sample(const Point& point) {
    const double a = equation.rate(point.t, point.y, point.deepest)[1];
    return {point.t, point.y[0], point.y[1], a, equation.force()};
  }

  // By bisection, since a force that has ended is 0 and has no sign to follow.
  Point first_where(const Point& from, Point found, Method method, auto holds) {
    for (double before = from.t, gap = 1e-12 * found.t; found.t - before > gap;) {
      const Point middle = equation.step(from, (before + found.t) / 2 - from.t, method).end;
      if (holds(middle)) {
        found = middle;
      } else {
        before = middle.t;
      }
    }
    return found;
  }

  void check_finite(const Point& point) const {
    if (std::ranges::all_of(point.y, [](double x) { return std::abs(x) < 1e100; })) return;
    throw Failure(formatted(
        "the law runs away or is not a number at t = {:.4g} s, where u = {:.4g} m and v = {:.4g} "
        "m/s: check its signs, roots and divisions, or for an impact set system.contact = "
        "\"unilateral\"",
        last().t, last().y[0], last().y[1]));
  }

  const System& system_;
  std::optional<double> duration_, separation_;
  bool over_ = false;
  std::vector<Point> points_;
  std::vector<Method> methods_;  // of the step from each point
  std::optional<Point> asked_;
};

// Over what is allowed; infinite if it is not a number. A typed law has no natural scales, so the
// small absolute part is a share of the largest value so far.
double error_of(const FullEquation::Step& step, const Trajectory& so_far, double tolerance) {
  const Point& from = so_far.last();
  double error = 0;
  for (int k = 0; k < so_far.equation.size(); ++k) {
    if (!std::isfinite(step.error[k])) return INFINITY;
    const double size =
        1e-3 * so_far.sizes[k] + std::max(std::abs(from.y[k]), std::abs(step.end.y[k]));
    if (step.error[k] != 0) error = std::max(error, std::abs(step.error[k]) / (tolerance * size));
  }
  return error;
}

}  // namespace

Response solve_events_adaptively(const System& system, const Shot& shot, double tolerance) {
  Trajectory path(system, shot);
  const double end = shot.duration.value_or(INFINITY), unit = shot.duration.value_or(1e-3);
  // A law of t may hold a pulse of its own, which steps from rest would pass by.
  const double longest = shot.duration ? end / 200 : INFINITY;
  Method method = Method::explicit_pair;
  for (double step = 1e-6 * unit; !path.ended();) {
    const double t = path.last().t, stop = std::min(end, system.load.next_stop(t));
    const bool last = step >= stop - t;
    const double h = last ? stop - t : step;
    FullEquation::Step trial = path.equation.step(path.last(), h, method);
    const double error = error_of(trial, path, tolerance);
    // No step makes the relative error small where a state sets out from 0 with a root or a jump.
    const double shortest = 1e-14 * std::max(t, 1e-3 * unit);
    if (error > 1 || !last)
      step = std::clamp(next_step(h, error), shortest, std::max(longest, shortest));
    if (error > 1 && h > shortest) continue;
    if (last) trial.end.t = stop;
    path.add(trial.end, method);

    // Now and then the other method is tried. The implicit one costs about twenty explicit steps.
    const bool stiff = method == Method::extrapolation;
    if (path.steps() % (stiff ? 50 : 500) != 0) continue;
    const Method other = stiff ? Method::explicit_pair : Method::extrapolation;
    const double worth = stiff ? step / 10 : 20 * step;
    if (error_of(path.equation.step(path.last(), worth, other), path, tolerance) <= 1) {
      method = other;
      step = worth;
    }
    if (path.steps() >= kMostPoints ||
        (path.steps() == kMostPoints / 20 && shot.duration && t < end / 1000)) {
      throw TooManySteps(formatted(
          "the reference solver would need over {} steps, and has reached t = {:.4g} s: the "
          "duration "
          "is too long, or the force jumps to and fro; for friction that sticks, write tanh(v / e) "
          "in place of sign(v)",
          kMostPoints, t));
    }
  }
  return std::move(path).response();
}

Response solve_events_evenly(const System& system, const Shot& shot, long steps) {
  const double end =
      shot.duration ? *shot.duration : solve_events_adaptively(system, shot, 1e-6).end();
  Trajectory path(system, shot);
  for (long done = 1; !path.ended(); ++done) {
    const double stop = end * (static_cast<double>(done) / static_cast<double>(steps));
    // A turn may cut a step in two.
    while (path.last().t < stop && !path.ended()) {
      Point next = path.equation.step(path.last(), stop - path.last().t, Method::trapezoid).end;
      next.t = stop;
      path.add(next, Method::trapezoid);
    }
  }
  return std::move(path).response();
}

}  // namespace hailpinn
