#include "tasks/common/outcome_report.hpp"

#include <ranges>

#include "base/format.hpp"
#include "tasks/common/result_rows.hpp"

namespace hailpinn {
namespace {

void add_range(Result& result, std::span<const Strike> strikes, std::span<const Summary> summaries,
               bool as_lists) {
  if (!strikes[0].law.measured()) return;
  std::vector<double> beyond;
  std::map<std::string, int> counts;  // by what is said of them
  for (const auto& [strike, summary] : std::views::zip(strikes, summaries)) {
    const MeasuredLaw& law = strike.law;
    std::string how = law.beyond(summary.peak_displacement, strike.shot.v0);
    beyond.push_back(!how.empty());
    if (!is_backed(law, summary)) {
      how = formatted(
          "over {:g} times as deep as the {:.3g} m that the law was measured on, where "
          "nothing backs an interval or a chance: add harder shots",
          kFurthestBacked, law.reach());
    }
    if (!how.empty()) ++counts[how];
  }
  add_flags(result, "beyond_measured", beyond, as_lists);
  result.add("measured_to", strikes[0].law.reach(), "m");
  for (const auto& [how, count] : counts) {
    remark(result, as_lists ? formatted("{} of {} results lie {}", count, beyond.size(), how)
                            : "the result lies " + how);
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
      if (estimate ? result.find(name) != nullptr
                   : law.terms.empty() && !law.misfit && !doubts_.any())
        continue;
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
  add_range(result, strikes, summaries, as_lists);
  if (std::ranges::any_of(all,
                          [](const auto& each) { return std::isinf(each[0].interval().high); }))
    remark(result, "where an interval has no upper end, the law may fail to stop the striker");
}

}  // namespace hailpinn
