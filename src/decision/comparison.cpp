#include "decision/comparison.hpp"

#include "base/error.hpp"
#include "base/statistics.hpp"
#include "estimation/algebra.hpp"
#include "decision/corridor.hpp"
#include "estimation/spread.hpp"

namespace hailpinn {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr Term kViscousTerm = find_term("v");
// Of the level, this share goes to a change of shape, and the rest to stiffness and damping.
constexpr double kShapeShare = 0.1;
// Another substrate has a force curve of another shape: both this sure and this large.
constexpr double kSureShape = 1e-3, kLargeShape = 0.05;

// The difference of two fitted laws, as changes of stiffness and damping and a remainder. A single
// impact fixes its coefficients badly but their combinations well, and the covariance knows which.
class Difference {
 public:
  Difference(const MeasuredLaw& baseline, const MeasuredLaw& fresh, double scatter)
      : fresh_(covariance_of(fresh)) {
    const Eigen::Index size = std::ssize(fresh.terms);
    const MatrixXd root = covariance_root(baseline);
    root_.setZero(size, root.cols());
    gap_.resize(size);
    parts_.setZero(size, 2);
    scaled_.setZero(size, 2);
    for (Eigen::Index j = 0; j < size; ++j) {
      const Term term = fresh.terms[j];
      const double before = baseline.system.law.coefficients[term];
      gap_[j] = fresh.system.law.coefficients[term] - before;
      const auto row = std::ranges::find(baseline.terms, term) - baseline.terms.begin();
      if (row < root.rows()) root_.row(j) = root.row(row);
      for (const int part : {kStiffness, kDamping}) {
        if (kTerms[term].role != (part == kStiffness ? Role::elastic : Role::damping)) continue;
        parts_(j, part) = before;
        scaled_(j, part) = 1;
      }
    }
    fresh_ += scatter * scatter * product(parts_, parts_.transpose());

    // A share of a damping that may be zero means nothing.
    constexpr double kClear = 25;
    const MatrixXd damping_root = scaled_.col(kDamping).asDiagonal() * root_;
    MatrixXd doubt = product(damping_root, damping_root.transpose());
    doubt.diagonal() += 1e-12 * parts_.col(kDamping).cwiseAbs2();
    damped_ = parts_.col(kDamping).dot(solve_positive(doubt, parts_.col(kDamping)).col(0)) > kClear;
    if (damped_) return;
    scaled_.col(kDamping).setZero();
    parts_.col(kDamping) =
        VectorXd::Unit(size, std::ranges::find(fresh.terms, kViscousTerm) - fresh.terms.begin());
  }

  static constexpr int kStiffness = 0, kDamping = 1;

  struct Solution {
    VectorXd changes, variances;
    double total, remainder;  // chi-squared without and with the changes
  };

  [[nodiscard]] bool damped() const { return damped_; }
  [[nodiscard]] bool has(int part) const { return !parts_.col(part).isZero(0); }

  // The baseline's own error grows and shrinks with the changes that are supposed.
  [[nodiscard]] Solution solve(const VectorXd& supposed) const {
    const MatrixXd root =
        (VectorXd::Ones(gap_.size()) + scaled_.lazyProduct(supposed)).asDiagonal() * root_;
    const MatrixXd covariance = fresh_ + product(root, root.transpose());
    const auto squares = [&](const VectorXd& gap) {
      return gap.dot(solve_positive(covariance, gap).col(0));
    };
    const MatrixXd solved = solve_positive(covariance, parts_);
    const MatrixXd spread = inverse_positive(crossed(parts_, solved));
    const VectorXd changes = product(spread, crossed(solved, gap_));
    return {changes, spread.diagonal(), squares(gap_), squares(gap_ - product(parts_, changes))};
  }

  // Fieller's interval: each end is judged with the variance that holds at that end.
  [[nodiscard]] Interval interval(const Solution& best, int part, double factor) const {
    if (!has(part)) return {};
    const auto end = [&](double side) {
      VectorXd supposed = best.changes;
      for (int pass = 0; pass < 4; ++pass) {
        const Solution there = solve(supposed);
        supposed[part] = there.changes[part] + side * factor * std::sqrt(there.variances[part]);
      }
      return supposed[part];
    };
    return {best.changes[part], std::sqrt(best.variances[part]), end(-1), end(1)};
  }

