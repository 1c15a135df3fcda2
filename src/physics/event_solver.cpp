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

constexpr size_t kMostPoints = kMostSteps / 4;  // each may be several times the size of a Node
constexpr double kLongestContact = 1e9;         // s

// The steps taken so far, and the motion between them.
class Trajectory {
 public:
  Trajectory(const System& system, const Shot& shot)
      : equation(system, shot.v0),
        sizes{std::abs(shot.u0), std::abs(shot.v0)},
        system_(system),
        duration_(shot.duration),
        last_{.deepest = shot.u0, .y = {shot.u0, shot.v0}} {
    constexpr size_t kUsualSteps = 500;
    times_.reserve(kUsualSteps);
    rows_.reserve(kUsualSteps * row_size());
    equation.complete(last_);
    keep(Method::explicit_pair);
  }

  FullEquation equation;
  FullEquation::Vector sizes;  // the largest magnitudes so far
  int turns = 0;

  [[nodiscard]] const Point& last() const { return last_; }
  [[nodiscard]] bool separated() const { return separation_.has_value(); }
  [[nodiscard]] bool ended() const { return last_.t >= duration_.value_or(INFINITY) || over_; }

  // Takes a step from the last point, or the part of it up to a turn that the law must remember.
  void add(const Point& end, Method method) {
    check_finite(end);
    check_interrupt(std::ssize(times_));
    const double speed = last_.y[1];
    copy(end, last_);
    keep(method);
    if (remembers(system_) && speed > 0 && end.y[1] <= 0) {
      last_ = first_where([](const Point& point) { return point.y[1] <= 0; });
      times_.pop_back();
      methods_.pop_back();
      rows_.resize(rows_.size() - row_size());
      keep(method);
    }
    turns += speed * end.y[1] < 0 ? 1 : 0;
    for (int k = 0; k < equation.size(); ++k) sizes[k] = std::max(sizes[k], std::abs(last_.y[k]));
    if (!system_.unilateral() || separation_) return;
    const auto apart = [](const Point& point) { return point.y[1] <= 0 && point.force == 0; };
    if (apart(last_)) separation_ = first_where(apart).t;
    if (duration_) return;
    // Its weight has turned it back before it could leave, or it has long since come to rest.
    const bool turned = system_.gravity > 0 && speed < 0 && last_.y[1] >= 0;
    const bool still = last_.t * sizes[1] > 1e3 * sizes[0];
    if (!separation_ && system_.gravity > 0 && (turned || still)) duration_ = last_.t;
    over_ = separation_ || still || last_.t > kLongestContact;
  }

  // Where a table's load may jump, the next step needs a rate of its own.
  void pass_corner() {
    const double t = std::exchange(last_.t, std::nextafter(last_.t, INFINITY));
    equation.complete(last_);
    last_.t = t;
    keep(Method::explicit_pair);
  }

  Response response() && {
    Path path{.knots = times_, .flies = true, .separation = separation_};
    const auto self = std::make_shared<Trajectory>(std::move(*this));
    path.at = [self](double t) { return self->at(t).state(); };
    path.sample = [self](double t) { return self->at(t).sample(); };
    return {self->system_, std::move(path), self->duration_};
  }

 private:
  // A row has the force, u_max, and each entry of y with its rate.
  [[nodiscard]] size_t row_size() const { return 2 + 2 * static_cast<size_t>(equation.size()); }

  // Most laws use a few entries of a point, and copying the rest would take as long as a step.
  void copy(const Point& from, Point& to) const {
    to.t = from.t, to.deepest = from.deepest, to.force = from.force;
    for (int k = 0; k < equation.size(); ++k) to.y[k] = from.y[k], to.rate[k] = from.rate[k];
  }

