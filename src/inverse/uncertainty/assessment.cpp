#include "inverse/uncertainty/assessment.hpp"

#include "base/format.hpp"
#include "base/statistics.hpp"

namespace hailpinn {
namespace {

using Eigen::VectorXd;

constexpr int kCurvePoints = 101;

// Calls visit(input, acceleration) along the sketches of all records.
template <class Visit>
void along_sketches(const Setup& setup, Visit visit) {
  for (const Track& track : setup.tracks) {
    const Sketch& sketch = track.sketch;
    for (int k = 0; k <= sketch.intervals() && sketch.knot(k) <= track.end; ++k) {
      const auto [u, v, a] = sketch.at(sketch.knot(k));
      visit(setup.system.law.input({u, v}, track.load_at(sketch.knot(k))), a);
    }
  }
}

// Of `shift` + `factor` times the quantity.
Interval scaled(const Interval& x, double factor, double shift = 0) {
  const auto [low, high] = std::minmax({factor * x.low, factor * x.high});
  return {shift + factor * x.estimate, std::abs(factor) * x.sd, shift + low, shift + high};
}

// Empty if the term may matter.
std::string why_negligible(const Setup& setup, const TermResult& result) {
  double term_squares = 0, all_squares = 0;
  along_sketches(setup, [&](const TermInput& input, double a) {
    term_squares += std::pow(term_at(result.term, input).value, 2);
    all_squares += a * a;
  });
  if (term_squares == 0) return "the term is zero throughout the records";
  const double share = std::max(-result.low, result.high) * std::sqrt(term_squares / all_squares);
  return share < 0.01 ? formatted("too small to matter: at most {:.2g} % of the force", 100 * share)
                      : "";
}

}  // namespace

std::vector<TermResult> assess_terms(const Setup& setup, Values coefficients,
                                     const Covariance& covariance) {
  std::vector<TermResult> results;
  for (int j = 0; j < count_plain(setup.unknown); ++j) {
    TermResult& result = results.emplace_back(assess_parameter(covariance, j, coefficients[j]),
                                              setup.unknown[j].term);
    result.after_shooting = covariance.optimum().values[j];
    if (result.determined || is_typed(result.term)) continue;
    if (std::string reason = why_negligible(setup, result); !reason.empty()) result.reason = reason;
  }
  return results;
}

std::vector<RigResult> assess_rig(const Setup& setup, const Covariance& covariance) {
  const Calibration& optimum = covariance.optimum();
  std::vector<RigResult> results;
  for (int j = setup.terms(); const RigUnknown& each : setup.rig) {
    if (optimum.parameters[j].lower < optimum.parameters[j].upper)
      results.push_back(
          {assess_parameter(covariance, j, optimum.values[j]), each.name, each.units});
    ++j;
  }
  return results;
}

std::vector<double> add_learned_terms(const Setup& setup, const Estimate& estimate,
                                      const Covariance& covariance,
                                      std::vector<TermResult>& terms) {
  // A force under this share of its peak has its error taken against that share.
  constexpr double kSmall = 0.2;
  const Law law = setup.law(estimate.coefficients);
  const Eigen::Index plain = std::ssize(terms);
  for (const Term term : {kPotentialTerm, kDissipationTerm}) {
    if (std::ranges::count(std::span(setup.unknown).subspan(plain), term, &Unknown::term) == 0)
      continue;
    double peak = 0, sd = 0;
    along_sketches(setup, [&](TermInput input, double) {
      input.network = law.network.get();
      peak = std::max(peak, std::abs(term_at(term, input).value));
    });
    VectorXd slopes(setup.terms());
    along_sketches(setup, [&](TermInput input, double) {
      input.network = law.network.get();
      slopes_by(setup.unknown, law, input, slopes.data());
      for (int j = 0; j < setup.terms(); ++j) slopes[j] *= setup.unknown[j].term == term;
      const double variance = slopes.dot(covariance.of_parameters().lazyProduct(slopes));
      const double force = std::max(std::abs(term_at(term, input).value), kSmall * peak);
      if (peak > 0 && variance > 0) sd = std::max(sd, std::sqrt(variance) / force);
    });
    TermResult& factor = terms.emplace_back(
        ParameterResult{around(1, sd, half_width_factor(covariance.degrees_of_freedom()))}, term);
    factor.determined = peak > 0 && factor.low > 0.5;
    factor.low = std::max(factor.low, 0.0);
    if (!factor.determined)
      factor.reason = peak > 0 ? "part of its force is ill shown by the records"
                               : "too small to matter: it is zero";
  }
  Eigen::MatrixXd all = Eigen::MatrixXd::Zero(std::ssize(terms), std::ssize(terms));
  all.topLeftCorner(plain, plain) = covariance.of_parameters().topLeftCorner(plain, plain);
  for (Eigen::Index j = plain; j < all.rows(); ++j) all(j, j) = std::pow(terms[j].sd, 2);
  return {all.data(), all.data() + all.size()};
}

ForceCurve force_curve(const Setup& setup, const Estimate& estimate, const Covariance& covariance) {
  double least = 0, most = 0;
  along_sketches(setup, [&](const TermInput& input, double) {
    least = std::min(least, input.u);
    most = std::max(most, input.u);
  });
  for (const Track& track : setup.tracks) most = std::max(most, track.impact ? track.length : 0);
  if (setup.system.unilateral()) least = 0;
  const auto shapes = [](const Unknown& each) {
    return is_typed(each.term) || kTerms[each.term].role == Role::elastic ||
           each.term == kConstTerm;
  };
  // Scheffe's factor, for all curves that these coefficients can form.
  const auto count =
      static_cast<double>(std::max<ptrdiff_t>(std::ranges::count_if(setup.unknown, shapes), 1));
  const double factor = std::sqrt(chi_squared_quantile(count, 0.95)) *
                        half_width_factor(covariance.degrees_of_freedom()) / half_width_factor(1e9);
  System system = setup.at(estimate.coefficients);
  const Law& law = system.law;
  const Eigen::MatrixXd spread =
      covariance.of_parameters().topLeftCorner(setup.terms(), setup.terms());
  ForceCurve curve;
  VectorXd slopes(setup.terms());
  for (int i = 0; i < kCurvePoints; ++i) {
    const TermInput input = law.input({std::lerp(least, most, i / (kCurvePoints - 1.0))});
    slopes_by(setup.unknown, law, input, slopes.data());
    const double here = system.loading_force(input.u);
    for (int j = 0; j < setup.terms(); ++j) {
      if (!is_typed(setup.unknown[j].term)) continue;
      double& number = system.number(setup.unknown[j].term);
      const double step = 1e-7 * (number != 0 ? number : std::sqrt(spread(j, j)));
      number += step;
      slopes[j] = (system.loading_force(input.u) - here) / (step * setup.mass());
      number = estimate.coefficients[j];
    }
    const double variance = slopes.dot(spread.lazyProduct(slopes));
    const Interval force = around(here, setup.mass() * std::sqrt(std::max(variance, 0.0)), factor);
    curve.u.push_back(input.u);
    curve.force.push_back(force.estimate);
    curve.sd.push_back(force.sd);
    curve.low.push_back(force.low);
    curve.high.push_back(force.high);
  }
  return curve;
}

RecordResult start_result(const Track& track, const Motion& motion) {
  const Record& record = *track.record;
  const auto& [t, u, v, more] = motion.knots[0];
  RecordResult result{record.name,
                      record.test,
                      track.keeps_knots() ? 1 : static_cast<int>(motion.knots.size()),
                      {record.origin + t},
                      {u},
                      {v}};
  result.mass = {record.mass.value_or(kNotKnown)};
  result.contacts += static_cast<int>(track.bounces.size());
  result.time = thinned(track.time);
  for (double& each : result.time) each += record.origin;
  return result;
}

ChannelResult as_recorded(SensorResult sensor, const Signal& signal) {
  const double gain = signal.gain;
  for (auto* curve : {&sensor.measured, &sensor.fitted}) {
    for (double& value : *curve) value *= gain;
  }
  for (double& density : sensor.spectrum.density) density *= gain * gain;
  sensor.rmse *= std::abs(gain);
  sensor.offset = scaled(sensor.offset, gain);
  return {std::move(sensor), signal.channel, gain == 1 ? Interval{} : Interval{gain}};
}

RecordResult assess_record(const Setup& setup, const Estimate& estimate, const VectorXd& rows,
                           size_t r, Covariance& covariance) {
  const Track& track = setup.tracks[r];
  RecordResult result = start_result(track, estimate.motions[r]);
  const double factor = half_width_factor(covariance.degrees_of_freedom());
  const auto widen = [&](Interval& interval, bool free, int state) {
    const int index = covariance.problem().state_index(r) + state;
    interval = around(interval.estimate, free ? covariance.sd(index) : 0, factor);
  };
  widen(result.start_time, track.onset_free, 0);
  widen(result.u0, track.u0_fitted(), 0);
  widen(result.v0, track.v0_fitted(), 1);
  const auto constant = [&](int state) {
    Interval interval{estimate.motions[r].knots[0].more[state - 2]};
    widen(interval, true, state);
    return interval;
  };
  const RigLayout& rig = track.rig;
  if (rig.speed >= 0) {
    const double shared =
        covariance.sd(covariance.problem().parameter_index(setup.terms() + rig.speed));
    result.v0 = around(result.v0.estimate * estimate.rig[rig.speed],
                       std::hypot(result.v0.sd, shared * result.v0.estimate), factor);
  }
  if (rig.own_mass >= 0) result.mass = scaled(constant(rig.own_mass), track.mass, track.mass);
  for (size_t c = 0; const Signal& signal : track.record->signals) {
    ChannelResult& channel =
        result.channels.emplace_back(as_recorded(assess_sensor(covariance, rows, r, c), signal));
    const SensorLayout sensor = setup.bare ? SensorLayout{} : rig.sensors[c];
    if (sensor.gain >= 0) {
      channel.gain = estimate.own_gains
                         ? scaled(constant(sensor.own_gain), signal.gain, signal.gain)
                         : scaled(assess_parameter(covariance, setup.terms() + sensor.gain,
                                                   estimate.rig[sensor.gain]),
                                  signal.gain);
    }
    if (sensor.drift >= 0) {
      channel.drift = scaled(constant(sensor.drift), signal.gain * track.traces[c].size /
                                                         (track.time.back() - track.time[0]));
    }
    if (sensor.offset >= 0)
      channel.offset = scaled(constant(sensor.offset), std::copysign(signal.offset_sd, signal.gain),
                              channel.offset.estimate);
    ++c;
  }
  const std::vector<Interval> demand = assess_derived(covariance, estimate.parameters(), r);
  result.peak_force = demand[0];
  result.absorbed_energy = demand[1];
  return result;
}

}  // namespace hailpinn
