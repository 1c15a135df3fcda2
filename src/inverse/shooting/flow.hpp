#pragma once

// The integrator of the fits: Dormand-Prince 5(4) on the state and its sensitivities together.
// Its steps do not follow the samples, which are read from a quintic between them.

#include "inverse/shooting/model.hpp"
#include "inverse/shooting/tangent.hpp"
#include "physics/dormand_prince.hpp"

namespace hailpinn {

// The lanes of the derivatives: two by the start, then those by the unknown coefficients that fit.
inline constexpr int kStartLane = 1, kTermLane = 3;
inline constexpr int kMostLanes = 48;

// Calls pass.operator()<Width>(first) until each unknown has had a lane, those from `first` on in
// that pass. False as soon as one gives false.
template <int MostLanes = kMostLanes>
bool in_passes(int unknowns, auto pass) {
  if (kTermLane + unknowns <= 8) return pass.template operator()<8>(0);
  if (kTermLane + unknowns <= 16) return pass.template operator()<16>(0);
  for (int first = 0; first < unknowns; first += MostLanes - kTermLane) {
    if (!pass.template operator()<MostLanes>(first)) return false;
  }
  return true;
}

template <int Width>
class Dynamics {
 public:
  using T = Tangent<Width>;

  // With derivatives by as many unknowns as have room, from the `first` on.
  Dynamics(const Setup& setup, Values coefficients, int first)
      : system(setup.at(coefficients)),
        first(first),
        count(std::clamp(setup.terms() - first, 0, std::max(Width - kTermLane, 0))) {
    for (Term term = 0; term < kTermCount; ++term) {
      factors_[term][0] = system.law.coefficients[term];
      if (system.law.has(term)) active_ |= 1U << term;
    }
    const auto sought = std::span(setup.unknown).subspan(std::min(first, setup.terms()), count);
    weights_ = sought.subspan(count_plain(sought));
    for (const Unknown& each : sought.first(count_plain(sought))) {
      const int lane = weight_lane_++;
      if (is_typed(each.term)) continue;
      factors_[each.term][lane] = 1;
      active_ |= 1U << each.term;
    }
  }

  // The sum of the terms whose bits are set in `terms`.
  [[nodiscard, gnu::always_inline]] T sum(const T& u, const T& v, double load,
                                          unsigned terms = ~0U) const {
    const TermInput input = system.law.input({u[0], v[0]}, load);
    T total{};
    Slopes slopes;
    const auto add = [&](Term term, const Slopes& part) __attribute__((always_inline)) {
      total += factors_[term] * part.value;
      Law::add(system.law.coefficients[term], part, slopes);
    };
    const unsigned wanted = active_ & terms;
    for_each_term([&](Term term, auto formula) __attribute__((always_inline)) {
      if (!is_learned(term) && (wanted >> term & 1U) != 0) add(term, formula(input));
    });
    // All that a network needs is behind one test, which the other laws pass by.
    if ((wanted & (1U << kPotentialTerm | 1U << kDissipationTerm)) != 0) [[unlikely]] {
      for_each_term([&](Term term, auto formula) __attribute__((always_inline)) {
        if (is_learned(term) && (wanted >> term & 1U) != 0) add(term, formula(input));
      });
      if (Width > 1 && !weights_.empty()) total += by_weights(u[0], v[0], terms);
    }
    if constexpr (Width > 1) total += slopes_only_ * (slopes.by_u * u + slopes.by_v * v);
    return total;
  }

  System system;
  int first, count;

 private:
  [[nodiscard, gnu::noinline, gnu::pure]] T by_weights(double u, double v, unsigned terms) const {
    T slopes;
    slopes_by(weights_, system.law, {{u, v}}, &slopes[weight_lane_]);
    for (int lane = weight_lane_; const Unknown& each : weights_)
      slopes[lane++] *= terms >> each.term & 1U;
    return slopes;
  }

  T factors_[kTermCount] = {};
  T slopes_only_ = T::ones_from(1);
  unsigned active_ = 0;
  std::span<const Unknown> weights_;
  int weight_lane_ = kTermLane;
};

// A record's load as an integrator meets it: no step passes a corner of its spline, which the error
// estimate would not see.
class LoadCursor {
 public:
  LoadCursor(const Track& track, double t) : load_(track.load.get()), margin_(1e-6 * track.step) {
    if (!load_) return;
    const Values times = load_->times();
    piece_ = std::clamp<int>(index_at(times, t) - 1, 0, std::ssize(times) - 2);
  }

