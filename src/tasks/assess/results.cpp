#include "tasks/assess/results.hpp"

#include "base/format.hpp"
#include "tasks/common/result_rows.hpp"

namespace hailpinn {
namespace {

using Panel = std::optional<Diagnosis>;

// The comparison with the nearest baseline, or a blank one.
Comparison nearest_of(const Panel& panel) {
  return panel && panel->nearest >= 0
             ? panel->comparisons[panel->nearest]
             : Comparison{.shape = kNotKnown, .distance = kNotKnown, .p_value = kNotKnown};
}

void add_bands(Result& result, const System& system, const std::vector<Corridor>& corridors,
               Channel channel) {
  using Band = Corridor::Band;
  for (const auto& [suffix, part] :
       {std::pair{"", &Band::measured}, {"_low", &Band::low}, {"_high", &Band::high}}) {
    const auto row = [&](const Corridor& corridor) {
      const auto band = std::ranges::find(corridor.bands, channel, &Band::channel);
      return band == corridor.bands.end() ? Values{} : Values(*band.*part);
    };
    add_rows(result, formatted("corridor/{}{}", kChannelNames[static_cast<int>(channel)], suffix),
             {"record"}, {"sample"}, corridors, row, channel_units(channel, system));
  }
}

}  // namespace

void add_diagnoses(Result& result, const AssessJob& job, const std::vector<Panel>& panels) {
  const bool as_lists = panels.size() > 1;
  std::vector<std::string> substrates, nearest, verdicts;
  std::vector<Comparison> best;
  Array distances{"baselines/distance",
                  {{"panel", panels.size()}, {"baseline", job.names.size(), job.names}},
                  {},
                  "1"};
  for (const Panel& panel : panels) {
    const bool found = panel && panel->nearest >= 0;
    best.push_back(nearest_of(panel));
    nearest.push_back(found ? job.names[panel->nearest] : "");
    substrates.push_back(found && !best.back().matches ? "none of these" : nearest.back());
    verdicts.emplace_back(panel ? kHealthNames[static_cast<int>(panel->health)] : "not fitted");
    for (size_t b = 0; b < job.names.size(); ++b)
      distances.values.push_back(panel ? panel->comparisons[b].distance : kNotKnown);
  }
  add_texts(result, "substrate", std::move(substrates), as_lists);
  add_texts(result, "nearest", std::move(nearest), as_lists);
  add_texts(result, "verdict", std::move(verdicts), as_lists);
  add_flags(result, "alarm",
            column(panels, [](const Panel& each) { return each ? each->alarm() : kNotKnown; }),
            as_lists);
  add_numbers(result, "p_value", column(best, &Comparison::p_value), "1", as_lists);
  const auto add = [&](const char* name, Interval Comparison::* change, const char* units) {
    add_intervals(result, name, column<Interval>(best, change), units, as_lists);
  };
  add("stiffness_change", &Comparison::stiffness, "1");
  add("damping_change", &Comparison::damping, "1");
  add("added_damping", &Comparison::added_damping, "1/s");
  add_numbers(result, "shape_change", column(best, &Comparison::shape), "1", as_lists);
  result.add("level", job.criteria.level, "1");
  result.arrays.push_back(std::move(distances));
}

void add_corridors(Result& result, const AssessJob& job, const std::vector<Corridor>& corridors) {
  const bool as_lists = corridors.size() > 1;
  add_numbers(result, "corridor.first_exit", column(corridors, &Corridor::first_exit), "s",
              as_lists);
  add_numbers(result, "corridor.share_outside", column(corridors, &Corridor::share_outside), "1",
              as_lists);
  if (!job.curves) return;
  add_rows(result, "corridor/t", {"record"}, {"sample"}, corridors, &Corridor::time, "s");
  for (size_t c = 0; c < kChannelNames.size(); ++c)
    add_bands(result, job.system, corridors, static_cast<Channel>(c));
}

void add_features(Result& result, const System& system, const std::vector<Features>& features) {
  for (size_t f = 0; f < kFeatures.size(); ++f) {
    const auto [name, units, rank] = kFeatures[f];
    add_numbers(result, formatted("features.{}", name),
                column(features, [&](const Features& each) { return each[f]; }),
                units == "N" ? force_units(system) : std::string(units), features.size() > 1);
  }
}

void add_triage(Result& result, const std::vector<Screening>& screenings, Values flagged,
                const std::vector<Panel>& panels) {
  result.add("triage.flagged", std::vector(flagged.begin(), flagged.end()));
  result.add("triage.score", column(screenings, &Screening::score), "1");
  result.add("triage.p_value", column(screenings, &Screening::p_value), "1");
  for (int k = 0; k < kComponents; ++k) {
    result.add(formatted("features.component_{}", k + 1),
               column(screenings, [&](const Screening& each) { return each.components[k]; }), "1");
  }
  const auto fitted =
      std::ranges::count_if(panels, [](const Panel& each) { return each.has_value(); });
  if (fitted != std::ssize(flagged)) return;
  std::array<int64_t, 4> counts{};
  for (size_t r = 0; const Panel& panel : panels)
    ++counts[(flagged[r++] > 0 ? 1 : 0) + (panel && panel->alarm() ? 2 : 0)];
  for (size_t i = 0; const char* name : {"neither", "only_triage", "only_fit", "both"})
    result.add(formatted("agreement.{}", name), counts[i++]);
  result.add("agreement.share",
             static_cast<double>(counts[0] + counts[3]) / static_cast<double>(fitted), "1");
}

}  // namespace hailpinn
