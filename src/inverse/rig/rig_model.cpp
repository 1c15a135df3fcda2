#include "inverse/rig/rig_model.hpp"

#include <numeric>

#include "inverse/rig/rig_flow.hpp"
#include "inverse/shooting/demand.hpp"
#include "inverse/shooting/shooting.hpp"

namespace hailpinn {
namespace {

// Knots that stay are tied only so tightly that no interval feels it, since a descent creeps along
// a tight and curved constraint.
constexpr double kKept = 10;

// Wider tangents of so many states would not stay in the cache.
constexpr int kRigLanes = 16;

using Priors = decltype(FittedRecord::priors);

// It is too large for the stack.
template <int Width>
auto make_flow(const Setup& setup, const Track& track, Values parameters, const Sought& sought,
               int first) {
  return std::make_unique<RigFlow<Width>>(setup, track, parameters, sought, first);
}

int samples_of(const Track& track, const Leg& leg) {
  return std::max(1, index_at(track.time, leg.end) - index_at(track.time, leg.start.t));
}

Priors priors_of(const Setup& setup, const Track& track, const Estimate& estimate, size_t knots) {
  const Record& record = *track.record;
  const RigLayout& rig = track.rig;
  Priors priors;
  const auto add = [&](int state, double mean, double sd) {
    if (state >= 0 && sd > 0 && sd < kInfinity) priors.push_back({state, {mean, sd}});
  };
  // First contact is held near the jump that shows it, if there is one.
  if (track.onset_free) add(0, track.start.t, track.onset_doubt);
  if (!track.impact) add(0, track.start.u, record.u0_sd);
  add(1, track.start.v, record.v0_sd);
  add(rig.own_mass, 0, record.mass_sd / track.mass);
  for (const SensorLayout& sensor : rig.sensors) {
    if (estimate.own_gains && sensor.gain >= 0)
      add(sensor.own_gain, 0, setup.rig[sensor.gain].prior->sd);
    add(sensor.offset, 0, 1);
  }
  for (int k = 0; rig.load_error >= 0 && std::cmp_less(k, knots); ++k) {
    for (const int part : {0, 1}) add(k * rig.size + rig.load_error + part, 0, 1);
  }
  return priors;
}

Sought sought_of(const Setup& setup, const Track& track, const Estimate& estimate, size_t knots) {
  const RigLayout& rig = track.rig;
  Sought sought{std::vector<int>(setup.terms())};
  std::iota(sought.parameters.begin(), sought.parameters.end(), 0);
  const auto add = [&](int index) {
    if (index >= 0) sought.parameters.push_back(setup.terms() + index);
  };
  for (const int index : {rig.mass, rig.gravity, rig.cutoff, rig.speed}) add(index);
  for (const SensorLayout& sensor : rig.sensors) add(estimate.own_gains ? -1 : sensor.gain);
  const int modes = rig.modes_found(estimate.rig);
  for (int part = 0; part < kModeParts * modes; ++part) add(rig.first_mode + part);
  for (int state = 2; state < rig.size; ++state) {
    const bool silent = state >= rig.first_ringing + 2 * modes && state < rig.first_constant;
    const bool shared =
        !estimate.own_gains && std::ranges::count(rig.sensors, state, &SensorLayout::own_gain) > 0;
    if (!silent && !shared && (is_free(track, 0, state) || is_free(track, knots - 1, state)))
      sought.states.push_back(state);
  }
  return sought;
}

// Where the derivatives of one pass go among the columns of a segment, or of a gradient.
template <int Width>
class LaneColumns {
 public:
  LaneColumns(const Sought& sought, int first, int first_parameter) {
    const int parameters = static_cast<int>(sought.parameters.size());
    for (int place = first; place < sought.size() && kTermLane + count_ < Width; ++place)
      columns_[count_++] = place < parameters ? first_parameter + sought.parameters[place]
                                              : sought.states[place - parameters];
  }

