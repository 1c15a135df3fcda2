#include "inverse/uncertainty/assessment.hpp"

#include "base/format.hpp"
#include "base/statistics.hpp"
#include "inverse/shooting/demand.hpp"

namespace hailpinn {
namespace {

using Eigen::VectorXd;

constexpr int kCurvePoints = 101;
constexpr size_t kMostPlotted = 20'000;
constexpr int kMostLags = 200;

Interval around(double estimate, double sd, double factor) {
  return {estimate, sd, estimate - factor * sd, estimate + factor * sd};
}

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

std::string why_undetermined(const Setup& setup, const TermResult& result, int j,
                             const Eigen::MatrixXd& covariance) {
  double term_squares = 0, all_squares = 0;
  along_sketches(setup, [&](const TermInput& input, double a) {
    term_squares += std::pow(term_at(result.term, input).value, 2);
    all_squares += a * a;
  });
  if (term_squares == 0) return "the term is zero throughout the records";
  const double share = std::max(-result.low, result.high) * std::sqrt(term_squares / all_squares);
  if (share < 0.01)
    return formatted("too small to matter: at most {:.2g} % of the force", 100 * share);
  if (result.estimate == setup.unknown[j].lower || result.estimate == setup.unknown[j].upper) {
    return "it rests on its bound";
  }
  const VectorXd correlation =
      covariance.col(j).cwiseQuotient(covariance.diagonal().cwiseSqrt()) / result.sd;
  int partner = -1;
  for (int i = 0; i < setup.terms(); ++i) {
    if (i != j && std::abs(correlation[i]) > (partner < 0 ? 0.9 : std::abs(correlation[partner])))
      partner = i;
  }
  if (partner < 0) return "the records show too little of it for their noise";
  return formatted(
      "it trades off against {} (correlation {:.4f}): add records of other amplitudes, or fix one "
      "of the two",
      kTerms[setup.unknown[partner].term].name, correlation[partner]);
}

std::vector<double> thinned(Values values) {
  std::vector<double> kept;
  const size_t stride = 1 + (values.size() - 1) / kMostPlotted;
  kept.reserve(values.size() / stride + 1);
  for (size_t i = 0; i < values.size(); i += stride) kept.push_back(values[i]);
  return kept;
}

}  // namespace

double half_width_factor(double degrees_of_freedom) {
  return student_quantile(degrees_of_freedom, 0.975);
}

std::vector<TermResult> assess_terms(const Setup& setup, const Estimate& estimate,
                                     const Estimate& optimum, const Covariance& covariance) {
  const double factor = half_width_factor(covariance.degrees_of_freedom());
  std::vector<TermResult> results;
  for (int j = 0; j < count_plain(setup.unknown); ++j) {
    const Unknown& unknown = setup.unknown[j];
    // An estimate that is not the optimum is uncertain by its distance from it as well.
    const double value = estimate.coefficients[j];
    const double sd =
        std::hypot(std::sqrt(covariance.of_terms()(j, j)), value - optimum.coefficients[j]);
    TermResult result{around(value, sd, factor), unknown.term};
    result.after_shooting = optimum.coefficients[j];
    result.determined = factor * result.sd < std::abs(result.estimate) / 2;
    result.low = std::max(result.low, unknown.lower);
    result.high = std::min(result.high, unknown.upper);
    if (!result.determined)
      result.reason = why_undetermined(setup, result, j, covariance.of_terms());
    results.push_back(std::move(result));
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
      const double variance = slopes.dot(covariance.of_terms().lazyProduct(slopes));
      const double force = std::max(std::abs(term_at(term, input).value), kSmall * peak);
      if (peak > 0 && variance > 0) sd = std::max(sd, std::sqrt(variance) / force);
    });
    TermResult& factor =
        terms.emplace_back(around(1, sd, half_width_factor(covariance.degrees_of_freedom())), term);
    factor.determined = peak > 0 && factor.low > 0.5;
    factor.low = std::max(factor.low, 0.0);
    if (!factor.determined)
      factor.reason = peak > 0 ? "part of its force is ill shown by the records"
                               : "too small to matter: it is zero";
  }
  Eigen::MatrixXd all = Eigen::MatrixXd::Zero(std::ssize(terms), std::ssize(terms));
  all.topLeftCorner(plain, plain) = covariance.of_terms().topLeftCorner(plain, plain);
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
    return kTerms[each.term].role == Role::elastic || each.term == kConstTerm;
  };
  // Scheffe's factor, for all curves that these coefficients can form.
  const auto count =
      static_cast<double>(std::max<ptrdiff_t>(std::ranges::count_if(setup.unknown, shapes), 1));
  const double factor = std::sqrt(chi_squared_quantile(count, 0.95)) *
                        half_width_factor(covariance.degrees_of_freedom()) / half_width_factor(1e9);
  const Law law = setup.law(estimate.coefficients);
  ForceCurve curve;
  VectorXd slopes(setup.terms());
  for (int i = 0; i < kCurvePoints; ++i) {
    const TermInput input = law.input({std::lerp(least, most, i / (kCurvePoints - 1.0))});
    slopes_by(setup.unknown, law, input, slopes.data());
    const double variance = slopes.dot(covariance.of_terms().lazyProduct(slopes));
    const Interval force = around(setup.mass() * law.contact_force(input),
                                  setup.mass() * std::sqrt(std::max(variance, 0.0)), factor);
    curve.u.push_back(input.u);
    curve.force.push_back(force.estimate);
    curve.sd.push_back(force.sd);
    curve.low.push_back(force.low);
    curve.high.push_back(force.high);
  }
  return curve;
}