 private:
  MatrixXd fresh_, root_;
  VectorXd gap_;
  MatrixXd parts_;   // what a unit change of each kind adds to the coefficients
  MatrixXd scaled_;  // 1 where it multiplies them
  bool damped_ = false;
};

// The sine of the angle between the two force curves, where both were measured.
double shape_gap(const MeasuredLaw& baseline, const MeasuredLaw& fresh) {
  constexpr int kPoints = 50;
  const double low = std::max(baseline.u_low.value_or(-kInfinity), fresh.u_low.value_or(0));
  const double high = std::min(baseline.u_high.value_or(kInfinity), fresh.u_high.value_or(0));
  VectorXd before(kPoints), after(kPoints);
  for (int i = 0; i < kPoints; ++i) {
    const State state{std::lerp(low, high, (i + 0.5) / kPoints)};
    before[i] = baseline.system.law.contact_force(state);
    after[i] = fresh.system.law.contact_force(state);
  }
  if (before.isZero(0)) return 0;
  return std::sqrt(std::max(0.0, 1 - std::pow(before.normalized().dot(after.normalized()), 2)));
}

Comparison compare_laws(const MeasuredLaw& baseline, const MeasuredLaw& fresh,
                        const Criteria& criteria) {
  const Difference difference(baseline, fresh, criteria.scatter);
  const Difference::Solution unchanged = difference.solve(VectorXd::Zero(2));
  Difference::Solution best = unchanged;
  for (int pass = 0; pass < 3; ++pass) best = difference.solve(best.changes);

  const double degrees = std::min(baseline.degrees_of_freedom, fresh.degrees_of_freedom);
  const auto tail = [&](double squares, double count) {
    return count > 0 ? fisher_tail(count, degrees, std::max(squares, 0.0) / count) : 1;
  };
  const double changes = difference.has(Difference::kStiffness) ? 2 : 1;
  const double others = static_cast<double>(fresh.terms.size()) - changes;
  const double p_shape = tail(best.remainder, others);
  const double p_scale = tail(unchanged.total - unchanged.remainder, changes);
  const double factor = student_quantile(degrees, 1 - criteria.level / 2);

  Comparison result{difference.interval(best, Difference::kStiffness, factor)};
  (difference.damped() ? result.damping : result.added_damping) =
      difference.interval(best, Difference::kDamping, factor);
  result.shape = shape_gap(baseline, fresh);
  result.distance = unchanged.total;
  result.p_value =
      others > 0 ? std::min({p_scale / (1 - kShapeShare), p_shape / kShapeShare, 1.0}) : p_scale;
  const bool other_shape = p_shape < kSureShape && result.shape > kLargeShape;
  VectorXd furthest = best.changes;
  double& allowed = furthest[Difference::kStiffness];
  allowed = std::clamp(allowed, -criteria.most_change, criteria.most_change);
  const bool other_size =
      std::abs(best.changes[Difference::kStiffness] - allowed) >
      factor * std::sqrt(difference.solve(furthest).variances[Difference::kStiffness]);
  result.matches = !other_shape && !other_size && (fresh.adequate || !baseline.adequate);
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
    law.covariance[i] += (factor - 1) * (law.covariance[i] - found.clock_covariance[i]);
  return law;
}

bool same_form(const Problem& a, const Problem& b) {
  const bool weighed = std::ranges::any_of(
      a.records, [](const Record& each) { return each.signals.back().channel == Channel::force; });
  return std::ranges::equal(a.unknown, b.unknown, {}, &Unknown::term, &Unknown::term) &&
         a.system.law.coefficients == b.system.law.coefficients && a.sign_width == b.sign_width &&
         a.system.contact == b.system.contact && (!weighed || a.system.mass == b.system.mass);
}

Health health_of(const Comparison& nearest, const Criteria& criteria) {
  if (!nearest.matches) return Health::unknown;
  if (nearest.p_value < criteria.level)
    return nearest.stiffness.high < 0 ? Health::degraded : Health::changed;
  return nearest.stiffness.low < -criteria.loss ? Health::inconclusive : Health::healthy;
}

}  // namespace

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
  return problem;
}

Diagnosis diagnose(std::span<const MeasuredLaw> baselines, const std::vector<Record>& records,
                   const Criteria& criteria, const IdentifyOptions& options) {
  struct Refit {
    Problem problem;
    std::optional<MeasuredLaw> law;
    std::vector<double> fit;
  };
  std::vector<Refit> refits;
  Diagnosis result;
  size_t chosen = 0;
  for (const MeasuredLaw& baseline : baselines) {
    Problem problem = refit_problem(baseline, records);
    problem.hinted_lead_in = criteria.hinted_lead_in;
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
  result.problem = std::move(refits[chosen].problem);
  result.fit = std::move(refits[chosen].fit);
  return result;
}

}  // namespace hailpinn