  [[gnu::always_inline]] void write(double* line, const Tangent<Width>& value) const {
    line[0] = value[kStartLane];
    line[1] = value[kStartLane + 1];
#pragma GCC unroll 13
    for (int j = 0; j < Width - kTermLane; ++j) {
      if (j < count_) line[columns_[j]] = value[kTermLane + j];
    }
  }

 private:
  std::array<int, Width> columns_{};
  int count_ = 0;
};

class RigShooting final : public ShootingModel {
 public:
  RigShooting(std::shared_ptr<const Setup> setup, const Estimate& estimate, double tightness,
              std::span<const FittedRecord> records)
      : ShootingModel(std::move(setup), estimate, tightness) {
    for (size_t r = 0; const Track& track : setup_->tracks) {
      const std::vector<Knot>& knots = motions_[r].knots;
      sought_.push_back(sought_of(*setup_, track, estimate, knots.size()));
      segments_[r].back().constraints = 0;
      for (const auto& [state, prior] : records[r].priors)
        ++segments_[r][state / track.rig.size].constraints;
      weights_.push_back(tie_weights(track, knots, sought_[r]));
      ++r;
    }
  }

  [[nodiscard]] RecordLayout layout(size_t r, const FittedRecord& record) const override {
    const Track& track = setup_->tracks[r];
    RecordLayout layout = ShootingModel::layout(r, record);
    for (const int state : sought_[r].states) layout.free_states += is_free(track, 0, state);
    // The samples pay for about one of the two errors of each stretch of a noisy load.
    if (track.rig.load_error >= 0) layout.free_states += static_cast<int>(layout.segments.size());
    return layout;
  }

  bool evaluate(Values parameters, size_t r, const FittedRecord& record, std::span<double> outputs,
                std::span<Rows<double>> jacobians) const override {
    const auto pass = [&]<int Width>(int first) {
      return sweep<Width>(parameters, first, r, record, outputs, jacobians);
    };
    return jacobians.empty() ? pass.operator()<1>(0)
                             : in_passes<kRigLanes>(sought_[r].size(), pass);
  }

  [[nodiscard]] std::vector<DerivedQuantity> derive(Values parameters, size_t r,
                                                    const FittedRecord& record) const override {
    const int states = setup_->tracks[r].rig.size;
    std::vector<DerivedQuantity> both(2, {0, std::vector<double>(states + parameters.size())});
    in_passes<kRigLanes>(sought_[r].size(), [&]<int Width>(int first) {
      const LaneColumns<Width> columns(sought_[r], first, states);
      for (size_t q = 0;
           const Tangent<Width>& quantity : demand<Width>(parameters, first, r, record)) {
        both[q].value = quantity[0];
        columns.write(both[q++].gradient.data(), quantity);
      }
      return true;
    });
    return both;
  }

 private:
  // By state, for a jump at a knot: 1 over its size, or 0 if it may jump.
  static std::vector<double> tie_weights(const Track& track, std::span<const Knot> knots,
                                         const Sought& sought) {
    const RigLayout& rig = track.rig;
    std::vector<double> weights(rig.size);
    if (track.bounces.empty())
      std::ranges::copy(std::array{1 / track.length, 1 / track.speed}, weights.begin());
    for (const int state : sought.states) {
      if (!is_free(track, 1, state) || (rig.load_error >= 0 && state >= rig.load_error)) continue;
      double size = 0;
      for (const Knot& knot : knots) size = std::max(size, std::abs(knot.more[state - 2]));
      weights[state] = state < rig.first_constant && size > 0 ? 1 / size : 1;
    }
    return weights;
  }

