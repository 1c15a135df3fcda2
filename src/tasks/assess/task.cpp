#include "base/format.hpp"
#include "base/interrupt.hpp"
#include "base/stopwatch.hpp"
#include "tasks/assess/results.hpp"
#include "tasks/common/result_rows.hpp"
#include "tasks/common/table_cells.hpp"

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
  std::vector<int> beyond(job.baselines.size());
  for (size_t p = 0; p < panels.size(); ++p) {
    const auto& panel = panels[p];
    if (!panel) continue;
    if (panel->nearest < 0) {
      if (failed++ == 0) trouble = panel->trouble;
      continue;
    }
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
  for (size_t b = 0; b < beyond.size(); ++b) {
    if (beyond[b] > 0) {
      remark(result, formatted("{} of {} records go beyond the {:.3g} m that {} was measured on",
                               beyond[b], features.size(), job.baselines[b].reach(), job.names[b]));
    }
  }
}

void assess(const AssessJob& job, const std::vector<Record>& records, Result& result) {
  Stopwatch watch;
  std::vector<Features> features;
  for (const Record& record : records) {
    check_interrupt();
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
  add_texts(result, "record", column<std::string>(records, &Record::name), records.size() > 1);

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

struct Assessor final : Plan {
  AssessJob job;

  Assessor(const Settings& settings, InputFiles& files) : job(read_assess_job(settings, files)) {}
  void run(Result& result, RunContext&) override {
    if (job.synthetic) job.records = job.synthetic->make(job.options.seed);
    assess(job, job.records, result);
  }
};

TableLine record_line(const Entry& entry, bool with_verdict) {
  TableLine line{{"record", entry.text("record")}};
  const auto change = [&](const char* heading, const std::string& name, double factor) {
    const auto part = [&](const char* suffix) { return factor * entry.number(name + suffix); };
    if (std::isnan(part(".estimate"))) return;
    line.emplace_back(heading, formatted("{:+.2f} ({:+.2f} to {:+.2f})", part(".estimate"),
                                         part(".low"), part(".high")));
  };
  if (with_verdict && entry.result.find("verdict")) {
    for (const char* name : {"substrate", "verdict"}) line.emplace_back(name, entry.text(name));
    change("stiffness, %", "stiffness_change", 100);
    change("damping, %", "damping_change", 100);
    change("added damping, 1/s", "added_damping", 1);
    put(line, "p_value", entry.number("p_value"), 2);
  }
  if (const double share = entry.number("corridor.share_outside"); share >= 0) {
    line.emplace_back(
        "corridor", share > 0 ? formatted("leaves at {:.4g} s", entry.number("corridor.first_exit"))
                              : "inside");
  }
  put(line, "score", entry.number("triage.score"), 3);
  if (entry.result.find("triage.flagged"))
    line.emplace_back("triage", entry.flag("triage.flagged") ? "flagged" : "ordinary");
  return line;
}

// Of a large batch, only the records that stand out.
TableLines table(const Result& result) {
  constexpr size_t kMostShown = 50;
  if (!result.find("record")) return {};
  const size_t records = count_of<std::string>(result.find("record"));
  const size_t panels = count_of<std::string>(result.find("verdict"));
  TableLines lines;
  for (size_t r = 0; r < records; ++r) {
    const Entry entry{result, r};
    const bool notable =
        r < panels && (entry.flag("alarm") || entry.text("verdict") == "inconclusive");
    if (records <= kMostShown || notable || entry.flag("triage.flagged") ||
        (r == 0 && panels == 1 && result.find("verdict")))
      lines.push_back(record_line(entry, r < panels));
  }
  if (lines.size() < records)
    lines.push_back(
        {{"record", formatted("({} others do not stand out)", records - lines.size())}});
  return lines;
}

}  // namespace

Task assess_task() {
  return {"assess", {system_keys, fit_keys, assess_keys}, make_plan<Assessor>, table};
}

}  // namespace hailpinn
