#include "tasks/common/fit_setup.hpp"

#include "base/format.hpp"
#include "inverse/discovery/discover.hpp"
#include "tasks/common/formula_setup.hpp"
#include "tasks/common/result_rows.hpp"
#include "tasks/common/unknown_setup.hpp"

namespace hailpinn {
namespace {

using Names = std::vector<std::string>;

Synthetic read_synthetic(const Settings& settings, JobKind kind) {
  Synthetic synthetic{.samples = settings.count("synthetic.samples"),
                      .channels = settings.choices<Channel>("synthetic.channels"),
                      .noise = settings.number("synthetic.noise"),
                      .clean_acceleration = settings.get<bool>("synthetic.clean_acceleration"),
                      .correlation = settings.number("synthetic.correlation"),
                      .offset = settings.number("synthetic.offset"),
                      .lead_in = settings.number("synthetic.lead_in"),
                      .approach = settings.get<std::string>("synthetic.lead_in_shows") == "striker",
                      .known_start = settings.get<bool>("synthetic.known_start"),
                      .known_offsets = settings.get<bool>("synthetic.known_offsets")};
  for (const char* key :
       {"synthetic.copies", "synthetic.stiffness_change", "synthetic.damping_change"}) {
    if (settings.has(key) && !kind.copies) settings.refuse(key, "is only for the task \"assess\"");
  }
  synthetic.rate = settings.find<double>("synthetic.rate");
  if (synthetic.rate && synthetic.samples != Synthetic{}.samples)
    settings.refuse("synthetic.rate", "cannot be given with synthetic.samples");
  for (size_t c = 0; c < kChannelNames.size(); ++c) {
    synthetic.noise_floor[c] =
        settings.find<double>(formatted("synthetic.noise_floor.{}", kChannelNames[c])).value_or(0);
  }
  if (synthetic.channels.empty()) settings.refuse("synthetic.channels", "must name a channel");
  return synthetic;
}

void read_truth(const Settings& settings, InputFiles& files, JobKind kind, IdentifyJob& job) {
  const bool own = kind.discovers && settings.first_under("discover.candidates.");
  const System stated = read_measured_law(settings, files, {.candidates = own}).system;
  const Family family = read_family(settings, stated, false);
  Truth& truth = job.truth.emplace(with_sign_width(stated, settings, family));
  for (const double v0 : family.listed) truth.shots.push_back(family.shot(v0));
  const Synthetic& synthetic = job.synthetic = read_synthetic(settings, kind);
  job.problem.system = truth.system;
  if (kind.discovers) {
    job.problem.system.formula = nullptr;
    job.problem.system.parameters.clear();
  }

  const bool impact = stated.unilateral() && family.u0 == 0;
  if (synthetic.lead_in > 0 && !impact)
    settings.refuse("synthetic.lead_in", "needs an impact: unilateral contact from u0 = 0");
  if (impact && !synthetic.known_start &&
      std::ranges::min(synthetic.channels) > Channel::velocity) {
    settings.refuse("synthetic.known_start",
                    "must be true for an impact recorded by acceleration or force alone");
  }
  if (synthetic.samples * (1 + synthetic.lead_in) * static_cast<double>(truth.shots.size()) >
      kMostSyntheticSamples) {
    settings.refuse("synthetic.samples",
                    formatted("may come to at most {:.0f} in all records", kMostSyntheticSamples));
  }
}

// Returns the key of each.
Names read_records(const Settings& settings, InputFiles& files, JobKind kind, Problem& problem) {
  if (const auto key = settings.first_under("load.")) {
    settings.refuse(*key, "is for synthetic records; a measured one names its own load column");
  }
  auto [records, keys] = read_stated_records(settings, files);
  problem.records = std::move(records);
  const bool loaded =
      std::ranges::any_of(problem.records, [](const Record& each) { return !each.load.empty(); });
  Unstated unstated{{}, loaded, kind.discovers, true};
  for (const std::string& word : settings.find<Names>("system.unknown").value_or(Names{})) {
    if (find_term(word) >= 0) unstated.terms.push_back(find_term(word));
  }
  const auto weighed = std::ranges::find_if(
      problem.records, [](const Record& each) { return each.mass.has_value(); });
  if (weighed != problem.records.end()) unstated.mass = weighed->mass;
  for (size_t r = 0; r < keys.size() && unstated.mass && !settings.has("system.mass"); ++r) {
    if (!problem.records[r].mass)
      settings.refuse(keys[r],
                      "needs a mass or a diameter, as other records have, or else system.mass");
  }
  problem.system = read_measured_law(settings, files, unstated).system;
  if (kind.discovers && problem.system.formula) {
    settings.refuse(
        settings.has("system.force") ? "system.force"
        : named_law(settings)        ? "system.preset"
                                     : "system.from",
        "gives the law that \"discover\" is to find; type candidates in discover.candidates");
  }
  return keys;
}

// What `discover` chooses from by default. A study of measured records may fix some terms.
std::vector<Term> unstated_library(const Settings& settings, bool synthetic) {
  std::vector<Term> terms = term_library(settings.get<bool>("system.odd"));
  std::erase_if(terms, [&](Term term) {
    return !synthetic && settings.has(formatted("system.terms.{}", kTerms[term].name));
  });
  return terms;
}

void check_learned(const Settings& settings, JobKind kind, const IdentifyJob& job) {
  const Problem& problem = job.problem;
  if (!problem.seeks(kPotentialTerm) && !problem.seeks(kDissipationTerm)) return;
  if (!is_bare(problem)) {
    settings.refuse(
        "system.unknown",
        "may name potential and dissipation only for terms alone, with no gravity and no rig");
  }
  if (kind.discovers) {
    settings.refuse("system.unknown",
                    "may name potential and dissipation only for task \"identify\"");
  }
  if (settings.get<std::string>("identify.method") == "two-phase")
    settings.refuse("identify.method", "cannot be \"two-phase\" for a learned term");
  const bool evident = job.truth || problem.odd || problem.has(kLoadTerm) ||
                       settings.has("system.preset") || settings.has("system.from");
  if (problem.seeks(kPotentialTerm) && !evident && !settings.has("system.contact")) {
    settings.refuse("system.contact",
                    "must be given for a learned potential that is not odd: \"unilateral\" for an "
                    "impact, or \"bonded\" if the law acts for ever");
  }
}

}  // namespace

IdentifyOptions read_fit_options(const Settings& settings) {
  return {Method::shooting, seed_of(settings), settings.get<bool>("uncertainty.correlated")};
}

IdentifyJob read_identify_job(const Settings& settings, InputFiles& files, JobKind kind) {
  const auto task = settings.get<std::string>("task");
  const auto synthetic = settings.first_under("synthetic.");
  if (synthetic && settings.records() > 0)
    settings.refuse(*synthetic, "cannot be given with a [[record]]");
  if (!synthetic && settings.records() == 0)
    settings.refuse("task", formatted("\"{}\" needs a [[record]], or a key in [synthetic]", task));
  IdentifyJob job;
  Problem& problem = job.problem;
  if (synthetic) read_truth(settings, files, kind, job);
  const Names keys = synthetic ? Names{} : read_records(settings, files, kind, problem);
  const bool whole_library = kind.discovers && !settings.has("system.unknown");
  std::vector<Term> terms = whole_library
                                ? unstated_library(settings, synthetic.has_value())
                                : sought_numbers(settings, problem.system, synthetic.has_value());
  if (whole_library) {
    // A contact has no force until it is indented.
    if (problem.system.unilateral()) std::erase(terms, kConstTerm);
    if (problem.has(kLoadTerm) && (synthetic || !settings.has("system.terms.load")))
      terms.push_back(kLoadTerm);
    for (const Term term : {kPotentialTerm, kDissipationTerm}) problem.system.law.forget(term);
  }
  problem.odd = settings.get<bool>("system.odd");
  problem.unknown = unknowns_of(settings, problem.system, terms, synthetic.has_value());
  if (synthetic && problem.seeks(kLoadTerm) && problem.system.load.shape == Load::Shape::none)
    settings.refuse("system.unknown", "names load, but there is no [load] table");
  problem.hinted_lead_in = settings.get<bool>("identify.lead_in");
  problem.sign_width = settings.find<double>("system.sign_width");
  problem.mass_sd = settings.sd("system.mass");
  problem.gravity_sd = settings.sd("system.gravity");
  if (!synthetic) {
    problem.mass_tolerance = tolerance(settings, "mass", "system.mass");
    problem.drift_tolerance = settings.number("uncertainty.drift");
  }
  problem.diagnose = settings.get("identify.diagnose", !synthetic);
  if (synthetic) conceal(problem.system, problem.unknown, seed_of(settings));
  for (const Unknown& each : problem.unknown) {
    if (!is_typed(each.term)) problem.system.forget(each.term);
  }
  if (kind.discovers) problem.rivals = read_rivals(settings, problem);
  problem.catalogue = [system = problem.system] { return named_rivals(system); };
  check_bounds(settings, problem);
  // The fit of a synthetic study is not told the part of the law that a network is to learn.
  for (Term term = 0; term < kTermCount && synthetic; ++term) {
    const auto stands_in = [&](Term each) {
      return is_learned(each) && kTerms[each].role == kTerms[term].role;
    };
    if (std::ranges::any_of(terms, stands_in)) problem.system.law.forget(term);
  }
  check_learned(settings, kind, job);
  at_key(settings, "system.unknown", [&] { check_terms(problem); });
  for (size_t i = 0; i < keys.size(); ++i)
    at_key(settings, keys[i], [&] { check_record(problem, problem.records[i]); });
  if (!synthetic) at_key(settings, "system.unknown", [&] { check_fitted(problem); });
  return job;
}

}  // namespace hailpinn