  // By sensor, and then by sample.
  template <int Width>
  static bool read_sensors(RigFlow<Width>& flow, const Track& track, const Leg& leg,
                           const Segment& segment, auto write) {
    const size_t traces = track.traces.size();
    const Filter& filter = track.record->filter;
    const Values time = track.time.subspan(segment.first, segment.count);
    std::vector<std::vector<Tangent<Width>>> unfiltered(filter.phaseless ? traces : 0);
    const bool direct = flow.dynamics.senses_states();
    for (int i = 0; i < segment.count;) {
      const double t = time[i];
      const bool early = t < leg.start.t;
      if (!early && !flow.reach(t)) return false;
      if (direct && !early) {
        const int first = i;
        while (i < segment.count && time[i] < flow.reached()) ++i;
        for (size_t c = 0; c < traces; ++c) {
          flow.along(
              static_cast<int>(track.traces[c].channel), time.subspan(first, i - first),
              [&, row = first, as_is = flow.dynamics.is_true(c)](const Tangent<Width>& x) mutable {
                write(c, row, as_is ? x : flow.dynamics.recorded(c, x, time[row]));
                ++row;
              });
        }
        continue;
      }
      const auto* y = early ? nullptr : &flow.at(t);
      const auto push = y && flow.dynamics.needs_forces() ? flow.forces(t, *y)
                                                          : typename RigDynamics<Width>::Forces{};
      for (size_t c = 0; c < traces; ++c) {
        const Tangent<Width> sensed = flow.dynamics.sensed(c, flow.age(t), y, push);
        filter.phaseless ? unfiltered[c].push_back(sensed)
                         : write(c, i, flow.dynamics.recorded(c, sensed, t));
      }
      ++i;
    }
    for (size_t c = 0; c < unfiltered.size() && !time.empty(); ++c) {
      filter_both_ways(filter, track.rig.sections, track.step, unfiltered[c]);
      for (int i = 0; i < segment.count; ++i)
        write(c, i, flow.dynamics.recorded(c, unfiltered[c][i], time[i]));
    }
    return true;
  }

  template <int Width>
  bool sweep(Values parameters, int first, size_t r, const FittedRecord& record,
             std::span<double> outputs, std::span<Rows<double>> jacobians) const {
    using T = Tangent<Width>;
    const Track& track = setup_->tracks[r];
    const Motion now = motion(r, record);
    const auto flow = make_flow<Width>(*setup_, track, parameters, sought_[r], first);
    const std::vector<Leg> legs = legs_of(flow->dynamics.system(), track, now);
    const int size = track.rig.size;
    auto prior = record.priors.begin();
    for (size_t k = 0, done = 0; const Segment& segment : segments_[r]) {
      const Leg& leg = legs[k];
      const LaneColumns<Width> columns(sought_[r], first, size + segment.link);
      // The copies let the compiler keep in registers what the stores might otherwise change.
      const auto write = [columns, values = &outputs[done],
                          lines = Width > 1 ? jacobians[k].data() : nullptr,
                          stride = Width > 1 ? jacobians[k].cols() : 0](int row, const T& value)
                             __attribute__((always_inline)) {
                               values[row] = value[0];
                               if constexpr (Width > 1) columns.write(lines + row * stride, value);
                             };
      flow->begin(legs, k, segment.count);
      if (!read_sensors(*flow, track, leg, segment,
                        [write, count = segment.count](int c, int i, const T& value)
                            __attribute__((always_inline)) { write(c * count + i, value); }))
        return false;

      int row = segment.count * static_cast<int>(track.traces.size());
      if (segment.link > 0) {
        if (!flow->reach(leg.end)) return false;
        const auto& y = flow->at(leg.end);
        const double firmness =
            tie(track.keeps_knots() ? kKept : tightness_, track, now, segment.count);
        for (int i = 0; i < size; ++i, ++row) {
          T ours = i < flow->dynamics.moving ? y[i] : flow->knot_state(leg, i);
          if (i == track.rig.deepest && track.bounces.empty() && y[0][0] > ours[0]) ours = y[0];
          ours[0] -= record.states[(k + 1) * size + i];
          write(row, firmness * weights_[r][i] * ours);
          if (Width == 1) continue;
          // A bounce takes its states over at the instant that it begins.
          if (track.timed(k + 1) && i < flow->dynamics.moving)
            jacobians[k](row, size) = firmness * weights_[r][i] * flow->rate_at(leg.end, i);
          jacobians[k](row, size + i) = -firmness * weights_[r][i];
        }
      }
      for (; prior != record.priors.end() && std::cmp_equal(prior->first / size, k); ++prior) {
        const auto& [mean, sd] = prior->second;
        write(
            row++,
            1 / sd * (flow->knot_state(leg, prior->first % size) - flow->dynamics.constant(mean)));
      }
      done += row;
      ++k;
    }
    return true;
  }

