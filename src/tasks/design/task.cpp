#include "base/format.hpp"
#include "base/random.hpp"
#include "decision/experiment.hpp"
#include "tasks/common/fit_setup.hpp"
#include "tasks/common/result_rows.hpp"
#include "tasks/common/table_cells.hpp"

namespace hailpinn {
namespace {

using Series = std::vector<double>;

KeyGroup design_keys() {
  using enum Type;
  // clang-format off
  return {.keys = {
    {"design.shots", integer, "How many to propose, from the speeds of `conditions.v0`.",
     int64_t{4}, {1, 100}},
    {"design.criterion", choice, "What to make least, of the relative errors: their geometric "
     "mean, the largest, or the volume of their ellipsoid.", "mean", {},
     {"mean", "worst", "volume"}},
    {"design.compare", numbers, "The speeds of another plan, to predict error bars for."},
    {"design.earlier", flag, "Count the shots behind `system.from` as part of the fit.", false},
    {"design.trials", integer, "Monte Carlo fits that check the prediction.", int64_t{0}, {0, 1e6}},
  }};
  // clang-format on
}

// A list as it is, and a range as a grid: even in the logarithm where that can be.
Series allowed_speeds(const Settings& settings) {
  constexpr int kGrid = 61;
  constexpr size_t kMostListed = 1000;
  if (!settings.has("conditions.v0")) settings.missing("conditions.v0");
  const auto* range = std::get_if<Range>(settings.value("conditions.v0"));
  Series speeds = range ? Series{range->from, range->to} : settings.numbers("conditions.v0");
  if (speeds.size() > kMostListed)
    settings.refuse("conditions.v0", formatted("may list at most {} speeds", kMostListed));
  for (int i = 1; range && i < kGrid - 1; ++i) {
    const double place = i / (kGrid - 1.0);
    const double speed = range->from > 0 ? range->from * std::pow(range->to / range->from, place)
                                         : std::lerp(range->from, range->to, place);
    // Nobody can fire to more than three digits.
    speeds.push_back(std::clamp(std::stod(formatted("{:.3g}", speed)), range->from, range->to));
  }
  std::ranges::sort(speeds);
  speeds.erase(std::ranges::unique(speeds).begin(), speeds.end());
  return speeds;
}

Experiment read_experiment(Settings settings, InputFiles& files, const Series& speeds) {
  if (settings.records() > 0)
    settings.refuse("task", "\"design\" takes no [[record]]; describe the sensors in [synthetic]");
  if (settings.number("synthetic.noise") == 0) {
    for (const auto& name : settings.get<std::vector<std::string>>("synthetic.channels")) {
      const std::string floor = "synthetic.noise_floor." + name;
      if (settings.find<double>(floor).value_or(0) > 0) continue;
      settings.refuse("synthetic.noise", formatted("or {} must be above 0 for a design", floor));
    }
  }
  settings.given.at("conditions.v0").value = speeds;
  IdentifyJob job = read_identify_job(settings, files);
  if (job.problem.seeks(kPotentialTerm) || job.problem.seeks(kDissipationTerm))
    settings.refuse("system.unknown",
                    "must name the terms to design for, and none that is learned");
  const auto doubted = [](const Unknown& each) { return each.sd > 0; };
  if (job.problem.mass_sd > 0 || job.problem.gravity_sd > 0 ||
      std::ranges::any_of(job.problem.unknown, doubted))
    settings.refuse(
        "task", "\"design\" takes no sd of a stated number; for earlier shots, see design.earlier");
  const Truth& truth = job.truth.value();
  Experiment experiment{truth.system, truth.shots[0], job.synthetic, job.problem.unknown};
  if (settings.get<bool>("design.earlier")) {
    if (experiment.earlier.emplace(read_measured_law(settings, files)).terms.empty())
      settings.refuse("design.earlier", "needs system.from, with an identified law");
    if (settings.get<int64_t>("design.trials") > 0)
      settings.refuse("design.trials", "cannot fire the earlier shots again; set it to 0");
  }
  return experiment;
}

class Designer final : public Plan {
 public:
  Designer(const Settings& settings, InputFiles& files)
      : allowed_(allowed_speeds(settings)),
        compared_(settings.numbers("design.compare")),
        experiment_(read_experiment(settings, files, allowed_)),
        criterion_(settings.choice<Criterion>("design.criterion")),
        options_(read_fit_options(settings)),
        shots_(settings.count("design.shots")),
        trials_(settings.count("design.trials")) {
    const bool impact = experiment_.rough.unilateral() && experiment_.shot.u0 == 0;
    if (impact && std::ranges::any_of(compared_, [](double v0) { return v0 <= 0; }))
      settings.refuse("design.compare", "must be above 0 for an impact");
  }