  void keep(Method method) {
    last_.deepest = std::max(last_.deepest, last_.y[0]);
    times_.push_back(last_.t);
    methods_.push_back(method);
    rows_.push_back(last_.force);
    rows_.push_back(last_.deepest);
    for (int k = 0; k < equation.size(); ++k) {
      rows_.push_back(last_.y[k]);
      rows_.push_back(last_.rate[k]);
    }
  }

  // Explicit steps are short wherever the motion has a kink or a quick state, so a polynomial joins
  // their ends. Inside an implicit one, the motion is a shorter step of the same kind.
  const Point& at(double t) {
    Point& point = asked_.end;
    if (t == point.t) return point;
    // Times mostly come in order, so the last step and the next are tried before a search.
    const auto within = [&](size_t i) {
      return i + 1 < times_.size() && t >= times_[i] && t < times_[i + 1];
    };
    if (!within(step_)) ++step_;
    if (!within(step_))
      step_ = std::upper_bound(times_.begin() + 1, times_.end(), t) - times_.begin() - 1;
    const double *from = &rows_[step_ * row_size()], *to = from + row_size();
    const double begin = point.t = times_[step_];
    point.force = from[0];
    point.deepest = from[1];
    for (int k = 0; k < equation.size(); ++k)
      point.y[k] = from[2 + 2 * k], point.rate[k] = from[3 + 2 * k];
    if (t <= begin || step_ + 1 == times_.size()) return point;
    if (const Method method = methods_[step_ + 1]; method != Method::explicit_pair) {
      equation.step(Point(point), t - begin, method, asked_);
      point.t = t;
      return point;
    }
    const double end = times_[step_ + 1];
    const State state =
        between({begin, {from[2], from[4]}, from[5]}, {end, {to[2], to[4]}, to[5]}, t);
    point.y[0] = state.u, point.y[1] = state.v;
    for (int k = 2; k < equation.size(); ++k) {
      point.y[k] = cubic_between({point.y[k], point.rate[k]}, {to[2 + 2 * k], to[3 + 2 * k]},
                                 end - begin, (t - begin) / (end - begin));
    }
    point.t = t;
    equation.complete(point);
    return point;
  }

  // In the last step. By bisection, since a force that has ended is 0 and has no sign to follow.
  Point first_where(auto holds) {
    double before = times_.end()[-2], found = times_.back();
    while (found - before > 1e-12 * found) {
      const double middle = (before + found) / 2;
      (holds(at(middle)) ? found : before) = middle;
    }
    const Point point = at(found);
    asked_.end.t = NAN;
    return point;
  }

  void check_finite(const Point& point) const {
    const auto bounded = [](double x) { return std::abs(x) < 1e100; };
    if (std::all_of(point.y.begin(), point.y.begin() + equation.size(), bounded)) return;
    throw Failure(formatted(
        "the law runs away or is not a number at t = {:.4g} s, where u = {:.4g} m and v = {:.4g} "
        "m/s: check its signs, roots and divisions, or for an impact set system.contact = "
        "\"unilateral\"",
        last().t, last().y[0], last().y[1]));
  }