  // As demand() has them, and of an impact for its first contact.
  template <int Width>
  std::array<Tangent<Width>, 2> demand(Values parameters, int first, size_t r,
                                       const FittedRecord& record) const {
    using T = Tangent<Width>;
    const Track& track = setup_->tracks[r];
    const auto flow = make_flow<Width>(*setup_, track, parameters, sought_[r], first);
    const std::vector<Leg> legs = legs_of(flow->dynamics.system(), track, motion(r, record));
    const bool leaves = setup_->system.unilateral();
    const auto energy = [&] {
      const auto& y = flow->point();
      return times(flow->dynamics.mass,
                   0.5 * times(y[1], y[1]) - times(flow->dynamics.gravity, y[0]));
    };
    const auto at_rest = std::make_unique<typename RigFlow<Width>::Vector>();
    T peak, work, mask = T::ones_from(0);
    for (size_t k = 0; k < (leaves ? 1 : legs.size()); ++k) {
      flow->begin(legs, k, segments_[r][k].count);
      if (leaves) work = energy();
      while (flow->reached() < legs[k].end && !flow->flying() && flow->advance()) {
        const double from = flow->began(), to = std::min(flow->reached(), legs[k].end);
        const auto force = [&](double x) {
          const double t = std::lerp(from, to, std::clamp(x, 0.0, 1.0));
          return mask * flow->forces(t, flow->at(t)).contact;
        };
        raise_peak(peak, force);
        for (const auto& [x, weight] : std::span(kGaussPoints).first(leaves ? 0 : 3)) {
          const double t = std::lerp(from, to, x);
          const T v = flow->at(t)[1];
          (*at_rest)[0] = flow->at(t)[0];
          work +=
              (to - from) * weight * mask * times(force(x) - flow->forces(t, *at_rest).contact, v);
        }
      }
      if (leaves) work = work - energy();
      // Only the first knot is the record's start.
      mask[kStartLane] = mask[kStartLane + 1] = 0;
      for (int lane = kTermLane; lane < Width; ++lane)
        mask[lane] = std::cmp_less(first + lane - kTermLane, sought_[r].parameters.size());
    }
    return {peak[0] < 0 ? -peak : peak, work};
  }

