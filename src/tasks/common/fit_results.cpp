#include "tasks/common/fit_results.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "physics/response.hpp"
#include "saved/law_arrays.hpp"
#include "tasks/common/result_rows.hpp"

namespace hailpinn {
namespace {

using Series = std::vector<double>;

constexpr const char* kOfTerm = "those of the term's coefficient";

template <class Terms>
Axis term_axis(const System& system, const Terms& terms) {
  Axis axis{"term", terms.size()};
  for (const auto& term : terms) axis.labels.emplace_back(system.name(term.term));
  return axis;
}

void add_terms(Result& result, const Identification& found) {
  for (size_t j = 0; j < found.terms.size(); ++j) {
    const TermResult& term = found.terms[j];
    for (const auto& [name, part] : kIntervalParts)
      add_to_term(result, found.system, term.term, name, term.*part);
    add_to_term(result, found.system, term.term, "determined", term.determined);
    add_to_term(result, found.system, term.term, "reason", term.reason);
    add_to_term(result, found.system, term.term, "before_shooting", term.before_shooting);
    add_to_term(result, found.system, term.term, "after_shooting", term.after_shooting);
    if (found.profiles.empty()) continue;
    add_to_term(result, found.system, term.term, "profile_low", found.profiles[j].low);
    add_to_term(result, found.system, term.term, "profile_high", found.profiles[j].high);
  }
  const Axis terms = term_axis(found.system, found.terms);
  if (found.profiles.empty()) return;
  add_rows(result, "profiles/value", terms, {"point"}, found.profiles, &Profile::values, kOfTerm);
  add_rows(result, "profiles/deviance", terms, {"point"}, found.profiles, &Profile::deviance, "1");
}

void add_if_known(Result& result, const std::string& name, const std::vector<Interval>& intervals,
                  const std::string& units) {
  if (std::ranges::any_of(intervals,
                          [](const Interval& each) { return !std::isnan(each.estimate); }))
    add_intervals(result, name, intervals, units);
}

// One channel of every record; it is blank where a record lacks it.
void add_channel(Result& result, const Identification& found, Channel channel, bool curves) {
  const ChannelResult blank;
  std::vector<const ChannelResult*> all;
  for (const RecordResult& record : found.records) {
    const auto has = std::ranges::find(record.channels, channel, &ChannelResult::channel);
    all.push_back(has == record.channels.end() ? &blank : &*has);
  }
  if (std::ranges::count(all, &blank) == std::ssize(all)) return;
  const std::string name(kChannelNames[static_cast<int>(channel)]),
      units = channel_units(channel, found.system);
  const std::string field = "channels." + name, path = "fits/" + name;
  result.add(field + ".rmse", column(all, &ChannelResult::rmse), units);
  result.add(field + ".unexplained", column(all, &ChannelResult::unexplained), "1");
  result.add(field + ".offset", column(all, [](auto* each) { return each->offset.estimate; }),
             units);
  result.add(field + ".offset_sd", column(all, [](auto* each) { return each->offset.sd; }), units);
  const auto add_any = [&](const char* part, Interval ChannelResult::* member,
                           const std::string& in) {
    add_if_known(result, field + part, column<Interval>(all, member), in);
  };
  add_any(".gain", &ChannelResult::gain, "1");
  add_any(".drift", &ChannelResult::drift, "(" + units + ")/s");
  if (!curves) return;
  const auto add = [&](const char* suffix, const char* axis, auto pick, const std::string& in) {
    add_rows(result, path + suffix, {"record"}, {axis}, all, pick, in);
  };
  add("", "sample", &ChannelResult::measured, units);
  add("_fitted", "sample", &ChannelResult::fitted, units);
  add("_autocorrelation", "lag", &ChannelResult::autocorrelation, "1");
  add(
      "_spectrum", "line", [](auto* each) { return Values(each->spectrum.density); },
      "(" + units + ")^2/Hz");
}

void add_records(Result& result, const Identification& found, bool curves) {
  const auto& records = found.records;
  result.add("record", column<std::string>(records, [](const RecordResult& each) {
               return std::filesystem::path(each.name).filename().string();
             }));
  result.add("stretches", column(records, &RecordResult::stretches), "1");
  result.add("is_test", column(records, &RecordResult::test));
  result.add("rmse",
             column(records, [](const RecordResult& each) { return each.channels[0].rmse; }),
             "those of each record's first channel");
  const auto add = [&](const char* name, Interval RecordResult::* member,
                       const std::string& units) {
    add_intervals(result, name, column<Interval>(records, member), units);
  };
  add("start_time", &RecordResult::start_time, "s");
  add("start_displacement", &RecordResult::u0, "m");
  add("start_speed", &RecordResult::v0, "m/s");
  add("peak_contact_force", &RecordResult::peak_force, force_units(found.system));
  add("absorbed_energy", &RecordResult::absorbed_energy, energy_units(found.system));
  add_if_known(result, "striker_mass", column<Interval>(records, &RecordResult::mass), "kg");
  if (found.system.unilateral() && found.system.gravity > 0)
    result.add("contacts", column(records, &RecordResult::contacts), "1");
  for (size_t c = 0; c < kChannelNames.size(); ++c)
    add_channel(result, found, static_cast<Channel>(c), curves);
  if (!curves) return;
  add_rows(result, "fits/t", {"record"}, {"sample"}, records, &RecordResult::time, "s");
  const auto lines = [](const auto& each) { return Values(each.channels[0].spectrum.frequency); };
  add_rows(result, "fits/frequency", {"record"}, {"line"}, records, lines, "Hz");
}

void add_history(Result& result, const Identification& found) {
  const auto& steps = found.history.steps;
  result.add_series(
      "fit_history/stage", "step",
      column(steps, [](const History::Step& step) { return static_cast<int>(step.stage); }),
      "0 regression, 1 networks, 2 shooting");
  result.add_series("fit_history/cost", "step", column(steps, &History::Step::cost), "1");
  add_rows(result, "fit_history/coefficient", {"step"}, term_axis(found.system, found.terms), steps,
           &History::Step::coefficients, kOfTerm);
}

}  // namespace

void add_identification(Result& result, const Identification& found, bool curves) {
  result.status = !found.adequate   ? Status::inadequate
                  : found.converged ? Status::ok
                                    : Status::not_converged;
  result.message = join(found.notes, "; ");
  add_terms(result, found);
  for (const RigResult& each : found.rig)
    add_intervals(result, "rig." + each.name, {each}, each.units, false);
  result.add("adequate", found.adequate);
  result.add("misfit", found.misfit, "1");
  result.add("rig_effects", join(found.rig_effects));
  result.add("better_law", found.better_law);
  result.add("methods_agree", found.methods_agree);
  result.add("steps", int64_t{std::ssize(found.history.steps)});
  result.add("fit_seconds", found.fit_seconds, "s");
  add_records(result, found, curves);
  const ForceCurve& curve = found.force_curve;
  const std::string units = force_units(found.system);
  result.add_series("force_curve/u", "point", curve.u, "m");
  result.add_series("force_curve/force", "point", curve.force, units);
  result.add_series("force_curve/sd", "point", curve.sd, units);
  result.add_series("force_curve/low", "point", curve.low, units);
  result.add_series("force_curve/high", "point", curve.high, units);
  if (curves) add_history(result, found);
  add_law(result, found.system);
  add_measurement(result, found.measured_law());
}

void add_learned(Result& result, const Identification& found) {
  constexpr int kSpeeds = 41;
  const Law& law = found.system.law;
  const ForceNetwork& network = *law.network;
  const ForceCurve& curve = found.force_curve;
  const double mass = found.system.mass.value_or(1);

  // The energy of the whole force at rest, by Simpson's rule from u = 0.
  const auto stored = [&](double u) {
    constexpr int kPanels = 64;
    Law formulas = law;
    formulas.coefficients[kPotentialTerm] = 0;
    double sum = 0;
    for (int i = 0; i <= kPanels; ++i)
      sum += (i % kPanels == 0 ? 1 : 2 + 2 * (i % 2)) * formulas.contact_force({u * i / kPanels});
    return law.coefficients[kPotentialTerm] * network.potential(u) + sum * u / (3 * kPanels);
  };
  std::vector<double> energies, speeds(kSpeeds);
  double widest = 0, peak = 0;
  for (size_t i = 0; i < curve.u.size(); ++i) {
    energies.push_back(mass * stored(curve.u[i]));
    widest = std::max(widest, curve.high[i] - curve.force[i]);
    peak = std::max(peak, std::abs(curve.force[i]));
  }
  result.add("network.units", int64_t{std::ssize(network.units)});
  result.add("network.band", widest / peak, "1");
  result.add_series("force_curve/potential", "point", energies, energy_units(found.system));
  if (!law.has(kDissipationTerm)) return;

  for (int k = 0; k < kSpeeds; ++k)
    speeds[k] = network.fastest * (2 * grid_time(1, k, kSpeeds) - 1);
  Array damping{"force_curve/damping",
                {{"point", curve.u.size()}, {"speed", kSpeeds}},
                {},
                force_units(found.system)};
  for (const double u : curve.u) {
    for (const double v : speeds)
      damping.values.push_back(mass * (law.contact_force({u, v}) - law.contact_force({u})));
  }
  result.add_series("force_curve/v", "speed", speeds, "m/s");
  result.arrays.push_back(std::move(damping));
}

void add_scores(Result& result, const Identification& found, const Truth& truth) {
  System system = truth.system;
  system.set_gravity(0);
  double worst = 0;
  for (const TermResult& term : found.terms) {
    // Discovery may have found a law of another form.
    const bool comparable = !is_typed(term.term) ||
                            (system.formula && system.formula->text == found.system.formula->text);
    if (is_learned(term.term) || !comparable) continue;
    const double value = system.number(term.term);
    add_to_term(result, found.system, term.term, "truth", value);
    if (value != 0) worst = std::max(worst, std::abs(term.estimate / value - 1));
  }
  result.add("worst_error", worst, "1");
  const ForceCurve& curve = found.force_curve;
  const Series force = column(curve.u, [&](double u) { return system.loading_force(u); });
  bool inside = true;
  for (size_t i = 0; i < force.size(); ++i)
    inside &= curve.low[i] <= force[i] && force[i] <= curve.high[i];
  result.add("band_covers", inside);
  result.add_series("force_curve/truth", "point", force, force_units(truth.system));
}

void add_bootstrap(Result& result, const Problem& problem, const BootstrapSummary& summary,
                   std::span<const Series> replicates) {
  const size_t terms = problem.unknown.size(), fitted = summary.peak_force.size();
  const std::string force = force_units(problem.system), energy = energy_units(problem.system);
  const auto plain = std::span(problem.unknown).first(count_plain(problem.unknown));
  for (size_t j = 0; j < plain.size(); ++j) {
    for (const auto& [name, part] : std::span(kIntervalParts).subspan(1)) {
      add_to_term(result, problem.system, problem.unknown[j].term, formatted("bootstrap_{}", name),
                  summary.terms[j].*part);
    }
  }
  result.add("bootstrap.replicates", int64_t{std::ssize(replicates)});
  result.add("bootstrap.failed", int64_t{summary.failed});
  add_intervals(result, "bootstrap.peak_contact_force", summary.peak_force, force);
  add_intervals(result, "bootstrap.absorbed_energy", summary.absorbed_energy, energy);
  result.add_series("force_curve/bootstrap_low", "point", column(summary.force, &Interval::low),
                    force);
  result.add_series("force_curve/bootstrap_high", "point", column(summary.force, &Interval::high),
                    force);
  const auto add = [&](const char* path, const Axis& axis, size_t first, const std::string& units) {
    const auto row = [&](Values all) { return all.empty() ? all : all.subspan(first, axis.size); };
    add_rows(result, path, {"replicate"}, axis, replicates, row, units);
  };
  add("bootstrap/coefficient", term_axis(problem.system, plain), 0, kOfTerm);
  add("bootstrap/peak_contact_force", {"fitted_record", fitted}, terms, force);
  add("bootstrap/absorbed_energy", {"fitted_record", fitted}, terms + fitted, energy);
}

}  // namespace hailpinn
