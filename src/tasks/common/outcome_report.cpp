#include "tasks/common/outcome_report.hpp"

#include "base/format.hpp"
#include "tasks/common/result_rows.hpp"

namespace hailpinn {
namespace {

void add_range(Result& result, const MeasuredLaw& law, std::span<const Summary> summaries,
               bool as_lists) {
  if (!law.adequate) remark(result, "the law is from a fit that did not explain its records");
  if (!law.measured()) return;
  const auto beyond =
      column(summaries, [&](const Summary& each) { return law.beyond(each.peak_displacement); });
  add_flags(result, "beyond_measured", beyond, as_lists);
  result.add("measured_to", law.reach(), "m");
  if (const auto count = std::ranges::count(beyond, 1.0); count > 0) {
    remark(result, formatted("{} beyond the {:.3g} m that the law was measured on",
                             as_lists ? formatted("{} of {} results lie", count, beyond.size())
                                      : "the result lies",
                             law.reach()));
  }
}

ShotDoubts read_doubts(const Settings& settings) {
  const auto share = [&](const char* key) {
    return settings.sd(key) > 0 ? settings.sd(key) / settings.number(key) : 0;
  };
  const bool own = !settings.has("conditions.mass") && !settings.has("conditions.diameter") &&
                   settings.sd("system.mass") > 0 && !settings.first_under("hail.");
  return {settings.sd("conditions.v0"),
          own ? share("system.mass") : share("conditions.mass") + 3 * share("conditions.diameter"),
          settings.sd("system.gravity")};
}

}  // namespace

OutcomeReport::OutcomeReport(const Settings& settings, const Strike& example)
    : sampling_{settings.count("uncertainty.draws"), seed_of(settings)},
      doubts_(read_doubts(settings)),
      impact_(example.law.system.unilateral() && example.shot.u0 == 0) {
  for (size_t q = 0; q < limits_.size(); ++q)
    limits_[q] = settings.find<double>(formatted("limit.{}", kOutcomeNames[q]));
  if (!impact_ && settings.has("limit.absorbed_energy"))
    settings.refuse("limit.absorbed_energy", "needs an impact: unilateral contact from u0 = 0");
}

bool OutcomeReport::wanted(const MeasuredLaw& law) const {
  return law.measured() || !law.terms.empty() || doubts_.any() ||
         std::ranges::any_of(limits_, [](auto each) { return each.has_value(); });
}

void OutcomeReport::add(Result& result, std::span<const Strike> strikes,
                        std::span<const Summary> summaries, bool as_lists) const {
  const MeasuredLaw& law = strikes[0].law;
  std::vector<std::vector<Spread>> all;
  all.reserve(strikes.size());
  for (size_t i = 0; i < strikes.size(); ++i)
    all.push_back(outcomes(strikes[i].law, strikes[i].shot, summaries[i], sampling_, doubts_));
  const std::array<std::string, 3> units{force_units(law.system), "m", energy_units(law.system)};
  for (size_t q = 0; q < (impact_ ? 3 : 2); ++q) {
    const std::string name(kOutcomeNames[q]);
    for (const auto& [suffix, part] : kIntervalParts) {
      const bool estimate = part == &Interval::estimate;
      if (estimate ? result.find(name) != nullptr : law.terms.empty() && !doubts_.any()) continue;
      add_numbers(result, estimate ? name : formatted("{}_{}", name, suffix),
                  column(all, [&](const auto& each) { return each[q].interval().*part; }), units[q],
                  as_lists);
    }
    const auto limit = limits_[q];
    if (!limit) continue;
    result.add(name + "_limit", *limit, units[q]);
    add_numbers(result, name + "_chance",
                column(all, [&](const auto& each) { return each[q].chance_above(*limit); }), "1",
                as_lists);
  }
  add_range(result, law, summaries, as_lists);
  if (std::ranges::any_of(all,
                          [](const auto& each) { return std::isinf(each[0].interval().high); }))
    remark(result, "where an interval has no upper end, the law may fail to stop the striker");
}

}  // namespace hailpinn