  [[nodiscard]] double operator()(double t) const {
    if (!load_) return 0;
    const auto& times = load_->times();
    return load_->on_piece(piece_, std::clamp(t, times.front(), times.back()));
  }

  // Moves on to `t`, and gives the step to take from there.
  double limit(double t, double step) {
    if (!load_) return step;
    const auto& times = load_->times();
    const double past = t + margin_;
    while (piece_ + 2 < times.size() && times[piece_ + 1] < past) ++piece_;
    const double room = times[piece_ + 1] - t;
    return times[piece_ + 1] < past ? step : room / std::ceil(room / (1.1 * step));
  }

 private:
  const Spline* load_;
  double margin_;
  size_t piece_ = 0;
};

// The first step of a leg, the most that it may take, and the one after a step with this error.
inline double first_step(const Track& track, const Leg& leg) {
  return 0.5 * track.half_cycle * std::pow(leg.tolerance, 0.2);
}
inline double most_steps(const Track& track, const Leg& leg) {
  // A wild step of a fit may put first contact ages before the record.
  const double longest = 3 * (track.time.back() - track.time[0] + track.half_cycle);
  return 2e4 + std::min(std::abs(leg.end - leg.start.t), longest) *
                   (3e3 / track.half_cycle + 30 / track.step);
}
inline double step_after(double h, double error) {
  return h * (error < 1e4 ? std::min(0.8 / std::sqrt(std::sqrt(error)), 4.0) : 0.1);
}

// The error estimate does not see a step of friction that lies between two stages.
inline double step_within_friction(const Law& law, double step, double v, double a) {
  return law.has(kSignTerm) ? std::min(step, 0.7 * (std::abs(v) + law.sign_width) / std::abs(a))
                            : step;
}

// The quintic from 0 to 1 that has the displacement, velocity and acceleration of both ends.
template <class T>
[[gnu::always_inline]] inline void fit_quintic(T* c, double h, const T& u0, const T& v0,
                                               const T& a0, const T& u, const T& v, const T& a) {
  c[0] = u0;
  c[1] = h * v0;
  c[2] = (h * h / 2) * a0;
  const T gap = u - c[0] - c[1] - c[2], slope = h * v - c[1] - 2.0 * c[2];
  const T bend = (h * h / 2) * a - c[2];
  c[5] = 6.0 * gap - 3.0 * slope + bend;
  c[4] = slope - 3.0 * gap - 2.0 * c[5];
  c[3] = gap - c[4] - c[5];
}

// Damping takes the derivatives by the start down to subnormal numbers, which are very slow.
template <class T>
[[gnu::always_inline]] inline T flushed(const T& x) {
  const T small = T::ones_from(0) * 1e-200;
  return x + small - small;
}

// See error_growth(). The two lanes of the start are by u and by u'.
template <class T>
double growth_of(const T& u, const Track& track, double elapsed) {
  return (std::abs(u[kStartLane]) + std::abs(u[kStartLane + 1]) * track.speed / track.length) /
         (1 + elapsed / track.half_cycle / 20);
}

template <int Width>
class Flow {
 public:
  using T = Tangent<Width>;
  struct Point {
    T u, v;
  };

  // The motion over one step, or in free flight.
  struct Piece {
    T u[6], v[5];  // polynomials in (t - begin) x rate
    double begin = 0, rate = 1;

    [[nodiscard, gnu::always_inline]] Point at(double t) const {
      const double x = (t - begin) * rate;
      return {u[0] + x * (u[1] + x * (u[2] + x * (u[3] + x * (u[4] + x * u[5])))),
              v[0] + x * (v[1] + x * (v[2] + x * (v[3] + x * v[4])))};
    }
  };

  Flow(const Dynamics<Width>& dynamics, const Track& track, const Leg& leg)
      : dynamics_(dynamics),
        track_(track),
        t_(leg.start.t),
        end_(leg.end),
        tolerance_(leg.tolerance),
        step_(first_step(track, leg)),
        budget_(most_steps(track, leg)),
        load_(track, t_) {
    const Knot& knot = leg.start;
    now_.u[0] = knot.u;
    now_.v[0] = knot.v;
    if constexpr (Width > 1) {
      now_.u[kStartLane] = leg.by_onset ? -knot.v : leg.by_u;
      now_.v[kStartLane + 1] = leg.by_v;
      before_ = now_;
      // A later first contact is the same as a start further back along the motion.
      if (leg.by_onset) now_.v[kStartLane] = dynamics.sum(now_.u, now_.v, 0)[0];
    } else {
      before_ = now_;
    }
    a_ = -dynamics.sum(now_.u, now_.v, load_(t_));
    fly(before_);
  }

