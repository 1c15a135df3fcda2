#pragma once

// Integrates RigDynamics over one leg, as Flow does the bare oscillator, and locates its events: a
// landing, and a turn that the law remembers or jumps at.
//
// In a contact, derivatives are taken at a fixed time since its start, and `shift_` is that of the
// start itself. They then set out from 0, and a force like sqrt(u) u' does not make them singular.

#include "base/roots.hpp"
#include "inverse/rig/rig_dynamics.hpp"

namespace hailpinn {

template <int Width>
class RigFlow {
 public:
  using T = Tangent<Width>;
  using Equation = RigDynamics<Width>;
  using Vector = Equation::Vector;

  RigFlow(const Setup& setup, const Track& track, Values parameters, const Sought& sought,
          int first)
      : dynamics(setup, track, parameters, sought, first), track_(track), load_(track, 0) {}

  Equation dynamics;

  // The state of a knot, in the order of RigLayout.
  [[nodiscard]] T knot_state(const Leg& leg, int index) const {
    if (index > 1) return dynamics.state(leg.start, index);
    T x = Equation::constant(index == 1 ? leg.start.v : leg.by_onset ? leg.start.t : leg.start.u);
    if constexpr (Width > 1)
      x[kStartLane + index] = index == 1 ? leg.by_v : leg.by_u || leg.by_onset;
    return x;
  }

  // Sets out on one of `legs`. Only in the last does the striker land again: before, the next
  // bounce has a leg of its own.
  void begin(std::span<const Leg> legs, size_t k, int samples, bool settled = false) {
    const Leg& leg = legs[k];
    const RigLayout& rig = track_.rig;
    const bool strikes = track_.impact && (k == 0 || !track_.bounces.empty());
    for (int i = 0; i < dynamics.moving; ++i) {
      y_[i] = knot_state(leg, i);
      if (i > 1 && !is_free(track_, k, i)) y_[i] = Equation::constant(y_[i][0]);
      sizes_[i] = i < rig.first_filter ? 1e-300 : sensor_of(i).size;
    }
    if (k == 0) y_[1] = times(y_[1], dynamics.speed_factor);
    onset_ = Equation::constant(t_ = leg.start.t);
    if (leg.by_onset) onset_ = std::exchange(y_[0], {});
    shift_ = T::ones_from(1) * onset_;
    dynamics.begin(leg, k == 0 || strikes ? y_[1] : Equation::constant(legs[0].start.v),
                   t_ + (track_.impact ? -legs[0].start.t : track_.record->origin), samples);
    load_ = {track_, t_};
    tolerance_ = leg.tolerance;
    step_ = first_step(track_, leg);
    // A flight takes few steps, however long it is.
    budget_ =
        most_steps(track_, dynamics.system().unilateral() ? Leg{{0}, 3 * track_.half_cycle} : leg) /
        (!leg.hasty                           ? 1
         : dynamics.moving > rig.first_filter ? 8
                                              : 40);
    lands_ = k + 1 == legs.size();
    flying_ = dynamics.system().unilateral() && y_[0][0] < 0;
    if (settled) dynamics.settle(instant(t_, shift_), y_);
    restart();
  }

  [[nodiscard]] double began() const { return begin_; }  // the last step
  [[nodiscard]] double reached() const { return t_; }
  [[nodiscard]] bool flying() const { return flying_; }
  [[nodiscard]] const Vector& point() const { return y_; }
  [[nodiscard]] T age(double t) const { return Equation::constant(t) - onset_; }

  // Steps until at(t) holds. False if the law runs away or is too stiff to follow.
  [[nodiscard]] bool reach(double t) {
    while (!(t < t_)) {
      if (std::isnan(t_) || !advance()) return false;
    }
    return true;
  }

  bool advance() {
    for (; budget_ > 0; --budget_) {
      double step = flying_ ? step_ : std::min(step_, track_.half_cycle);
      step = step_within_friction(dynamics.system().law, step, y_[1][0], rate_[1][0]);
      if (try_step(load_.limit(t_, step))) break;
    }
    constexpr double kFar = 1e4;
    return --budget_ >= 0 && (flying_ || std::abs(y_[0][0]) < kFar * track_.length);
  }

  // The states at a time within the last step.
  const Vector& at(double t) {
    states_at((t - begin_) * per_time_, asked_);
    return asked_;
  }
  // Gives u or u' at each of several such times.
  [[gnu::always_inline]] void along(int state, Values times, auto use) const {
    const Polynomial c = pieces_[state];
    for (const double begin = begin_, per_time = per_time_; const double t : times) {
      const double x = (t - begin) * per_time;
      use(c[0] + x * (c[1] + x * (c[2] + x * (c[3] + x * (c[4] + x * c[5])))));
    }
  }
  [[nodiscard]] double rate_at(double t, int state) const {
    double sum = 0;
    for (int k = 5; k > 0; --k) sum = sum * (t - begin_) * per_time_ + k * pieces_[state][k][0];
    return sum * per_time_;
  }
  // At the states that were last asked for, or others.
  Equation::Forces forces(double t, const Vector& y) {
    return dynamics.forces({age(t), load_(t), flew_}, y);
  }

 private:
  using Polynomial = std::array<T, 6>;

  [[nodiscard]] const Trace& sensor_of(int state) const {
    size_t c = 0;
    while (c + 1 < track_.traces.size() &&
           (state >= track_.rig.first_ringing || state >= track_.rig.sensors[c + 1].filter))
      ++c;
    return track_.traces[c];
  }

  [[nodiscard]] Equation::Instant instant(double t, const T& shift) const {
    return {age(t) + shift, load_(t), flying_};
  }
  void restart() { dynamics.rate(instant(t_, shift_), y_, rate_); }