  void run(Result& result, RunContext& context) override {
    const ShotDesign design(experiment_.design_problem(), criterion_, allowed_);
    const std::vector<int> plan = design.propose(shots_);
    const Series speeds = column(plan, [&](int i) { return design.speeds()[i]; });
    result.add("v0", speeds, "m/s");
    for (const Unknown& each : experiment_.unknown)
      add_to_term(result, experiment_.rough, each.term, "rough",
                  experiment_.rough.number(each.term));
    const double worst = add_bars(result, design, speeds, "");
    if (!compared_.empty()) {
      result.add("compared_v0", compared_, "m/s");
      add_bars(result, design, compared_, "compared_");
    }
    add_alternatives(result, design, plan);
    if (const size_t lost = allowed_.size() - design.speeds().size(); lost > 0)
      remark(result, formatted("{} of the allowed speeds give no usable record", lost));
    if (!(worst < 0.25))
      remark(result, "even these shots leave a coefficient undetermined: add shots, or fix a term");
    if (trials_ > 0) context.follow_up = {trials_, to_bytes(speeds)};
  }

  // The errors of one fit to fresh noise.
  Series part(const std::string& state, int index) override {
    const auto speeds = from_bytes<Series>(state);
    const auto seed =
        static_cast<uint64_t>(0x1p53 * Random(options_.seed, Purpose::bootstrap, index).uniform());
    const Identification found = identify(
        make_problem(experiment_.fired_at(speeds), experiment_.sensors, experiment_.unknown, seed),
        options_);
    return column(found.terms, [&](const TermResult& term) {
      return term.estimate - experiment_.rough.number(term.term);
    });
  }

  void gather(Result& result, const std::string&, const Parts& parts) override {
    Parts errors = parts;
    const size_t failed = std::erase_if(errors, [](const Series& each) { return each.empty(); });
    result.add("trials", int64_t{trials_});
    result.add("trials_failed", static_cast<int64_t>(failed));
    if (failed > 0) remark(result, formatted("{} of {} trials failed", failed, trials_));
    for (size_t j = 0; j < experiment_.unknown.size() && !errors.empty(); ++j) {
      add_to_term(result, experiment_.rough, experiment_.unknown[j].term, "monte_carlo_sd",
                  rms_about(column(errors, [&](const Series& each) { return each[j]; }), 0));
    }
  }

 private:
  // Returns the largest relative error of a coefficient that is not zero.
  double add_bars(Result& result, const ShotDesign& design, const Series& speeds,
                  const std::string& prefix) const {
    const Eigen::MatrixXd covariance = design.predict(speeds);
    result.add(prefix + "criterion", design.score(covariance), "1");
    double worst = 0;
    for (int j = 0; j < covariance.rows(); ++j) {
      const Term term = experiment_.unknown[j].term;
      const double share = std::sqrt(covariance(j, j));
      const bool zero = experiment_.rough.number(term) == 0;
      add_to_term(result, experiment_.rough, term, prefix + "sd", share * design.scales()[j]);
      result.add(formatted("terms.{}.{}relative_sd", experiment_.rough.name(term), prefix),
                 zero ? kNotKnown : share, "1");
      if (!zero) worst = std::max(worst, share);
    }
    return worst;
  }

  // The criterion when one shot is moved to each other speed.
  static void add_alternatives(Result& result, const ShotDesign& design,
                               const std::vector<int>& plan) {
    Array scores{
        "design/criterion", {{"shot", plan.size()}, {"option", design.speeds().size()}}, {}, "1"};
    for (size_t shot = 0; shot < plan.size(); ++shot) {
      std::vector<int> other = plan;
      for (other[shot] = 0; other[shot] < std::ssize(design.speeds()); ++other[shot])
        scores.values.push_back(design.score(other));
    }
    result.arrays.push_back(std::move(scores));
    result.add_series("design/v0", "option", design.speeds(), "m/s");
  }

  Series allowed_, compared_;
  Experiment experiment_;
  Criterion criterion_;
  IdentifyOptions options_;
  int shots_, trials_;
};

TableLines table(const Result& result) {
  TableLines lines;
  for (const std::string& term : term_names(result, "rough")) {
    const auto part = [&](const char* name) {
      return Entry{result}.number(formatted("terms.{}.{}", term, name));
    };
    TableLine& line = lines.emplace_back();
    if (lines.size() == 1) line.emplace_back("speeds", to_text(*result.find("v0"), 4));
    line.emplace_back("term", term);
    put(line, "rough", part("rough"), 4);
    put(line, "sd", part("sd"), 3);
    put(line, "sd, %", 100 * part("relative_sd"), 3);
    put(line, "Monte Carlo, %", 100 * part("relative_sd") * part("monte_carlo_sd") / part("sd"), 3);
    put(line, "compared, %", 100 * part("compared_relative_sd"), 3);
  }
  return lines;
}

}  // namespace

Task design_task() {
  return {"design", {system_keys, fit_keys, design_keys}, make_plan<Designer>, table};
}

}  // namespace hailpinn