RecordResult compare(const Setup& setup, const Estimate& estimate, size_t r,
                     const Shooting& shooting, const VectorXd& rows, int first_scored) {
  const Track& track = setup.tracks[r];
  const Motion& motion = estimate.motions[r];
  const Knot& start = motion.knots[0];
  RecordResult result{track.record->name,
                      track.record->test,
                      static_cast<int>(motion.knots.size()),
                      {track.record->origin + start.t},
                      {start.u},
                      {start.v}};
  result.time = thinned(track.time);
  for (double& t : result.time) t += track.record->origin;
  for (size_t c = 0; c < track.traces.size(); ++c) {
    const Trace& trace = track.traces[c];
    std::vector<double> residual = shooting.series(rows, r, c), fitted(residual.size(), kNotKnown);
    int scored = 0;
    for (int i = 0; i < std::ssize(residual); ++i) {
      if (!shooting.uses(r, c, i)) continue;
      residual[i] *= motion.noises[c];
      fitted[i] = trace.values[i] + residual[i];
      scored += i >= first_scored;
    }
    const Values counted = Values(residual).subspan(first_scored);
    const double rmse =
        rms_about(counted, 0) * std::sqrt(static_cast<double>(counted.size()) / scored);
    result.channels.push_back({trace.channel,
                               {motion.offsets[c]},
                               rmse,
                               kNotKnown,
                               thinned(trace.values),
                               thinned(fitted)});
    if (!std::isfinite(rmse) || counted.size() < 8) continue;
    result.channels[c].autocorrelation =
        autocorrelation(counted, std::min<int>(kMostLags, std::ssize(counted) / 8));
    result.channels[c].spectrum = spectrum(counted, track.step);
  }
  return result;
}

RecordResult assess_record(const Setup& setup, const Estimate& estimate, const VectorXd& rows,
                           size_t r, Covariance& covariance) {
  const Track& track = setup.tracks[r];
  const Shooting& shooting = covariance.shooting();
  RecordResult result = compare(setup, estimate, r, shooting, rows, 0);
  const double factor = half_width_factor(covariance.degrees_of_freedom());
  const auto widen = [&](Interval& interval, bool free, int index) {
    interval = around(interval.estimate, free ? covariance.sd(index) : 0, factor);
  };
  const int start = shooting.start_index(r);
  widen(result.start_time, track.onset_free, start);
  widen(result.u0, track.u0_free, start);
  widen(result.v0, track.v0_free, start + 1);
  for (size_t c = 0; c < track.traces.size(); ++c) {
    ChannelResult& channel = result.channels[c];
    widen(channel.offset, track.traces[c].offset_free, shooting.offset_index(r, c));
    const double signal = rms_about(track.traces[c].values, channel.offset.estimate);
    // The noise is what the optimum leaves unpredicted. Another estimate has more misfit besides.
    const auto size = [&](const VectorXd& of) { return rms_about(shooting.series(of, r, c), 0); };
    const double white = std::min(1.0, covariance.misfit(r, c).unpredicted() *
                                           std::pow(size(covariance.rows()) / size(rows), 2));
    channel.unexplained = channel.rmse * std::sqrt(1 - white) / signal;
  }
  const auto propagate = [&](const Graded& quantity, std::vector<double> ClockError::* by_clock) {
    VectorXd gradient = VectorXd::Zero(shooting.unknowns.size());
    std::copy_n(quantity.gradient.begin(), 2, gradient.begin() + start);
    std::copy_n(quantity.gradient.begin() + 2, setup.terms(),
                gradient.begin() + shooting.term_index(0));
    double sd = covariance.sd_by_noise(gradient);
    for (const ClockError& error : covariance.clock_errors())
      sd = std::hypot(sd, (error.*by_clock)[r]);
    return around(quantity.value, sd, factor);
  };
  const Demand asked = demand(setup, estimate, r);
  result.peak_force = propagate(asked.peak_force, &ClockError::peak_force);
  result.absorbed_energy = propagate(asked.absorbed_energy, &ClockError::absorbed_energy);
  return result;
}

}  // namespace hailpinn
