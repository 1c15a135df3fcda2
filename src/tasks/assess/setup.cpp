#include "tasks/assess/setup.hpp"

#include <numeric>

#include "base/format.hpp"
#include "decision/triage.hpp"
#include "decision/uncertain_law.hpp"
#include "physics/presets.hpp"
#include "tasks/common/system_setup.hpp"

namespace hailpinn {
namespace {

SyntheticBatch read_batch(const Settings& settings, InputFiles& files) {
  const IdentifyJob job = read_identify_job(settings, files, {.copies = true});
  const Truth& truth = job.truth.value();
  const auto copies = settings.get<int64_t>("synthetic.copies");
  if (static_cast<double>(copies * std::ssize(truth.shots)) * job.synthetic.samples *
          (1 + job.synthetic.lead_in) >
      kMostSyntheticSamples) {
    settings.refuse("synthetic.copies",
                    formatted("may come to at most {:.0f} samples in all", kMostSyntheticSamples));
  }
  const double stiffer = 1 + settings.number("synthetic.stiffness_change");
  const double lossier = 1 + settings.number("synthetic.damping_change");
  System system = truth.system;
  std::vector<Term> terms(system.numbers());
  std::iota(terms.begin(), terms.end(), 0);
  const Eigen::MatrixXd groups = groups_of(terms, {system});
  for (const Term term : terms)
    system.number(term) *= groups(term, kStiffness) > 0 ? stiffer
                           : groups(term, kDamping) > 0 ? lossier
                                                        : 1;
  const bool same = coefficients_of(terms, system) == coefficients_of(terms, truth.system);
  const double share = same ? 0 : settings.number("synthetic.changed");
  SyntheticBatch batch{{truth.system}, system, {}, job.synthetic};
  for (const Shot& shot : truth.shots)
    batch.healthy.shots.insert(batch.healthy.shots.end(), copies, shot);
  for (int i = 0; i < std::ssize(batch.healthy.shots); ++i)
    batch.changed.push_back(std::floor((i + 1) * share) - std::floor(i * share));
  return batch;
}

void read_baselines(const Settings& settings, InputFiles& files, AssessJob& job) {
  const auto mass =
      job.synthetic ? job.synthetic->healthy.system.mass : settings.find<double>("system.mass");
  const auto run = settings.find<int64_t>("assess.run");
  const auto paths = settings.find<std::vector<std::string>>("assess.baselines");
  for (const std::string& path : paths.value_or(std::vector<std::string>{})) {
    for (auto [name, law] :
         *at_key(settings, "assess.baselines", [&] { return &files.laws(path, run); })) {
      law = as_baseline(std::move(law));
      law.system.set_gravity(settings.get("system.gravity", law.system.gravity));
      if (!law.system.mass) law.system.mass = mass;
      if (mass) law = with_striker(std::move(law), *mass);
      job.baselines.push_back(job.synthetic ? law : with_stated_striker(settings, law));
      if (std::ranges::count(job.names, name) > 0) name += formatted(" ({})", job.names.size() + 1);
      job.names.push_back(std::move(name));
    }
  }
}

System system_of_records(const Settings& settings, const AssessJob& job) {
  if (job.synthetic) return job.synthetic->healthy.system;
  for (const char* key : {"system.from", "system.preset", "system.force"}) {
    if (settings.has(key))
      settings.refuse(key, "is for synthetic records; name the baselines in assess.baselines");
  }
  if (!job.baselines.empty()) return job.baselines[0].system;
  const bool leaves = settings.get<std::string>("system.contact") == "unilateral";
  const System stated{
      {}, leaves ? Contact::unilateral : Contact::bonded, {}, settings.find<double>("system.mass")};
  return with_stated_striker(settings, {stated}).system;
}

void check_records(const Settings& settings, const AssessJob& job, const StatedRecords& stated) {
  std::vector<MeasuredLaw> laws = job.baselines;
  if (laws.empty()) laws.emplace_back(job.system).system.law.coefficients[kLoadTerm] = 1;
  for (const MeasuredLaw& law : laws) {
    Problem problem = refit_problem(law, {});
    at_key(settings, "assess.baselines", [&] { check_terms(problem); });
    problem.system.law.coefficients[kLoadTerm] = law.system.law.coefficients[kLoadTerm];
    for (size_t r = 0; r < stated.records.size(); ++r)
      at_key(settings, stated.keys[r], [&] { check_record(problem, stated.records[r]); });
  }
}

}  // namespace

KeyGroup assess_keys() {
  using enum Type;
  constexpr Limits kLevel{1e-6, 0.5};
  const auto baselines = [](const Settings& settings, const Value& files_named, InputFiles& files) {
    std::string text;
    for (const std::string& path : std::get<std::vector<std::string>>(files_named))
      text += files.law_fingerprint(path, settings.find<int64_t>("assess.run"));
    return text;
  };
  // clang-format off
  return {.keys = {
    {"assess.baselines", paths, "Results files. Each identified law in them is a baseline."},
    {"assess.run", integer, "Take only this run of each.", {}, kNotNegative},
    {"assess.together", flag, "The records are of one panel, and get one verdict.", false},
    {"assess.level", number, "The share of healthy panels that raise an alarm.", 0.05, kLevel},
    {"assess.scatter", number, "Standard deviation of stiffness and of damping between healthy "
     "panels, as a share.", 0.0, {0, 0.5}},
    {"assess.loss", number, "The loss of stiffness that the verdict `healthy` must rule out.", 0.05,
     {0, 1, true}},
    {"assess.most_change", number, "Of stiffness, beyond which it is another substrate.", 0.5,
     kPositive},
    {"assess.fit", choice, "Which records to fit. Without baselines, none.", "all", {},
     {"all", "flagged", "none"}},
    {"assess.triage_level", number, "The share of ordinary records that triage flags.", 0.01,
     kLevel},
  }, .fingerprints = {{"assess.baselines", baselines}}};
  // clang-format on
}

std::vector<Record> SyntheticBatch::make(uint64_t seed) const {
  std::vector<Record> records;
  records.reserve(changed.size());
  for (size_t r = 0; r < changed.size(); ++r) {
    // A stream apart from those of `identify`, so that no record repeats the noise of a baseline.
    constexpr size_t kFirstStream = size_t{1} << 40;
    const Truth truth{changed[r] > 0 ? changed_system : healthy.system, {healthy.shots[r]}};
    records.push_back(
        add_noise(make_clean_records(truth, sensors)[0], sensors, seed, kFirstStream + r));
    records.back().name = formatted("synthetic {}", r + 1);
  }
  return records;
}

AssessJob read_assess_job(const Settings& settings, InputFiles& files) {
  AssessJob job;
  StatedRecords stated;
  if (settings.first_under("synthetic.")) {
    job.synthetic = read_batch(settings, files);
  } else if (settings.records() > 0) {
    stated = read_stated_records(settings, files);
    for (Record& record : stated.records) record.test = false;
  } else {
    settings.refuse("task", "\"assess\" needs a [[record]], or a key in [synthetic]");
  }
  read_baselines(settings, files, job);
  job.criteria = {settings.number("assess.level"),
                  settings.number("assess.scatter"),
                  settings.number("assess.loss"),
                  settings.number("assess.most_change"),
                  settings.get<bool>("identify.lead_in") &&
                      (!job.synthetic || job.synthetic->sensors.hints_lead_in()),
                  settings.get("identify.diagnose", !job.synthetic),
                  job.synthetic ? 0 : tolerance(settings, "mass", "system.mass")};
  job.options = read_fit_options(settings);
  job.fit = settings.choice<AssessJob::Fit>("assess.fit");
  job.triage_level = settings.number("assess.triage_level");
  job.together = settings.get<bool>("assess.together");
  job.curves = settings.count("output.points") > 0;

  const auto count =
      job.synthetic ? std::ssize(job.synthetic->changed) : std::ssize(stated.records);
  if (job.baselines.empty() && job.fit != AssessJob::Fit::none) {
    if (count < kFewestForTriage || job.together || job.fit == AssessJob::Fit::flagged)
      settings.missing("assess.baselines");
    job.fit = AssessJob::Fit::none;
  }
  if (job.fit == AssessJob::Fit::flagged && count < kFewestForTriage) {
    settings.refuse("assess.fit", formatted("can be \"flagged\" only with at least {} records",
                                            kFewestForTriage));
  }
  if (job.together && job.fit != AssessJob::Fit::all)
    settings.refuse("assess.together", "needs assess.fit = \"all\"");
  job.system = system_of_records(settings, job);
  check_records(settings, job, stated);
  job.records = std::move(stated.records);
  return job;
}

}  // namespace hailpinn