  const System& system_;
  std::optional<double> duration_, separation_;
  bool over_ = false;
  Point last_;
  std::vector<double> times_, rows_;
  std::vector<Method> methods_;  // of the step to each point
  size_t step_ = 0;              // that was last asked for
  FullEquation::Step asked_{{.t = NAN}};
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

// Steps of at most `longest`, to the end or until it has gone far enough.
void follow(Trajectory& path, const Load& load, const Shot& shot, double tolerance, double longest,
            auto enough) {
  const double end = shot.duration.value_or(INFINITY), unit = shot.duration.value_or(1e-3);
  Method method = Method::explicit_pair;
  FullEquation::Step trial;
  size_t steps = 0;
  for (double step = 1e-6 * unit; !path.ended() && !enough();) {
    const double t = path.last().t, stop = std::min(end, load.next_stop(t));
    const bool last = step >= stop - t;
    const double h = last ? stop - t : step;
    path.equation.step(path.last(), h, method, trial);
    const double error = error_of(trial, path, tolerance);
    // No step makes the relative error small where a state sets out from 0 with a root or a jump.
    const double shortest = 1e-14 * std::max(t, 1e-3 * unit);
    if (error > 1 || !last)
      step = std::clamp(next_step(h, error), shortest, std::max(longest, shortest));
    if (error > 1 && h > shortest) continue;
    if (last) trial.end.t = stop;
    path.add(trial.end, method);
    if (load.table && path.last().t == stop && stop < end) path.pass_corner();

    // Now and then the other method is tried. The implicit one costs about twenty explicit steps.
    const bool stiff = method == Method::extrapolation;
    ++steps;
    if (steps % 50 != 0 || (!stiff && steps % 500 != 0)) continue;
    const Method other = stiff ? Method::explicit_pair : Method::extrapolation;
    const double worth = stiff ? step / 10 : 20 * step;
    path.equation.step(path.last(), worth, other, trial);
    if (error_of(trial, path, tolerance) <= 1) {
      method = other;
      step = worth;
    }
    if (steps >= kMostPoints || (steps == kMostPoints / 20 && shot.duration && t < end / 1000)) {
      throw TooManySteps(formatted(
          "the reference solver would need over {} steps, and has reached t = {:.4g} s: the "
          "duration is too long, or the force jumps to and fro; for friction that sticks, write "
          "tanh(v / e) in place of sign(v)",
          kMostPoints, t));
    }
  }
}

}  // namespace

Response solve_events_adaptively(const System& system, const Shot& shot, double tolerance) {
  Trajectory path(system, shot);
  // A law of t may hold a pulse of its own, which steps from rest would pass by.
  follow(path, system.load, shot, tolerance, shot.duration.value_or(INFINITY) / 200,
         [] { return false; });
  return std::move(path).response();
}

FullEquation::Vector early_sizes(const System& system, const Shot& shot) {
  Trajectory path(system, shot);
  const bool moving = shot.u0 != 0 || shot.v0 != 0;
  const auto all_moved = [&] {
    return std::count(path.sizes.begin(), path.sizes.begin() + path.equation.size(), 0.0) == 0;
  };
  follow(path, system.load, shot, 1e-3, shot.duration.value_or(INFINITY) / (moving ? 10 : 200),
         [&] { return (path.turns >= 2 && all_moved()) || path.separated(); });
  return path.sizes;
}

bool odd_along(const System& system, const Shot& shot) try {
  Trajectory path(system, shot);
  FullEquation mirror(system, -shot.v0);
  Point image;
  const auto differs = [&] {
    image.t = path.last().t;
    for (int k = 0; k < mirror.size(); ++k) image.y[k] = -path.last().y[k];
    mirror.complete(image);
    const auto opposite = [](double a, double b) { return std::abs(a + b) <= 1e-12 * std::abs(a); };
    return !std::equal(image.rate.begin(), image.rate.begin() + mirror.size(),
                       path.last().rate.begin(), opposite);
  };
  follow(path, system.load, shot, 1e-4, shot.duration.value_or(INFINITY) / 200, differs);
  return path.ended();
} catch (const Failure&) {
  return false;
}

Response solve_events_evenly(const System& system, const Shot& shot, long steps) {
  const double end =
      shot.duration ? *shot.duration : solve_events_adaptively(system, shot, 1e-6).end();
  Trajectory path(system, shot);
  FullEquation::Step next;
  for (long done = 1; !path.ended(); ++done) {
    const double stop = end * (static_cast<double>(done) / static_cast<double>(steps));
    // A turn may cut a step in two.
    while (path.last().t < stop && !path.ended()) {
      path.equation.step(path.last(), stop - path.last().t, Method::trapezoid, next);
      next.end.t = stop;
      path.add(next.end, Method::trapezoid);
      if (system.load.table) path.pass_corner();
    }
  }
  return std::move(path).response();
}

}  // namespace hailpinn
