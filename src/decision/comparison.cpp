#include "decision/comparison.hpp"

#include "base/error.hpp"
#include "base/statistics.hpp"
#include "decision/corridor.hpp"
#include "decision/uncertain_law.hpp"
#include "estimation/algebra.hpp"
#include "estimation/change.hpp"
#include "inverse/uncertainty/bootstrap.hpp"

namespace hailpinn {
namespace {

using Eigen::VectorXd;

constexpr Term kViscousTerm = find_term("v");
// Of the level, this share goes to a change of shape, and the rest to stiffness and damping.
constexpr double kShapeShare = 0.1;
// Another substrate has a force curve of another shape: both this sure and this large.
constexpr double kSureShape = 1e-3, kLargeShape = 0.05;

// The sine of the angle between the two force curves, where both were measured.
double shape_gap(const MeasuredLaw& baseline, const MeasuredLaw& fresh) {
  constexpr int kPoints = 50;
  const double low = std::max(baseline.u_low.value_or(-kInfinity), fresh.u_low.value_or(0));
  const double high = std::min(baseline.u_high.value_or(kInfinity), fresh.u_high.value_or(0));
  VectorXd before(kPoints), after(kPoints);
  for (int i = 0; i < kPoints; ++i) {
    const double u = std::lerp(low, high, (i + 0.5) / kPoints);
    before[i] = baseline.system.loading_force(u);
    after[i] = fresh.system.loading_force(u);
  }
  if (before.isZero(0)) return 0;
  return std::sqrt(std::max(0.0, 1 - std::pow(before.normalized().dot(after.normalized()), 2)));
}

Comparison compare_laws(const MeasuredLaw& baseline, const MeasuredLaw& fresh,
                        const Criteria& criteria) {
  const std::vector<Term>& terms = fresh.terms;
  const VectorXd before = coefficients_of(terms, baseline.system);
  VectorXd after = coefficients_of(terms, fresh.system), shrink = VectorXd::Ones(before.size());
  // One record may leave a scale open by a large factor, so it is compared in its logarithm.
  for (int j = 0; j < after.size(); ++j) {
    if (fresh.system.kind(terms[j]) != Formula::Kind::scale || !(after[j] / before[j] > 0))
      continue;
    shrink[j] = before[j] / after[j];
    after[j] = before[j] * (1 - std::log(shrink[j]));
  }
  Change difference(before, rows_for(terms, baseline, square_root(covariance_of(baseline))), after,
                    shrink.asDiagonal() * covariance_of(fresh) * shrink.asDiagonal(),
                    groups_of(terms, baseline),
                    std::hypot(criteria.scatter, baseline.misfit.value_or(0)));
  const bool damped = difference.was_clearly_there(kDamping);
  if (!damped)
    difference.make_absolute(kDamping, std::ranges::find(terms, kViscousTerm) - terms.begin());
  const Change::Solution unchanged = difference.solve(VectorXd::Zero(2));
  Change::Solution best = unchanged;
  for (int pass = 0; pass < 3; ++pass) best = difference.solve(best.changes);

  const double degrees = std::min(baseline.degrees_of_freedom, fresh.degrees_of_freedom);
  const auto tail = [&](double squares, double count) {
    return count > 0 ? fisher_tail(count, degrees, std::max(squares, 0.0) / count) : 1;
  };
  const double changes = difference.has(kStiffness) ? 2 : 1;
  const double others = static_cast<double>(fresh.terms.size()) - changes;
  const double p_shape = tail(best.remainder, others);
  const double p_scale = tail(unchanged.total - unchanged.remainder, changes);
  const double factor = student_quantile(degrees, 1 - criteria.level / 2);

  Comparison result{difference.interval(best, kStiffness, factor)};
  (damped ? result.damping : result.added_damping) = difference.interval(best, kDamping, factor);
  result.shape = shape_gap(baseline, fresh);
  result.distance = unchanged.total;
  result.p_value =
      others > 0 ? std::min({p_scale / (1 - kShapeShare), p_shape / kShapeShare, 1.0}) : p_scale;
  const bool other_shape = p_shape < kSureShape && result.shape > kLargeShape;
  VectorXd furthest = best.changes;
  double& allowed = furthest[kStiffness];
  allowed = std::clamp(allowed, -criteria.most_change, criteria.most_change);
  const bool other_size = std::abs(best.changes[kStiffness] - allowed) >
                          factor * std::sqrt(difference.solve(furthest).variances[kStiffness]);
  result.matches = !other_shape && !other_size && fresh.adequate;
  return result;
}

// Records without noise would make the integrator's error look like a change.
MeasuredLaw with_least_noise(const Identification& found) {
  double share = 0;
  for (const RecordResult& record : found.records) {
    for (const ChannelResult& channel : record.channels)
      share = std::max(share, channel.rmse / rms_about(channel.measured, channel.offset.estimate));
  }
  MeasuredLaw law = found.measured_law();
  const double factor = std::pow(kLeastNoiseShare / std::clamp(share, 1e-10, kLeastNoiseShare), 2);
  for (size_t i = 0; i < law.covariance.size(); ++i)
    law.covariance[i] += (factor - 1) * (law.covariance[i] - found.systematic_covariance[i]);
  return law;
}

bool same_form(const Problem& a, const Problem& b) {
  const bool weighed = std::ranges::any_of(a.records, [](const Record& each) {
    return each.mass || each.signals.back().channel == Channel::force;
  });
  return !a.system.formula && !b.system.formula &&
         std::ranges::equal(a.unknown, b.unknown, {}, &Unknown::term, &Unknown::term) &&
         a.system.law.coefficients == b.system.law.coefficients && a.sign_width == b.sign_width &&
         a.assumed == b.assumed && a.system.contact == b.system.contact &&
         (!weighed || a.system.mass == b.system.mass);
}

// One record is too little to find a rig from, so it is taken to be the baseline's, and to drift.
Findings rig_of(const MeasuredLaw& baseline, const Problem& problem) {
  const bool loose =
      problem.mass_tolerance > 0 || std::ranges::any_of(problem.records, [](const Record& each) {
        return each.v0_tolerance + each.signals[0].gain_tolerance > 0;
      });
  if (baseline.system.law.network) return {};
  if (!problem.diagnose) return {.tolerances = loose};
  return {.drift = true, .filter = baseline.filter, .modes = baseline.ringing, .tolerances = true};
}

Health health_of(const Comparison& nearest, const Criteria& criteria) {
  if (!nearest.matches) return Health::unknown;
  if (nearest.p_value < criteria.level)
    return nearest.stiffness.high < 0 ? Health::degraded : Health::changed;
  return nearest.stiffness.low < -criteria.loss ? Health::inconclusive : Health::healthy;
}

}  // namespace

MeasuredLaw as_baseline(MeasuredLaw law) {
  if (law.alternatives.empty()) return law;
  const MeasuredLaw own = std::move(law.alternatives[0]);
  std::tie(law.system, law.terms, law.covariance, law.misfit) =
      std::tie(own.system, own.terms, own.covariance, own.misfit);
  law.alternatives.clear();
  return law;
}

Problem refit_problem(const MeasuredLaw& baseline, std::vector<Record> records) {
  Problem problem{baseline.system, {}, {}, std::move(records)};
  Law& law = problem.system.law;
  if (law.has(kSignTerm)) problem.sign_width = law.sign_width;
  const bool loaded =
      std::ranges::any_of(problem.records, [](const Record& each) { return !each.load.empty(); });
  // `const` stays as it was, since an offset of the sensor could not be told from its change.
  // Viscous damping is always fitted, so that it is noticed where there was none.
  for (Term term = 0; term < kTermCount; ++term) {
    if (term == kConstTerm) continue;
    const bool had = law.has(term) || std::ranges::count(baseline.terms, term) > 0;
    if ((had && (loaded || term != kLoadTerm)) || term == kViscousTerm)
      problem.unknown.push_back({term});
    law.coefficients[term] = 0;
  }
  // What the baseline's fit was told of a typed law, this one is told too.
  for (Term term = kTermCount; term < problem.system.numbers(); ++term) {
    if (baseline.measured() && std::ranges::count(baseline.terms, term) == 0) continue;
    problem.unknown.push_back(typed_unknown(problem.system, term));
  }
  return problem;
}

Diagnosis diagnose(std::span<const MeasuredLaw> baselines, const std::vector<Record>& records,
                   const Criteria& criteria, const IdentifyOptions& options) {
  struct Refit {
    Problem problem;
    std::optional<MeasuredLaw> law;
    SavedFit fit;
  };
  std::vector<Refit> refits;
  Diagnosis result;
  size_t chosen = 0;
  for (const MeasuredLaw& baseline : baselines) {
    Problem problem = refit_problem(baseline, records);
    problem.hinted_lead_in = criteria.hinted_lead_in;
    problem.diagnose = criteria.diagnose;
    problem.mass_tolerance = criteria.mass_tolerance;
    problem.assumed = rig_of(baseline, problem);
    auto refit = std::ranges::find_if(
        refits, [&](const Refit& each) { return same_form(each.problem, problem); });
    if (refit == refits.end()) {
      refit = refits.insert(refit, {std::move(problem)});
      try {
        Identification found = identify(refit->problem, options);
        refit->law = with_least_noise(found);
        refit->fit = std::move(found.fit);
      } catch (const Failure& failure) {
        result.trouble = failure.what();
      }
    }
    const Comparison& comparison = result.comparisons.emplace_back(
        refit->law ? compare_laws(baseline, *refit->law, criteria)
                   : Comparison{.shape = kNotKnown, .distance = kNotKnown, .p_value = kNotKnown});
    const auto rank = [](const Comparison& each) {
      return std::pair(!each.matches, each.distance);
    };
    if (!std::isfinite(comparison.distance) ||
        (result.nearest >= 0 && rank(result.comparisons[result.nearest]) <= rank(comparison)))
      continue;
    result.nearest = static_cast<int>(result.comparisons.size()) - 1;
    chosen = refit - refits.begin();
  }
  if (result.nearest < 0) return result;
  result.health = health_of(result.comparisons[result.nearest], criteria);
  result.problem = as_fitted(std::move(refits[chosen].problem), refits[chosen].fit);
  result.fit = std::move(refits[chosen].fit);
  return result;
}

}  // namespace hailpinn
