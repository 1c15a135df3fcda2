#include "inverse/shooting/shooting.hpp"

#include "inverse/rig/rig_model.hpp"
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

class Shooting final : public ShootingModel {
 public:
  using ShootingModel::ShootingModel;

  bool evaluate(Values parameters, size_t r, const FittedRecord& record, std::span<double> outputs,
                std::span<Rows<double>> jacobians) const override {
    const auto pass = [&]<int Width>(int first) {
      return sweep(Dynamics<Width>(*setup_, parameters, first), r, record, outputs, jacobians);
    };
    return jacobians.empty() ? pass.operator()<1>(0) : in_passes(setup_->terms(), pass);
  }

  [[nodiscard]] std::vector<DerivedQuantity> derive(Values parameters, size_t r,
                                                    const FittedRecord& record) const override {
    const Track& track = setup_->tracks[r];
    return demand(*setup_, parameters, track,
                  legs_of(setup_->at(parameters), track, motion(r, record)));
  }

 private:
  template <int Width>
  bool sweep(const Dynamics<Width>& dynamics, size_t r, const FittedRecord& record,
             std::span<double> outputs, std::span<Rows<double>> jacobians) const {
    const Track& track = setup_->tracks[r];
    const Motion now = motion(r, record);
    const std::vector<Leg> all = legs_of(dynamics.system, track, now);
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
      const double weight = tie(tightness_, track, now, count);
      out.constrain(traces * count, u, all[k + 1].start.u, 2, weight / track.length);
      out.constrain(traces * count + 1, v, all[k + 1].start.v, 3, weight / track.speed);
    }
    return true;
  }
};

}  // namespace

Calibration by_shooting(std::shared_ptr<const Setup> setup, const Estimate& given,
                        double tightness) {
  std::optional<Estimate> whole;
  const Estimate& estimate = setup->bare ? given : whole.emplace(with_rig_states(*setup, given));
  Calibration at{.values = estimate.coefficients};
  for (size_t j = 0; const auto& [term, lower, upper, weight, mean, sd] : setup->unknown) {
    Parameter& parameter =
        at.parameters.emplace_back(std::string(setup->system.name(term)), lower, upper);
    // The law is linear in a unit's read-out, but not in its centre and width.
    if (weight >= 0) parameter.scale = weight % 3 == 0 ? kInfinity : 0.05 * (upper - lower);
    if (sd > 0) parameter.prior = {mean, sd};
    parameter.logarithmic = at.values[j++] != 0 && setup->system.kind(term) == Formula::Kind::scale;
  }
  for (size_t r = 0; const Track& track : setup->tracks) {
    const Motion& motion = estimate.motions[r++];
    FittedRecord& record = at.records.emplace_back(track.time, track.step);
    for (size_t c = 0; const Trace& trace : track.traces) {
      record.sensors.push_back(
          {trace.values, trace.size, motion.offsets[c], trace.offset_free, motion.noises[c]});
      ++c;
    }
    for (size_t k = 0; const Knot& knot : motion.knots) {
      record.states.insert(record.states.end(), {track.timed(k++) ? knot.t : knot.u, knot.v});
      record.states.insert(record.states.end(), knot.more.begin(), knot.more.end());
    }
  }
  if (setup->bare) {
    at.model = std::make_shared<Shooting>(std::move(setup), estimate, tightness);
  } else {
    add_rig(at, std::move(setup), estimate, tightness);
  }
  return at;
}

Estimate estimate_of(const Calibration& at) {
  return dynamic_cast<const ShootingModel&>(*at.model).estimate(at);
}

double error_growth(const Setup& setup, const Estimate& estimate, size_t r) {
  if (!setup.bare) return rig_error_growth(setup, estimate, r);
  const Dynamics<4> dynamics(setup, estimate.coefficients, setup.terms());
  const Track& track = setup.tracks[r];
  double worst = 0;
  for (Leg leg : legs_of(dynamics.system, track, estimate.motions[r])) {
    leg.by_u = leg.by_v = true;
    leg.by_onset = false;
    Flow<4> flow(dynamics, track, leg);
    while (flow.reached() < flow.end()) {
      if (!flow.advance()) return kInfinity;
      worst = std::max(worst, growth_of(flow.point().u, track, flow.reached() - leg.start.t));
    }
  }
  return worst;
}

}  // namespace hailpinn
