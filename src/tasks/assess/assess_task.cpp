
#include "base/format.hpp"
#include "base/interrupt.hpp"
#include "base/stopwatch.hpp"
#include "tasks/assess/assess_results.hpp"
#include "tasks/common/result_rows.hpp"
#include "tasks/task.hpp"

namespace hailpinn {
namespace {

// Appends a corridor for each record, which is blank if there is no baseline to draw it about.
Diagnosis examine(const AssessJob& job, const std::vector<Record>& records,
                  std::vector<Corridor>& corridors) {
  check_interrupt();
  Diagnosis found = diagnose(job.baselines, records, job.criteria, job.options);
  for (Corridor& corridor :
       found.nearest < 0 ? std::vector<Corridor>(records.size())
                         : draw_corridors(job.baselines[found.nearest], found, job.criteria)) {
    corridors.push_back(job.curves ? std::move(corridor)
                                   : Corridor{{}, {}, corridor.first_exit, corridor.share_outside});
  }
  found.problem.records.clear();
  return found;
}

void add_remarks(Result& result, const AssessJob& job, const std::vector<Features>& features,
                 const std::vector<std::optional<Diagnosis>>& panels) {
  int failed = 0;
  std::string trouble;
  std::vector<int> beyond(job.baselines.size()), used = beyond;
  for (size_t p = 0; p < panels.size(); ++p) {
    const auto& panel = panels[p];
    if (!panel) continue;
    if (panel->nearest < 0) {
      if (failed++ == 0) trouble = panel->trouble;
      continue;
    }
    ++used[panel->nearest];
    const auto own = job.together ? std::span(features) : std::span(features).subspan(p, 1);
    // Features come from a smoothed record, so a little room is left for their noise.
    for (const Features& each : own)
      beyond[panel->nearest] +=
          job.baselines[panel->nearest].beyond(0.95 * each[kPeakFeature]) ? 1 : 0;
  }
  if (failed > 0) {
    result.status = Status::not_converged;
    remark(result, formatted("{} of {} could not be fitted: {}", failed, panels.size(), trouble));
  }
  for (size_t b = 0; b < used.size(); ++b) {
    if (used[b] > 0 && !job.baselines[b].adequate)
      remark(result, formatted("the baseline {} did not explain its own records", job.names[b]));
    if (beyond[b] > 0) {
      remark(result, formatted("{} of {} records go beyond the {:.3g} m that {} was measured on",
                               beyond[b], features.size(), job.baselines[b].reach(), job.names[b]));
    }
  }
}

void assess(const AssessJob& job, const std::vector<Record>& records, Result& result) {
  Stopwatch watch;
  std::vector<std::string> names;
  std::vector<Features> features;
  for (const Record& record : records) {
    check_interrupt();
    names.push_back(record.name);
    features.push_back(measure_features(job.system, record, job.criteria.hinted_lead_in));
  }
  // A spline is least sure at its ends, so the loading shows an unknown speed better than the
  // start.
  const bool stated =
      std::ranges::all_of(records, [](const Record& each) { return each.v0.has_value(); });
  const std::vector<Screening> screenings =
      triage(features, stated ? kSpeedFeature : kLoadingFeature);
  const std::vector<double> flagged =
      column(screenings, [&](const Screening& each) { return each.p_value < job.triage_level; });
  result.add("triage_seconds", watch.seconds(), "s");
  add_texts(result, "record", std::move(names), records.size() > 1);

  std::vector<std::optional<Diagnosis>> panels;
  if (job.fit != AssessJob::Fit::none) {
    watch = {};
    std::vector<Corridor> corridors;
    if (job.together) panels.emplace_back(examine(job, records, corridors));
    for (size_t r = 0; r < records.size() && !job.together; ++r) {
      auto& panel = panels.emplace_back();
      // A record that triage could not score is not known to be ordinary.
      if (job.fit == AssessJob::Fit::all || !(screenings[r].p_value >= job.triage_level))
        panel = examine(job, {records[r]}, corridors);
      corridors.resize(r + 1);
    }
    result.add("fit_seconds", watch.seconds(), "s");
    add_diagnoses(result, job, panels);
    add_corridors(result, job, corridors);
    add_remarks(result, job, features, panels);
  }
  if (records.size() >= kFewestForTriage) add_triage(result, screenings, flagged, panels);
  add_features(result, job.system, features);
  if (job.synthetic) add_flags(result, "truly_changed", job.synthetic->changed, records.size() > 1);
}

}  // namespace

Plan plan_assess(const Settings& settings, InputFiles& files) {
  const auto job = std::make_shared<AssessJob>(read_assess_job(settings, files));
  return {[=](Result& result) {
    if (job->synthetic) job->records = job->synthetic->make(job->options.seed);
    assess(*job, job->records, result);
    return Sequel{};
  }};
}

}  // namespace hailpinn
