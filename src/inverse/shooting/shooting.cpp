#include "inverse/shooting/shooting.hpp"

#include "inverse/shooting/clocks.hpp"
#include "inverse/shooting/demand.hpp"
#include "inverse/shooting/flow.hpp"

namespace hailpinn {
namespace {

// Where the outputs of one segment go.
template <int Width>
struct OutputWriter {
  double* outputs;
  double* jacobian;
  Eigen::Index stride;
  int first_column, columns;  // of the unknowns that have a lane

  [[gnu::always_inline]] void write(int row, const Tangent<Width>& value) const {
    outputs[row] = value[0];
    if constexpr (Width > 1) {
      double* line = jacobian + row * stride;
      line[0] = value[kStartLane];
      line[1] = value[kStartLane + 1];
#pragma GCC unroll 16
      for (int j = 0; j < Width - kTermLane; ++j) {
        if (j < columns) line[first_column + j] = value[kTermLane + j];
      }
    }
  }

  // Sets weight x (value - state), for the state in this column.
  void constrain(int row, Tangent<Width> value, double state, int column, double weight) const {
    value[0] -= state;
    write(row, weight * value);
    if constexpr (Width > 1) jacobian[row * stride + column] = -weight;
  }
};

// Writes samples [from, to), which all lie on the flow's present piece, to the rows `shift` further
// on. The copies let the compiler keep in registers what the stores might otherwise change.
template <int Width>
void write_samples(const Dynamics<Width>& dynamics, const Flow<Width>& flow, const Track& track,
                   const Trace& trace, const OutputWriter<Width> out, int shift, int from, int to) {
  const auto piece = flow.piece();
  const double* time = track.time.data();
  const auto each = [&](auto reading) {
#pragma omp simd if (Width == 1)
    for (int i = from; i < to; ++i) out.write(shift + i, reading(time[i]));
  };
  const bool force = trace.channel == Channel::force;
  if (flow.flying() && (trace.channel > Channel::velocity || (trace.quiet && !flow.separated()))) {
    each([](double) { return Tangent<Width>{}; });
  } else if (trace.channel == Channel::displacement) {
    each([&](double t) { return piece.at(t).u; });
  } else if (trace.channel == Channel::velocity) {
    each([&](double t) { return piece.at(t).v; });
  } else {
    each([&, factor = force ? dynamics.system.mass.value_or(1) : -1.0](double t) {
      const auto [u, v] = piece.at(t);
      return factor * dynamics.sum(u, v, force ? 0 : track.load_at(t));
    });
  }
}

std::vector<Leg> legs_of(const Law& law, const Track& track, const Motion& motion) {
  // The mean of many samples resolves far less than their noise, and errors gather until the
  // damping has forgotten them.
  const double drag = (law.at({0, track.speed}).value - law.at({}).value) / track.speed;
  const double memory = std::min(track.end - track.start.t, 2 / std::max(drag, 1e-300));
  const double resolved = noise_share(track, motion) / std::sqrt(track.time.size());
  const double tolerance =
      std::clamp(0.03 * motion.slack * resolved / (1 + memory / track.half_cycle), 1e-13,
                 std::min(1e-6 * motion.slack, 1e-5));
  const std::vector<Knot>& knots = motion.knots;
  std::vector<Leg> legs(knots.size());
  for (size_t k = 0; k < knots.size(); ++k) {
    const double end = k + 1 < knots.size() ? knots[k + 1].t : track.time.back();
    legs[k] = {
        knots[k], end, k == 0 && track.onset_free, k > 0 || track.u0_free, k > 0 || track.v0_free,
        tolerance};
  }
  return legs;
}

class Shooting final : public ForwardModel {
 public:
  // Of the estimate, only the times of the knots and the slack count.
  Shooting(std::shared_ptr<const Setup> setup, const Estimate& estimate, double tightness)
      : setup_(std::move(setup)), motions_(estimate.motions), tightness_(tightness) {
    for (size_t r = 0; const Track& track : setup_->tracks) {
      std::vector<Segment>& segments = segments_.emplace_back();
      for (int first = 0; const Knot& next : std::span(motions_[r++].knots).subspan(1)) {
        segments.push_back({first, index_at(track.time, next.t) - first, 2, 2, 2});
        first += segments.back().count;
      }
      const int first = segments.empty() ? 0 : segments.back().first + segments.back().count;
      segments.push_back({first, static_cast<int>(track.time.size()) - first, 2, 0, 1});
    }
  }

  [[nodiscard]] RecordLayout layout(size_t r, const FittedRecord& record) const override {
    const Track& track = setup_->tracks[r];
    RecordLayout layout{segments_[r], track.onset_free + track.u0_free + track.v0_free};
    if (!track.onset_free) return layout;
    // A trace that jumps at first contact does without the two samples around it. Otherwise the
    // cost would jump as well, each time that the estimated instant passed a sample.
    const int contact = index_at(track.time, record.states[0]);
    for (int c = 0; c < std::ssize(track.traces); ++c) {
      if (!track.traces[c].quiet || track.traces[c].channel == Channel::displacement) continue;
      for (const int i : {contact - 1, contact}) {
        if (i >= 0 && i < std::ssize(track.time)) layout.blind.emplace_back(c, i);
      }
    }
    return layout;
  }

  bool evaluate(Values parameters, size_t r, const FittedRecord& record, std::span<double> outputs,
                std::span<Rows<double>> jacobians) const override {
    const auto pass = [&]<int Width>(int first) {
      return sweep(Dynamics<Width>(*setup_, parameters, first), r, record, outputs, jacobians);
    };
    return jacobians.empty() ? pass.operator()<1>(0) : in_passes(setup_->terms(), pass);
  }

