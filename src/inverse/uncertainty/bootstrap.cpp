#include "inverse/uncertainty/bootstrap.hpp"

#include "inverse/shooting/shooting.hpp"

namespace hailpinn {

Problem as_fitted(Problem problem, const SavedFit& fit) {
  problem.const_holds_offset = fit.const_holds_offset;
  problem.unknown = fit.unknown;
  problem.system.law.network = fit.network;
  for (const Unknown& each : fit.unknown) {
    if (each.weight >= 0) problem.system.law.coefficients[each.term] = 1;
  }
  return problem;
}

std::vector<double> replicate(const Problem& problem, const SavedFit& fit, Resampling resampling,
                              uint64_t seed, int index) {
  return replicate(by_shooting(Setup(problem, fit.reading), fit.estimate), resampling, seed, index);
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
  for (const double u : displacements) {
    summary.force.push_back(bootstrap_interval(replicates, [&](Values each) {
      const Law law = with_values(problem.system.law, problem.unknown, each);
      return problem.system.mass.value_or(1) * law.contact_force({u});
    }));
  }
  return summary;
}

}  // namespace hailpinn
