#include "tasks/common/fit_setup.hpp"

#include "base/format.hpp"
#include "inverse/discovery/discover.hpp"
#include "records/record_source.hpp"
#include "tasks/common/result_rows.hpp"

namespace hailpinn {
namespace {

using Names = std::vector<std::string>;

// The keys of one [[record]].
class RecordKeys {
 public:
  RecordKeys(const Settings& settings, int index) : settings_(settings), index_(index) {}

  [[nodiscard]] std::string key(std::string_view name) const {
    return formatted("record.{}.{}", index_, name);
  }

  [[nodiscard]] std::vector<Record> read(InputFiles& files, const std::string& file) const {
    const RecordSource wanted = source(file);
    std::vector<Record> records =
        at_key(settings_, key("file"), [&] { return read_records(files.table(file), wanted); });
    for (Record& record : records) add_known(record);
    return records;
  }

 private:
  void add_known(Record& record) const {
    record.u0 = number("u0");
    record.v0 = number("v0");
    record.test = settings_.get<std::string>(key("role")) == "test";
    for (Signal& signal : record.signals) {
      const auto own =
          number(formatted("offset.{}", kChannelNames[static_cast<int>(signal.channel)]));
      signal.offset = own ? own : number("offset");
    }
  }

  [[nodiscard]] std::optional<double> number(std::string_view name) const {
    return settings_.find<double>(key(name));
  }

  // A scale alone also asks for the channel, whose column must then be evident.
  [[nodiscard]] std::optional<SignalSource> signal(std::string_view name) const {
    const auto column = settings_.find<std::string>(key(name));
    const std::string scale_key = formatted("scale.{}", name);
    const auto scale = number(scale_key);
    if (scale == 0.0) settings_.refuse(key(scale_key), "must not be 0");
    if (!column && !scale) return std::nullopt;
    return SignalSource{column.value_or(""), scale};
  }

  [[nodiscard]] RecordSource source(const std::string& file) const {
    RecordSource source{file, signal("time"), number("rate")};
    if (source.time && source.rate)
      settings_.refuse(key("rate"), "cannot be given with a time column");
    for (size_t c = 0; c < kChannelNames.size(); ++c) source.signals[c] = signal(kChannelNames[c]);
    source.load = signal("load");
    if (const auto rows = settings_.find<Range>(key("rows"))) {
      if (rows->from != std::floor(rows->from) || rows->to != std::floor(rows->to)) {
        settings_.refuse(key("rows"), "must be whole numbers");
      }
      source.rows = {static_cast<size_t>(rows->from), static_cast<size_t>(rows->to)};
    }
    source.allow_clipped = settings_.get<bool>(key("allow_clipped"));
    return source;
  }

  const Settings& settings_;
  int index_;
};

std::vector<Unknown> with_bounds(const Settings& settings, const std::vector<Term>& terms) {
  auto unknown = column<Unknown>(terms, [](Term term) { return Unknown{term}; });
  for (Term term = 0; term < kTermCount; ++term) {
    if (is_learned(term)) continue;
    const std::string key = formatted("system.bounds.{}", kTerms[term].name);
    const auto bounds = settings.find<Range>(key);
    if (!bounds) continue;
    const auto found = std::ranges::find(unknown, term, &Unknown::term);
    if (found == unknown.end()) settings.refuse(key, "bounds a term that is not in system.unknown");
    *found = {term, bounds->from, bounds->to};
  }
  return unknown;
}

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

void read_truth(const Settings& settings, InputFiles& files, std::vector<Term>& terms, JobKind kind,
                IdentifyJob& job) {
  const System stated = read_system(settings, files);
  const Family family = read_family(settings, stated, false);
  Truth& truth = job.truth.emplace(with_sign_width(stated, settings, family));
  for (const double v0 : family.listed) truth.shots.push_back(family.shot(v0));
  const Synthetic& synthetic = job.synthetic = read_synthetic(settings, kind);
  job.problem.system = truth.system;
  for (Term term = 0; term < kTermCount && !settings.has("system.unknown") && !kind.discovers;
       ++term) {
    if (stated.law.has(term)) terms.push_back(term);
  }

  const bool impact = stated.unilateral() && family.u0 == 0;
  if (synthetic.lead_in > 0 && !impact)
    settings.refuse("synthetic.lead_in", "needs an impact: unilateral contact from u0 = 0");
  if (impact && !synthetic.known_start &&
      std::ranges::min(synthetic.channels) > Channel::velocity) {
    settings.refuse("synthetic.known_start",
                    "must be true for an impact recorded by acceleration or force alone");
  }
  if (std::ranges::count(terms, kLoadTerm) > 0 && stated.load.shape == Load::Shape::none) {
    settings.refuse("system.unknown", "names load, but there is no [load] table");
  }
  if (synthetic.samples * (1 + synthetic.lead_in) * static_cast<double>(truth.shots.size()) >
      kMostSyntheticSamples) {
    settings.refuse("synthetic.samples",
                    formatted("may come to at most {:.0f} in all records", kMostSyntheticSamples));
  }
}

// Returns the key of each.
Names read_records(const Settings& settings, InputFiles& files, const std::vector<Term>& terms,
                   JobKind kind, Problem& problem) {
  if (const auto key = settings.first_under("load.")) {
    settings.refuse(*key, "is for synthetic records; a measured one names its own load column");
  }
  auto [records, keys] = read_stated_records(settings, files);
  problem.records = std::move(records);
  const bool loaded =
      std::ranges::any_of(problem.records, [](const Record& each) { return !each.load.empty(); });
  problem.system = read_measured_law(settings, files, {terms, loaded, kind.discovers}).system;
  for (const Term term : terms) {
    const std::string key = formatted("system.terms.{}", kTerms[term].name);
    if (settings.has(key))
      settings.refuse(key, "fixes a term of system.unknown, which needs no starting value");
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

StatedRecords read_stated_records(const Settings& settings, InputFiles& files) {
  StatedRecords stated;
  for (int i = 0, count = settings.records(); i < count; ++i) {
    const RecordKeys keys(settings, i);
    for (const std::string& file : files.matches(settings.get<std::string>(keys.key("file")))) {
      std::ranges::move(keys.read(files, file), std::back_inserter(stated.records));
      stated.keys.resize(stated.records.size(), keys.key("file"));
    }
  }
  return stated;
}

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
  std::vector<Term> terms;
  const bool whole_library = kind.discovers && !settings.has("system.unknown");
  if (whole_library) {
    terms = unstated_library(settings, synthetic.has_value());
  } else if (!synthetic || settings.has("system.unknown")) {
    terms = settings.choices<Term>("system.unknown");
  }
  IdentifyJob job;
  Problem& problem = job.problem;
  if (synthetic) read_truth(settings, files, terms, kind, job);
  const Names keys = synthetic ? Names{} : read_records(settings, files, terms, kind, problem);
  if (whole_library) {
    // A contact has no force until it is indented.
    if (problem.system.unilateral()) std::erase(terms, kConstTerm);
    if (problem.has(kLoadTerm) && (synthetic || !settings.has("system.terms.load")))
      terms.push_back(kLoadTerm);
    for (const Term term : {kPotentialTerm, kDissipationTerm}) problem.system.law.forget(term);
  }
  problem.odd = settings.get<bool>("system.odd");
  problem.unknown = with_bounds(settings, terms);
  problem.hinted_lead_in = settings.get<bool>("identify.lead_in");
  problem.sign_width = settings.find<double>("system.sign_width");
  for (const Term term : terms) problem.system.law.forget(term);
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