  std::vector<Sought> sought_;                // by track
  std::vector<std::vector<double>> weights_;  // likewise
};

// Of the force or the depth, whichever the record shows best. A dent makes it late.
double peak_time(RigFlow<1>& flow) {
  double peak = flow.reached(), highest = 0;
  while (flow.point()[1][0] > 0 && flow.advance()) {
    const double force = flow.forces(flow.reached(), flow.point()).contact[0];
    if (force >= highest || !flow.dynamics.needs_forces())
      std::tie(peak, highest) = std::pair(flow.reached(), force);
  }
  return peak;
}

}  // namespace

Estimate with_rig_states(const Setup& setup, Estimate estimate) {
  for (size_t j = estimate.rig.size(); j < setup.rig.size(); ++j)
    estimate.rig.push_back(setup.rig[j].start);
  const std::vector<double> parameters = estimate.parameters();
  const Sought none;
  for (size_t r = 0; const Track& track : setup.tracks) {
    Motion& motion = estimate.motions[r++];
    std::vector<Knot>& knots = motion.knots;
    const RigLayout& rig = track.rig;
    const size_t known = knots.size(), more = rig.size - 2;
    for (size_t k = known; k <= track.bounces.size(); ++k)
      knots.push_back({track.landing(k - 1), 0, track.start.v});
    const auto lacks = [&](size_t k) { return k >= known || knots[k].more.size() != more; };
    if (!lacks(0) && !lacks(knots.size() - 1)) continue;

    const auto flow = make_flow<1>(setup, track, parameters, none, 0);
    std::vector<Leg> legs = legs_of(flow->dynamics.system(), track, motion);
    for (size_t k = 0; k < knots.size(); ++k) {
      Knot& knot = knots[k];
      const bool fresh = lacks(k);
      if (fresh) knot.more = k == 0 ? std::vector<double>(more) : knots[k - 1].more;
      if (fresh && rig.deepest >= 0)
        knot.more[rig.deepest - 2] = std::max(knot.more[rig.deepest - 2], knot.u);
      const auto take = [&](const auto& y) {
        for (int i = 2; i < flow->dynamics.moving; ++i) {
          if (is_free(track, k, i) && std::isfinite(y[i][0])) knot.more[i - 2] = y[i][0];
        }
      };
      if (fresh && k > 0 && flow->reach(legs[k - 1].end)) {
        const auto& y = flow->at(legs[k - 1].end);
        take(y);
        const double squared = y[1][0] * y[1][0] - 2 * track.gravity * y[0][0];
        if (k >= known && squared > 0) knot.v = std::sqrt(squared);
      }
      legs[k].start = knot;
      if (k >= known) {
        flow->begin(legs, k, 1);
        legs[k].start.t = knot.t += track.bounces[k - 1].peak - peak_time(*flow);
      }
      flow->begin(legs, k, samples_of(track, legs[k]), fresh && k == 0 && !track.impact);
      if (fresh && k == 0) take(flow->point());
    }
  }
  return estimate;
}

void add_rig(Calibration& at, std::shared_ptr<const Setup> setup, const Estimate& estimate,
             double tightness) {
  at.values = estimate.parameters();
  at.parameters.insert(at.parameters.end(), setup->rig.begin(), setup->rig.end());
  const auto hold = [&](int index, double value) {
    at.values[setup->terms() + index] = value;
    Parameter& parameter = at.parameters[setup->terms() + index];
    parameter = {parameter.name, value, value};
  };
  for (size_t r = 0; const Track& track : setup->tracks) {
    const RigLayout& rig = track.rig;
    at.records[r].priors = priors_of(*setup, track, estimate, estimate.motions[r].knots.size());
    for (int part = kModeParts * rig.modes_found(estimate.rig); part < kModeParts * rig.modes;
         ++part)
      hold(rig.first_mode + part, 0);
    for (const SensorLayout& sensor : rig.sensors) {
      if (estimate.own_gains && sensor.gain >= 0) hold(sensor.gain, 1);
    }
    ++r;
  }
  at.model = std::make_shared<RigShooting>(std::move(setup), estimate, tightness, at.records);
}

double rig_error_growth(const Setup& setup, const Estimate& estimate, size_t r) {
  const Track& track = setup.tracks[r];
  const Sought none;
  const auto flow = make_flow<8>(setup, track, estimate.parameters(), none, setup.terms());
  std::vector<Leg> legs = legs_of(flow->dynamics.system(), track, estimate.motions[r]);
  double worst = 0;
  for (size_t k = 0; Leg& leg : legs) {
    leg.by_u = leg.by_v = true;
    leg.by_onset = false;
    flow->begin(legs, k++, samples_of(track, leg));
    while (flow->reached() < leg.end) {
      if (!flow->advance()) return kInfinity;
      worst = std::max(worst, growth_of(flow->point()[0], track, flow->reached() - leg.start.t));
    }
  }
  return worst;
}

}  // namespace hailpinn
