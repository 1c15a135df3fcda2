#include "inverse/uncertainty/bootstrap.hpp"

#include "inverse/shooting/shooting.hpp"

namespace hailpinn {

Problem as_fitted(Problem problem, const SavedFit& fit) {
  problem.const_holds_offset = fit.const_holds_offset;
  problem.unknown = fit.unknown;
  problem.assumed = fit.findings;
  problem.guess = fit.guess;
  remove_spikes(problem, fit.spikes);
  if (fit.rival >= 0) {
    problem.system.formula = problem.rivals[fit.rival].formula;
    problem.system.parameters = problem.rivals[fit.rival].parameters;
  }
  problem.system.law.network = fit.network;
  for (const Unknown& each : fit.unknown) {
    if (each.weight >= 0) problem.system.law.coefficients[each.term] = 1;
  }
  return problem;
}

std::vector<double> replicate(const Problem& problem, const SavedFit& fit, Resampling resampling,
                              uint64_t seed, int index) {
  const Setup setup(problem, fit.reading);
  std::vector<double> values = replicate(by_shooting(setup, fit.estimate), resampling, seed, index);
  if (values.empty()) return values;
  const auto rig = values.begin() + setup.terms();
  values.erase(rig, rig + std::ssize(setup.rig));
  return values;
}

BootstrapSummary summarise(const Problem& problem, Values displacements,
                           std::span<const std::vector<double>> replicates) {
  size_t next = 0;
  const auto columns = [&](size_t count) {
    std::vector<Interval> intervals(count);
    for (Interval& interval : intervals)
      interval = bootstrap_interval(replicates, [i = next++](Values each) { return each[i]; });
    return intervals;
  };
  const size_t fitted = std::ranges::count(problem.records, false, &Record::test);
  BootstrapSummary summary{
      static_cast<int>(std::ranges::count_if(replicates, &std::vector<double>::empty)),
      columns(problem.unknown.size()), columns(fitted), columns(fitted)};
  System weightless = problem.system;
  weightless.set_gravity(0);
  for (const double u : displacements) {
    summary.force.push_back(bootstrap_interval(replicates, [&](Values each) {
      return with_values(weightless, problem.unknown, each).loading_force(u);
    }));
  }
  return summary;
}

}  // namespace hailpinn