  [[nodiscard]] std::string failure_message() const override {
    return "the law that the records first suggest runs away: check the terms, their bounds and "
           "system.contact";
  }

  [[nodiscard]] std::vector<DerivedQuantity> derive(Values parameters, size_t r,
                                                    const FittedRecord& record) const override {
    const Track& track = setup_->tracks[r];
    return demand(*setup_, parameters, track,
                  legs_of(setup_->law(parameters), track, motion(r, record)));
  }

  [[nodiscard]] std::vector<SystematicError> systematic_errors(
      const Calibration& at) const override {
    return clock_errors(*setup_, at);
  }

  [[nodiscard]] Motion motion(size_t r, const FittedRecord& record) const {
    Motion result = motions_[r];
    for (size_t k = 0; Knot& knot : result.knots) {
      (k == 0 && setup_->tracks[r].onset_free ? knot.t : knot.u) = record.states[k];
      knot.v = record.states[k + 1];
      k += 2;
    }
    for (size_t c = 0; const Sensor& sensor : record.sensors) {
      result.offsets[c] = sensor.offset;
      result.noises[c++] = sensor.noise;
    }
    return result;
  }

 private:
  template <int Width>
  bool sweep(const Dynamics<Width>& dynamics, size_t r, const FittedRecord& record,
             std::span<double> outputs, std::span<Rows<double>> jacobians) const {
    const Track& track = setup_->tracks[r];
    const Motion now = motion(r, record);
    const double share = noise_share(track, now);
    const std::vector<Leg> all = legs_of(dynamics.system.law, track, now);
    const int traces = static_cast<int>(track.traces.size());
    for (size_t k = 0, row = 0; k < all.size(); ++k) {
      const auto [first, count, states, link, constraints] = segments_[r][k];
      const OutputWriter<Width> out{&outputs[row], Width > 1 ? jacobians[k].data() : nullptr,
                                    Width > 1 ? jacobians[k].cols() : 0,
                                    states + link + dynamics.first, dynamics.count};
      row += traces * count + constraints;
      Flow<Width> flow(dynamics, track, all[k]);
      for (int from = first, to = first; from < first + count; from = to) {
        if (!flow.reach(track.time[to++])) return false;
        while (to < first + count && track.time[to] < flow.reached()) ++to;
        for (int c = 0; c < traces; ++c)
          write_samples(dynamics, flow, track, track.traces[c], out, c * count - first, from, to);
      }
      if (link == 0) {
        // A record's last output holds first contact near the jump that shows it, if there is one.
        out.constrain(traces * count, {}, all[0].start.t - track.start.t, 0,
                      k == 0 ? 1 / track.onset_doubt : 0);
        continue;
      }
      if (!flow.reach(flow.end())) return false;
      const auto [u, v] = flow.at(flow.end());
      const double weight = tightness_ * std::sqrt(count) / share;
      out.constrain(traces * count, u, all[k + 1].start.u, 2, weight / track.length);
      out.constrain(traces * count + 1, v, all[k + 1].start.v, 3, weight / track.speed);
    }
    return true;
  }

  std::shared_ptr<const Setup> setup_;
  std::vector<Motion> motions_;
  std::vector<std::vector<Segment>> segments_;  // by track
  double tightness_;
};

}  // namespace

Calibration by_shooting(std::shared_ptr<const Setup> setup, const Estimate& estimate,
                        double tightness) {
  Calibration at{.values = estimate.coefficients};
  for (const auto& [term, lower, upper, weight] : setup->unknown) {
    Parameter& parameter = at.parameters.emplace_back(std::string(kTerms[term].name), lower, upper);
    // The law is linear in a unit's read-out, but not in its centre and width.
    if (weight >= 0) parameter.scale = weight % 3 == 0 ? kInfinity : 0.05 * (upper - lower);
  }
  for (size_t r = 0; const Track& track : setup->tracks) {
    const Motion& motion = estimate.motions[r++];
    FittedRecord& record = at.records.emplace_back(track.time, track.step);
    for (size_t c = 0; const Trace& trace : track.traces) {
      record.sensors.push_back(
          {trace.values, trace.size, motion.offsets[c], trace.offset_free, motion.noises[c]});
      ++c;
    }
    for (const Knot& knot : motion.knots)
      record.states.insert(record.states.end(), {knot.u, knot.v});
    if (track.onset_free) record.states[0] = motion.knots[0].t;
  }
  at.model = std::make_shared<Shooting>(std::move(setup), estimate, tightness);
  return at;
}

Estimate estimate_of(const Calibration& at) {
  Estimate estimate{at.values};
  for (size_t r = 0; r < at.records.size(); ++r)
    estimate.motions.push_back(dynamic_cast<const Shooting&>(*at.model).motion(r, at.records[r]));
  return estimate;
}

double error_growth(const Setup& setup, const Estimate& estimate, size_t r) {
  const Dynamics<4> dynamics(setup, estimate.coefficients, setup.terms());
  const Track& track = setup.tracks[r];
  const double rate = track.speed / track.length;
  double worst = 0;
  for (Leg leg : legs_of(dynamics.system.law, track, estimate.motions[r])) {
    leg.by_u = leg.by_v = true;
    leg.by_onset = false;
    Flow<4> flow(dynamics, track, leg);
    while (flow.reached() < flow.end()) {
      if (!flow.advance()) return kInfinity;
      const auto& u = flow.point().u;
      const double elapsed = (flow.reached() - leg.start.t) / track.half_cycle;
      worst = std::max(worst, (std::abs(u[kStartLane]) + std::abs(u[kStartLane + 1]) * rate) /
                                  (1 + elapsed / 20));
    }
  }
  return worst;
}

}  // namespace hailpinn