  [[nodiscard]] double end() const { return end_; }
  [[nodiscard]] double reached() const { return t_; }
  [[nodiscard]] bool separated() const { return separated_; }
  [[nodiscard]] bool flying() const { return flying_; }  // before first contact, or after the last
  [[nodiscard]] const Point& point() const { return now_; }

  // Steps until at(t) holds. False if the law runs away or is too stiff to follow.
  [[nodiscard, gnu::always_inline]] bool reach(double t) {
    while (t > t_ || (t == t_ && flying_ && !separated_)) {
      if (!advance()) return false;
    }
    return true;
  }

  [[nodiscard]] const Piece& piece() const { return piece_; }
  [[nodiscard]] Point at(double t) const { return piece_.at(t); }

  bool advance() {
    if (separated_) {
      fly(now_);
      t_ = kInfinity;
      return true;
    }
    for (; budget_ > 0; --budget_) {
      if (try_step(next_step())) break;
    }
    constexpr double kFar = 1e4;
    if (--budget_ < 0 || !(std::abs(now_.u[0]) < kFar * track_.length)) return false;
    if (dynamics_.system.unilateral() && margin(now_) <= 0) separate();
    return true;
  }

 private:
  double next_step() {
    const double step = std::min(step_, track_.half_cycle);
    return load_.limit(t_, step_within_friction(dynamics_.system.law, step, now_.v[0], a_[0]));
  }

  bool try_step(double h) {
    using Pair = std::array<T, 2>;
    const DormandPrince<T, 2> trial({now_.u, now_.v}, {now_.v, a_}, t_, h,
                                    [&](double t, const Pair& y) __attribute__((always_inline)) {
                                      return Pair{y[1], -dynamics_.sum(y[0], y[1], load_(t))};
                                    });
    const T &u = trial.end[0], &v = trial.end[1], &a = trial.end_rate[1];
    const double error =
        h *
        (std::abs(trial.error[0][0]) / track_.length + std::abs(trial.error[1][0]) / track_.speed) /
        tolerance_;
    step_ = step_after(h, error);
    if (!(error <= 1)) return false;

    fit_quintic(piece_.u, h, now_.u, now_.v, a_, u, v, a);
    begin_piece(1 / h, false);
    t_ += h;
    now_ = {flushed(u), flushed(v)};
    a_ = flushed(a);
    return true;
  }

  void begin_piece(double rate, bool flying) {
    piece_.begin = t_;
    piece_.rate = rate;
    flying_ = flying;
    for (int k = 0; k < 5; ++k) piece_.v[k] = ((k + 1) * rate) * piece_.u[k + 1];
  }

  void fly(const Point& from) {
    for (T& c : piece_.u) c = T{};
    piece_.u[0] = from.u;
    piece_.u[1] = from.v;
    begin_piece(1, true);
  }

  [[nodiscard]] double margin(const Point& point) const {
    return dynamics_.system.contact_margin({point.u[0], point.v[0]});
  }

  // Cuts the last step at separation, which the Illinois method finds.
  void separate() {
    double low = piece_.begin, inside = margin(at(low)), outside = margin(now_), cut = low;
    for (int pass = 0, side = 0; pass < 40 && inside > 0 && outside < 0; ++pass) {
      const double last = std::exchange(cut, low + (t_ - low) * inside / (inside - outside));
      if (std::abs(cut - last) * piece_.rate < 1e-9) break;
      const double here = margin(at(cut));
      const int now = here > 0 ? 1 : -1;
      (now > 0 ? low : t_) = cut;
      (now > 0 ? inside : outside) = here;
      if (std::exchange(side, now) == now) (now > 0 ? outside : inside) /= 2;
    }
    if (outside < 0) t_ = cut;
    now_ = at(t_);
    if constexpr (Width > 1) {
      // If u reaches zero with some force left, moving that instant changes the exit speed.
      T change = now_.u * (dynamics_.system.law.contact_force({now_.u[0], now_.v[0]}) / now_.v[0]);
      change[0] = 0;
      if (now_.v[0] < 0) now_.v += change;
    }
    separated_ = true;
  }

  const Dynamics<Width>& dynamics_;
  const Track& track_;
  Point now_{}, before_{};
  T a_;
  Piece piece_;
  double t_, end_;
  double tolerance_, step_, budget_;
  LoadCursor load_;
  bool flying_ = true, separated_ = false;
};

}  // namespace hailpinn