  bool try_step(double h) {
    const int moving = dynamics.moving;
    trial_.take(y_, rate_, t_, h, moving, [&](double t, const Vector& y, Vector& slope) {
      dynamics.rate(instant(t, shift_), y, slope);
    });
    double error =
        std::abs(trial_.error[0][0]) / track_.length + std::abs(trial_.error[1][0]) / track_.speed;
    for (int i = 2; i < moving; ++i) {
      // A typed state has no scale but its own, and sets out from 0.
      const double own = i < track_.rig.first_filter
                             ? std::abs(trial_.end[i][0]) +
                                   0.1 * track_.half_cycle * std::abs(trial_.end_rate[i][0])
                             : 0;
      error += std::abs(trial_.error[i][0]) / std::max(sizes_[i], own);
    }
    error *= h / tolerance_;
    step_ = step_after(h, error);
    // No step makes the error small where the force jumps.
    if (!(error <= 1) && !(h < 1e-9 * track_.half_cycle && std::isfinite(error))) return false;

    fit_pieces(h);
    const T shift = shift_;
    const double v = y_[1][0];
    for (int i = 0; i < moving; ++i) {
      y_[i] = flushed(trial_.end[i]);
      rate_[i] = flushed(trial_.end_rate[i]);
      sizes_[i] = std::max(sizes_[i], std::abs(y_[i][0]));
    }
    t_ += h;
    flew_ = flying_;
    meet_events(v);
    // From here on, the pieces are at fixed times.
    for (int i = 0; Width > 1 && i < moving; ++i) {
      for (int k = 0; k < (i < 2 ? 5 : 3); ++k)
        pieces_[i][k] += -(k + 1) * per_time_ * pieces_[i][k + 1][0] * shift;
    }
    return true;
  }

  // A quintic for u, its slope for u', and cubics for the rest.
  void fit_pieces(double h) {
    begin_ = t_;
    per_time_ = 1 / h;
    const Vector &end = trial_.end, &end_rate = trial_.end_rate;
    fit_quintic(pieces_[0].data(), h, y_[0], y_[1], rate_[1], end[0], end[1], end_rate[1]);
    for (int k = 0; k < 5; ++k) pieces_[1][k] = (k + 1) * per_time_ * pieces_[0][k + 1];
    for (int i = 2; i < dynamics.moving; ++i) {
      Polynomial& c = pieces_[i];
      c[0] = y_[i];
      c[1] = h * rate_[i];
      const T gap = end[i] - c[0] - c[1];
      c[3] = h * end_rate[i] - c[1] - 2.0 * gap;
      c[2] = gap - c[3];
    }
  }

  void states_at(double x, Vector& y) const {
    for (int i = 0; i < dynamics.moving; ++i) {
      const Polynomial& c = pieces_[i];
      y[i] = c[0] + x * (c[1] + x * (c[2] + x * (i < 2 ? c[3] + x * (c[4] + x * c[5]) : c[3])));
    }
  }

  // Cuts the last step where a state passes 0.
  void cut_at_root(int state) {
    const auto value = [&](double x) {
      double sum = 0;
      for (int k = 5; k >= 0; --k) sum = sum * x + pieces_[state][k][0];
      return sum;
    };
    const double first = value(0), last = value(1);
    const double x = first * last < 0 ? find_root(value, {0, first}, {1, last}, 1e-12) : 1;
    states_at(x, y_);
    t_ = begin_ + x / per_time_;
  }

  void meet_events(double v_before) {
    const Formula* formula = dynamics.system().formula.get();
    const double v = y_[1][0];
    if (flying_ && lands_ && v > 0 && y_[0][0] > 0) return land();
    if (formula && !flying_ && v_before * v < 0 &&
        (formula->jumps || (formula->remembers && v < 0)))
      return turn(std::copysign(1e-100, v));
    if (dynamics.system().unilateral() && !flying_ && y_[0][0] < 0) {
      flying_ = true;
      restart();
    }
  }

  void land() {
    cut_at_root(0);
    restart();
    const T later = -1 / y_[1][0] * (T::ones_from(1) * y_[0]);
    for (int i = 1; i < dynamics.moving; ++i) y_[i] += rate_[i][0] * later;
    y_[0] = {};
    shift_ += later;
    flying_ = false;
    step_ = std::min(step_, 0.1 * track_.half_cycle);
    restart();
  }

  // `onward` is a speed next to 0, with the sign that follows the turn.
  void turn(double onward) {
    cut_at_root(1);
    if (const int deepest = track_.rig.deepest; deepest >= 0 && y_[0][0] > y_[deepest][0])
      y_[deepest] = y_[0];
    y_[1][0] = -onward;
    dynamics.rate(instant(t_, shift_), y_, asked_);
    y_[1][0] = onward;
    restart();
    if (Width == 1 || asked_[1][0] == 0) return;
    // A turn that comes later has the rates from before it for longer.
    const T later = -1 / asked_[1][0] * (T::ones_from(1) * y_[1]);
    for (int i = 1; i < dynamics.moving; ++i) y_[i] += (asked_[i][0] - rate_[i][0]) * later;
    restart();
  }

  const Track& track_;
  LoadCursor load_;
  Vector y_, rate_, asked_;
  std::array<double, RigLayout::kMostMoving> sizes_{};
  DormandPrince<T, RigLayout::kMostMoving> trial_;
  std::array<Polynomial, RigLayout::kMostMoving> pieces_;
  T onset_, shift_;
  double t_ = 0, begin_ = 0, per_time_ = 0, tolerance_ = 0, step_ = 0, budget_ = 0;
  bool lands_ = false, flying_ = false, flew_ = false;
};

}  // namespace hailpinn
