#include "inverse/diagnosis/alternatives.hpp"

#include "base/interrupt.hpp"
#include "estimation/covariance.hpp"
#include "inverse/diagnosis/suspects.hpp"
#include "inverse/diagnosis/verdict.hpp"

namespace hailpinn {
namespace {

constexpr size_t kMostOthers = 5;
// In Akaike's criterion. Weights fall off half as fast as his, since no law on offer is the true
// one.
constexpr double kFurthest = 12, kScale = 4;
constexpr double kLeastOwnWeight = 0.2;

std::optional<MeasuredLaw> with_tolerances(const Attempt& attempt, bool correlated) try {
  check_interrupt();
  Findings findings = as_measured(attempt);
  findings.tolerances = true;
  const Attempt loose = on_rig(attempt, findings, {2, 15, 1e-4, false});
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
  if (auto law = own.setup.learns() ? std::nullopt : with_tolerances(own, correlated))
    laws.push_back(std::move(*law));
  if (laws.empty() || !ranking) return laws;

  // Each law once, and the best once on each rig.
  std::vector<const Ranking::Place*> others = ranking->places();
  const Ranking::Place& best = *others[0];
  const double reference = ranking->akaike(best);
  const auto distance = [&](const Ranking::Place* each) {
    return ranking->akaike(*each) - reference;
  };
  std::ranges::stable_sort(others, {}, distance);
  const double least = distance(others[0]);
  const auto weight = [&](double apart) { return std::exp(-(apart - least) / kScale); };
  const std::string name = law_name(own.setup);
  std::vector<std::pair<std::string, Findings>> taken{{name, own.setup.findings}};
  double all = 0, own_weight = 0;
  for (const Ranking::Place* each : others) {
    const bool same =
        law_name(each->attempt.setup) == name && same_effects(each->findings(), own.setup.findings);
    if (same) own_weight = std::max(own_weight, weight(distance(each)));
    const Breach breach = breach_of(each->attempt.setup, each->attempt.fit.estimate);
    const auto kin = std::ranges::count(taken, each->law, &std::pair<std::string, Findings>::first);
    if (same || laws.size() > kMostOthers || distance(each) > least + kFurthest || breach.pulls ||
        breach.drives || kin >= 2)
      continue;
    auto law = with_tolerances(each->attempt, correlated);
    if (!law) continue;
    all += law->weight = weight(distance(each));
    taken.emplace_back(each->law, each->findings());
    laws.push_back(std::move(*law));
  }
  laws[0].weight = std::max({own_weight, kLeastOwnWeight / (1 - kLeastOwnWeight) * all, 1e-9});
  all += laws[0].weight;
  for (MeasuredLaw& law : laws) law.weight /= all;
  return laws;
}

}  // namespace hailpinn
