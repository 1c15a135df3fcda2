#pragma once

// The integrator of the fits: Dormand-Prince 5(4) on the state and its sensitivities together.
// Its steps do not follow the samples, which are read from a quintic between them.

#include "inverse/setup.hpp"
#include "inverse/shooting/tangent.hpp"

namespace hailpinn {

// The lanes of the derivatives: two by the start, then those by the unknown coefficients that fit.
inline constexpr int kStartLane = 1, kTermLane = 3;

// Calls use.operator()<Width>() with lanes enough for this many unknown coefficients.
template <class Use>
auto with_lanes(int terms, Use use) {
  if (kTermLane + terms <= 8) return use.template operator()<8>();
  if (kTermLane + terms <= 16) return use.template operator()<16>();
  return use.template operator()<kTermLane + kMostCoefficients>();
}

template <int Width>
class Dynamics {
 public:
  using T = Tangent<Width>;

  Dynamics(const Setup& setup, Values coefficients) : system(setup.system) {
    system.law = setup.law(coefficients);
    for (Term term = 0; term < kTermCount; ++term) {
      factors_[term][0] = system.law.coefficients[term];
      if (system.law.has(term)) active_ |= 1U << term;
    }
    const int plain = count_plain(setup.unknown);
    if (kTermLane + setup.terms() <= Width) weights_ = std::span(setup.unknown).subspan(plain);
    weight_lane_ = kTermLane + plain;
    for (int j = 0; j < plain && kTermLane + j < Width; ++j) {
      factors_[setup.unknown[j].term][kTermLane + j] = 1;
      active_ |= 1U << setup.unknown[j].term;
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
  int weight_lane_ = 0;
};

// The error allowed in a step, as a share of the motion. The mean of many samples resolves far less
// than their noise, and errors gather until the damping has forgotten them.
inline double tolerance(const Law& law, const Track& track, const Motion& motion) {
  const double drag = (law.at({0, track.speed}).value - law.at({}).value) / track.speed;
  const double memory = std::min(track.end - track.start.t, 2 / std::max(drag, 1e-300));
  const double resolved = noise_share(track, motion) / std::sqrt(track.time.size());
  return std::clamp(0.03 * motion.slack * resolved / (1 + memory / track.half_cycle), 1e-13,
                    std::min(1e-6 * motion.slack, 1e-5));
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

  // Follows `motion` from knot `index` to the next, or to the end of the record.
  Flow(const Dynamics<Width>& dynamics, const Track& track, const Motion& motion, size_t index)
      : dynamics_(dynamics), track_(track), t_(motion.knots[index].t) {
    const Knot& knot = motion.knots[index];
    end_ = index + 1 < motion.knots.size() ? motion.knots[index + 1].t : track.time.back();
    tolerance_ = tolerance(dynamics.system.law, track, motion);
    step_ = 0.5 * track.half_cycle * std::pow(tolerance_, 0.2);
    budget_ = 2e4 + std::abs(end_ - t_) * (3e3 / track.half_cycle + 30 / track.step);
    if (track.load) {
      const Values times = track.load->times();
      load_piece_ = std::clamp<int>(index_at(times, t_) - 1, 0, std::ssize(times) - 2);
    }

    now_.u[0] = knot.u;
    now_.v[0] = knot.v;
    if constexpr (Width > 1) {
      const bool onset = index == 0 && track.onset_free;
      now_.u[kStartLane] = onset ? -knot.v : index > 0 || track.u0_free;
      now_.v[kStartLane + 1] = index > 0 || track.v0_free;
      before_ = now_;
      // A later first contact is the same as a start further back along the motion.
      if (onset) now_.v[kStartLane] = dynamics.sum(now_.u, now_.v, 0)[0];
    } else {
      before_ = now_;
    }
    a_ = -dynamics.sum(now_.u, now_.v, load(t_));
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
  [[nodiscard]] double load(double t) const {
    if (!track_.load) return 0;
    const auto& times = track_.load->times();
    return track_.load->on_piece(load_piece_, std::clamp(t, times.front(), times.back()));
  }

  // The error estimate sees neither a corner of the load's spline nor a step of friction that lies
  // between two stages.
  double next_step() {
    double step = std::min(step_, track_.half_cycle);
    if (const Law& law = dynamics_.system.law; law.has(kSignTerm)) {
      step = std::min(step, 0.7 * (std::abs(now_.v[0]) + law.sign_width) / std::abs(a_[0]));
    }
    if (!track_.load) return step;
    const auto& times = track_.load->times();
    const double past = t_ + 1e-6 * track_.step;
    while (load_piece_ + 2 < times.size() && times[load_piece_ + 1] < past) ++load_piece_;
    const double room = times[load_piece_ + 1] - t_;
    return times[load_piece_ + 1] < past ? step : room / std::ceil(room / (1.1 * step));
  }

  bool try_step(double h) {
    static constexpr double kTimes[] = {0.2, 0.3, 0.8, 8.0 / 9, 1, 1};
    static constexpr double kStages[6][6] = {
        {0.2},
        {3.0 / 40, 9.0 / 40},
        {44.0 / 45, -56.0 / 15, 32.0 / 9},
        {19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729},
        {9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656},
        {35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84}};
    static constexpr double kError[] = {71.0 / 57600,      0,          -71.0 / 16695, 71.0 / 1920,
                                        -17253.0 / 339200, 22.0 / 525, -1.0 / 40};
    T v[7], a[7], u{};
    v[0] = now_.v;
    a[0] = a_;
    double u_error = kError[0] * v[0][0], v_error = kError[0] * a[0][0];
#pragma GCC unroll 6
    for (int i = 0; i < 6; ++i) {
      T mean_v, mean_a;
      for (int j = 0; j <= i; ++j) {
        mean_v += kStages[i][j] * v[j];
        mean_a += kStages[i][j] * a[j];
      }
      u = now_.u + h * mean_v;
      v[i + 1] = now_.v + h * mean_a;
      a[i + 1] = -dynamics_.sum(u, v[i + 1], load(t_ + kTimes[i] * h));
      u_error += kError[i + 1] * v[i + 1][0];
      v_error += kError[i + 1] * a[i + 1][0];
    }
    const double error =
        h * (std::abs(u_error) / track_.length + std::abs(v_error) / track_.speed) / tolerance_;
    step_ = h * (error < 1e4 ? std::min(0.8 / std::sqrt(std::sqrt(error)), 4.0) : 0.1);
    if (!(error <= 1)) return false;

    // The quintic that has the displacement, velocity and acceleration of both ends.
    T* const c = piece_.u;
    c[0] = now_.u;
    c[1] = h * now_.v;
    c[2] = (h * h / 2) * a_;
    const T gap = u - c[0] - c[1] - c[2], slope = h * v[6] - c[1] - 2.0 * c[2];
    const T bend = (h * h / 2) * a[6] - c[2];
    c[5] = 6.0 * gap - 3.0 * slope + bend;
    c[4] = slope - 3.0 * gap - 2.0 * c[5];
    c[3] = gap - c[4] - c[5];
    begin_piece(1 / h, false);
    t_ += h;
    // Damping takes the derivatives by the start down to subnormal numbers, which are very slow.
    const T small = T::ones_from(0) * 1e-200;
    now_ = {u + small - small, v[6] + small - small};
    a_ = a[6] + small - small;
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
  size_t load_piece_ = 0;
  bool flying_ = true, separated_ = false;
};

}  // namespace hailpinn
