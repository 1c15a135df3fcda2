#pragma once

// One record's equation with all that a typed law and a rig add: the rates of its moving states,
// and what its sensors read. Every number carries its derivatives.

#include <numbers>
#include <ranges>

#include "inverse/shooting/flow.hpp"

namespace hailpinn {

// What a record's derivatives are taken by, beside its first two states. Each has a lane from
// kTermLane on, in this order.
struct Sought {
  std::vector<int> parameters;  // first all of the law's
  std::vector<int> states;

  [[nodiscard]] int size() const { return static_cast<int>(parameters.size() + states.size()); }
};

template <int Width>
class RigDynamics {
 public:
  using T = Tangent<Width>;
  using Vector = std::array<T, RigLayout::kMostMoving>;

  // When and under what load the equation is asked.
  struct Instant {
    T age;  // since the leg began
    double load;
    bool flying;
  };
  struct Forces {
    T contact;  // in N
    T felt;     // the acceleration less gravity, which is what an accelerometer reads
  };

  // With lanes for those of `sought` from the `first` on.
  RigDynamics(const Setup& setup, const Track& track, Values parameters, const Sought& sought,
              int first)
      : terms_(setup, parameters, first),
        track_(track),
        rig_(track.rig),
        sought_(sought),
        first_(first) {
    const auto shared = [&](int index, double otherwise) {
      return index < 0 ? constant(otherwise) : parameter(parameters, setup.terms() + index);
    };
    gravity = shared(rig_.gravity, setup.gravity);
    speed_factor = shared(rig_.speed, 1);
    shared_mass_ = shared(rig_.mass, track.mass);
    cutoff_ = 2 * std::numbers::pi * shared(rig_.cutoff, track.record->filter.cutoff);
    for (size_t c = 0; c < rig_.sensors.size(); ++c)
      shared_gains_[c] = shared(rig_.sensors[c].gain, 1);
    const int found = rig_.modes_found(parameters.subspan(setup.terms()));
    for (int index = rig_.first_mode; std::ssize(modes_) < found; index += kModeParts) {
      modes_.push_back({2 * std::numbers::pi * shared(index + kFrequency, 0),
                        2 * shared(index + kDampingRatio, 0), shared(index + kResidue, 0)});
    }
    moving = rig_.first_ringing + 2 * found;
    const Law& law = system().law;
    const auto acts = [&](Term term) {
      return term != kLoadTerm &&
             (law.has(term) || std::ranges::count(setup.unknown, term, &Unknown::term) > 0);
    };
    has_terms_ = std::ranges::any_of(std::views::iota(0, kTermCount), acts);
    load_gain_ = -setup.mass() * terms_.sum({}, {}, 1, 1U << kLoadTerm);
    if (!system().formula) return;

    const int start = Formula::first_state + (states_ = system().formula->states());
    for (int j = 0; j < std::ssize(system().parameters); ++j) {
      const auto place =
          std::ranges::find(setup.unknown, kTermCount + j, &Unknown::term) - setup.unknown.begin();
      inputs_[start + j] = system().parameters[j];
      if (place < setup.terms()) tangents_[start + j] = parameter(parameters, place);
    }
    if constexpr (Width > 1) slopes_ = &system().formula->slopes();
    outputs_.resize(2 + states_ + (slopes_ ? slopes_->entries.size() : 0));
  }

  T gravity, mass, speed_factor;
  int moving = 2;  // the states that have a rate

  [[nodiscard]] const System& system() const { return terms_.system; }

  [[nodiscard]] static T constant(double value) {
    T x;
    x[0] = value;
    return x;
  }
  [[nodiscard]] T state(const Knot& knot, int index) const {
    const auto place = std::ranges::find(sought_.states, index) - sought_.states.begin();
    return seeded(knot.more[index - 2],
                  place < std::ssize(sought_.states) ? std::ssize(sought_.parameters) + place : -1);
  }

  // Takes the constant states of a leg. `epoch` is what a typed law's t is at its start.
  void begin(const Leg& leg, const T& speed, double epoch, int samples) {
    const auto known = [&](int index) { return index < 0 ? T{} : state(leg.start, index); };
    const T one = constant(1);
    mass = times(shared_mass_, one + known(rig_.own_mass));
    per_mass_ = inverse(mass);
    for (size_t c = 0; const SensorLayout& sensor : rig_.sensors) {
      gains_[c] = times(shared_gains_[c], one + known(sensor.own_gain));
      drifts_[c] = track_.traces[c].size * known(sensor.drift);
      offsets_[c] = std::abs(track_.record->signals[c].offset_sd / track_.record->signals[c].gain) *
                    known(sensor.offset);
      ++c;
    }
    if (rig_.load_error >= 0) {
      // The first two Legendre polynomials, scaled as white noise would fill them.
      const double unit = rig_.load_noise / std::sqrt(samples);
      const T tilt = std::numbers::sqrt3 * unit * known(rig_.load_error + 1);
      load_error_ = {unit * known(rig_.load_error) - tilt, 2 / (leg.end - leg.start.t) * tilt};
    }
    speed_ = speed;
    epoch_ = epoch;
    set_input(Formula::v0, speed);
    set_input(Formula::mass, mass);
  }

