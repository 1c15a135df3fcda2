#include "inverse/diagnosis/alternatives.hpp"

#include "base/interrupt.hpp"
#include "estimation/covariance.hpp"
#include "inverse/diagnosis/suspects.hpp"
#include "inverse/diagnosis/verdict.hpp"
#include "physics/catalogue.hpp"

namespace hailpinn {
namespace {

constexpr size_t kMostOthers = 5, kMostSetsOfTerms = 2;
// In Akaike's criterion. Weights fall off half as fast as his, since no law on offer is the true
// one.
constexpr double kFurthest = 12, kScale = 4;
// For the same reason the flexible law is not charged for the numbers that it has to spare.
constexpr double kMostCharged = 2;
constexpr double kLeastOwnWeight = 0.2;

// What rests on a bound is no part of the law, and its variance would be that of a law that cannot
// be.
void hold_at_bounds(Attempt& attempt) {
  Setup& setup = attempt.setup;
  std::vector<double>& values = attempt.fit.estimate.coefficients;
  for (int j = setup.terms() - 1; j >= 0 && setup.terms() > 1; --j) {
    const Unknown each = setup.unknown[j];
    if (values[j] != each.lower && values[j] != each.upper) continue;
    setup.system.number(each.term) = values[j];
    setup.unknown.erase(setup.unknown.begin() + j);
    values.erase(values.begin() + j);
  }
}

std::optional<MeasuredLaw> with_tolerances(const Attempt& attempt, bool correlated,
                                           bool is_own) try {
  check_interrupt();
  Findings findings = as_measured(attempt);
  findings.tolerances = true;
  Attempt loose = on_rig(attempt, findings, {2, 15, 1e-4, false});
  if (!is_own) hold_at_bounds(loose);
  const Setup& setup = loose.setup;
  Covariance covariance(by_shooting(setup, loose.fit.estimate), correlated);
  covariance.add_systematic_errors();
  const Eigen::MatrixXd own =
      covariance.of_parameters().topLeftCorner(setup.terms(), setup.terms());
  MeasuredLaw law{setup.at(loose.fit.estimate.coefficients),
                  {},
                  {own.data(), own.data() + own.size()},
                  covariance.degrees_of_freedom()};
  for (const Unknown& each : setup.unknown) law.terms.push_back(each.term);
  law.misfit = doubt_of_misfit(setup, Misfit(covariance.optimum()));
  return law;
} catch (const Failure&) {
  return std::nullopt;
}

}  // namespace

std::vector<MeasuredLaw> alternatives(const Attempt& own, const Ranking* ranking, bool correlated) {
  std::vector<MeasuredLaw> laws;
  if (auto law = own.setup.learns() ? std::nullopt : with_tolerances(own, correlated, true))
    laws.push_back(std::move(*law));
  if (laws.empty() || !ranking) return laws;

  std::vector<const Ranking::Place*> others = ranking->places();
  const Ranking::Place& best = *others[0];
  const auto distance = [&](const Ranking::Place* each) {
    const double spare =
        is_curve(each->attempt.setup.system.formula.get()) && each->findings() == best.findings()
            ? each->numbers - best.numbers
            : 0;
    return ranking->akaike(*each) - 2 * std::max(spare - kMostCharged, 0.0);
  };
  std::ranges::stable_sort(others, {}, distance);
  const double least = distance(others[0]);
  const auto weight = [&](const Ranking::Place* each) {
    return std::exp((least - distance(each)) / kScale);
  };
  const std::string name = law_name(own.setup);
  std::vector<std::string> taken{name};
  double all = 0, own_weight = 0;
  for (size_t sets = 0; const Ranking::Place* each : others) {
    const Setup& setup = each->attempt.setup;
    const bool same = law_name(setup) == name && same_effects(setup.findings, own.setup.findings);
    if (same) own_weight = std::max(own_weight, weight(each));
    // Sets of terms that fit alike are much the same law, and so is one law on many rigs.
    if (same || laws.size() > kMostOthers || distance(each) > least + kFurthest ||
        each->unphysical || std::ranges::count(taken, each->law) >= 2 ||
        (!setup.system.formula && sets++ >= kMostSetsOfTerms))
      continue;
    auto law = with_tolerances(each->attempt, correlated, false);
    if (!law) continue;
    all += law->weight = weight(each);
    taken.push_back(each->law);
    laws.push_back(std::move(*law));
  }
  laws[0].weight = std::max({own_weight, kLeastOwnWeight / (1 - kLeastOwnWeight) * all, 1e-9});
  all += laws[0].weight;
  for (MeasuredLaw& law : laws) law.weight /= all;
  return laws;
}

}  // namespace hailpinn