  // Also writes the rates of the typed states, if there is a place for them.
  Forces forces(const Instant& now, const Vector& y, T* rates = nullptr) {
    const T &u = y[0], &v = y[1];
    const bool outside = system().unilateral() && (now.flying || u[0] < 0);
    const T load = constant(now.load) + load_error_[0] + now.age[0] * load_error_[1];
    T force, braking;
    if (has_terms_ && !outside) braking = force = system().mass.value_or(1) * terms_.sum(u, v, 0);
    if (system().formula && (!outside || (rates && states_ > 0))) {
      set_input(Formula::u, u);
      set_input(Formula::v, v);
      set_input(Formula::t, now.age + constant(epoch_));
      set_input(Formula::load, load);
      if (rig_.deepest >= 0)
        set_input(Formula::u_max, u[0] >= y[rig_.deepest][0] ? u : y[rig_.deepest]);
      for (int k = 0; k < states_; ++k) set_input(Formula::first_state + k, y[2 + k]);
      evaluate_formula();
      // A rate with a root of u has no value off the surface, and takes the one on it.
      if (outside && std::any_of(&outputs_[2], &outputs_[2] + states_,
                                 [](double x) { return std::isnan(x); })) {
        set_input(Formula::u, {});
        evaluate_formula();
      }
      size_t entry = 0;
      force += output(0, entry);
      braking += output(1, entry);
      for (int k = 0; rates && k < states_; ++k) rates[k] = output(2 + k, entry);
    }
    // Many a law of contact is 0 / 0 at the surface.
    if (outside || (system().unilateral() && (force[0] < 0 || (u[0] == 0 && std::isnan(force[0])))))
      force = braking = {};
    return {force, times(times(load_gain_, load) - braking, per_mass_)};
  }

  void rate(const Instant& now, const Vector& y, Vector& slope) {
    const Forces push = forces(now, y, &slope[2]);
    slope[0] = y[1];
    slope[1] = push.felt + gravity;
    if (rig_.deepest >= 0) slope[rig_.deepest] = {};
    for (size_t c = 0; moving > rig_.first_filter && c < rig_.sensors.size(); ++c) {
      T x = with_ringing(c, true_signal(c, y, push) - approach(c, now.age), y, &slope);
      int i = rig_.sensors[c].filter;
      for (size_t s = 0; i >= 0 && s < rig_.sections.size(); i += rig_.sections[s++].order) {
        const auto& [frequency, damping, order] = rig_.sections[s];
        if (order == 2) slope[i] = frequency * times(cutoff_, y[i + 1]);
        slope[i + order - 1] =
            frequency * times(cutoff_, order == 2 ? x - y[i] - 2 * damping * y[i + 1] : x - y[i]);
        x = y[i];
      }
    }
  }

  // As filters stand after a long time at the present signals.
  void settle(const Instant& now, Vector& y) {
    const Forces push = forces(now, y);
    for (size_t c = 0; c < rig_.sensors.size(); ++c) {
      int i = rig_.sensors[c].filter;
      for (size_t s = 0; i >= 0 && s < rig_.sections.size(); i += rig_.sections[s++].order)
        y[i] = true_signal(c, y, push);
    }
    for (int i = rig_.first_ringing; i < moving; i += 2)
      y[i] = true_signal(rig_.sensors.size() - 1, y, push);
  }

  [[nodiscard]] bool needs_forces() const {
    return track_.traces.back().channel > Channel::velocity;
  }

  // Whether every sensor senses u or u' as it is.
  [[nodiscard]] bool senses_states() const {
    return !needs_forces() && modes_.empty() && rig_.sections.empty();
  }
  // Whether recorded() changes nothing.
  [[nodiscard]] bool is_true(size_t c) const {
    const SensorLayout& sensor = rig_.sensors[c];
    return std::max({sensor.gain, sensor.drift, sensor.offset}) < 0;
  }

  // Through a sensor's ringing and its analogue filter. Without states, before first contact.
  [[nodiscard]] T sensed(size_t c, const T& age, const Vector* y, const Forces& push) const {
    const int filter = rig_.sensors[c].filter;
    if (filter < 0 && !y) return approach(c, age);
    if (filter < 0)
      return approach(c, age) +
             with_ringing(c, true_signal(c, *y, push) - approach(c, age), *y, nullptr);
    double delay = 0;
    for (const Section& section : rig_.sections) delay += section.delay();
    const T before = approach(c, age - delay * inverse(cutoff_));
    return y ? before + (*y)[filter + track_.record->filter.order - rig_.sections.back().order]
             : before;
  }

  // With its gain and drift, and the error of a stated offset.
  [[nodiscard]] T recorded(size_t c, const T& sensed, double t) const {
    const Values time = track_.record->time;
    return times(gains_[c], sensed) + (t - time[0]) / (time.back() - time[0]) * drifts_[c] +
           offsets_[c];
  }

 private:
  struct Mode {
    T rate, twice_damping, residue;
  };

  [[nodiscard]] T seeded(double value, ptrdiff_t place) const {
    T x = constant(value);
    const auto lane = kTermLane + place - first_;
    if (place >= first_ && lane < Width) x[lane] = 1;
    return x;
  }
  [[nodiscard]] T parameter(Values values, int index) const {
    const auto place = std::ranges::find(sought_.parameters, index) - sought_.parameters.begin();
    return seeded(values[index], place < std::ssize(sought_.parameters) ? place : -1);
  }
  [[nodiscard]] static T inverse(const T& x) {
    T result = -1 / (x[0] * x[0]) * x;
    result[0] = 1 / x[0];
    return result;
  }

  [[gnu::always_inline]] void set_input(int input, const T& x) {
    inputs_[input] = x[0];
    if constexpr (Width > 1) tangents_[input] = x;
  }
  void evaluate_formula() {
    (Width > 1 ? slopes_->evaluate : system().formula->evaluate)(outputs_.data(), inputs_.data());
  }
  // By the chain rule over its entries, which begin at `entry`.
  [[gnu::always_inline]] T output(int index, size_t& entry) const {
    T sum;
    if constexpr (Width > 1) {
      const auto& entries = slopes_->entries;
      for (; entry < entries.size() && entries[entry].output == index; ++entry) {
        const double slope = outputs_[2 + states_ + entry];
        if (std::isfinite(slope)) sum += slope * tangents_[entries[entry].input];
      }
    }
    const T slopes_only = T::ones_from(1);
    return slopes_only * sum + outputs_[index] * (T::ones_from(0) - slopes_only);
  }

  [[nodiscard]] T true_signal(size_t c, const Vector& y, const Forces& push) const {
    const Channel channel = track_.traces[c].channel;
    if (channel <= Channel::velocity) return y[static_cast<int>(channel)];
    return channel == Channel::force ? push.contact : push.felt;
  }

  // What a sensor would read if the striker flew on. Filters are given only the departure from it,
  // and so start at rest.
  [[nodiscard]] T approach(size_t c, const T& age) const {
    const Trace& trace = track_.traces[c];
    if (!track_.impact || trace.quiet || !system().unilateral()) return {};
    const T gained = times(gravity, age);
    return trace.channel == Channel::velocity ? speed_ + gained : times(speed_ + 0.5 * gained, age);
  }

  [[nodiscard]] T with_ringing(size_t c, const T& x, const Vector& y, Vector* slope) const {
    if (c + 1 < rig_.sensors.size()) return x;
    T sum = x;
    for (int i = rig_.first_ringing; const auto& [rate, twice_damping, residue] : modes_) {
      const T high = x - y[i] - times(twice_damping, y[i + 1]);
      sum += times(residue, high);
      if (slope) (*slope)[i] = times(rate, y[i + 1]);
      if (slope) (*slope)[i + 1] = times(rate, high);
      i += 2;
    }
    return sum;
  }

  Dynamics<Width> terms_;
  const Track& track_;
  const RigLayout& rig_;
  const Sought& sought_;
  int first_, states_ = 0;
  bool has_terms_;
  double epoch_ = 0;
  T shared_mass_, per_mass_, cutoff_, load_gain_, speed_;
  std::array<T, 2> load_error_;
  std::array<T, kChannelNames.size()> shared_gains_, gains_, drifts_, offsets_;
  std::vector<Mode> modes_;

  const FormulaSlopes* slopes_ = nullptr;
  std::array<double, Formula::kMostInputs> inputs_{};
  std::array<T, Formula::kMostInputs> tangents_;
  std::vector<double> outputs_;
};

}  // namespace hailpinn
