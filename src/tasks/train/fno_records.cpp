// train.model = "fno" on measured records.

#include "operators/measured_loads.hpp"
#include "saved/models.hpp"
#include "tasks/common/fit_setup.hpp"
#include "tasks/common/result_rows.hpp"
#include "tasks/train/fno.hpp"

namespace hailpinn {
namespace {

constexpr long kFewestSamples = 2L * kStartSamples;

long known_samples(std::span<const double> values) {
  return std::ranges::count_if(values, [](double value) { return !std::isnan(value); });
}

void check_load_record(const Record& record) {
  const auto refuse = [&](std::string_view why) {
    throw InputError(formatted("{}: {}", record.name, why));
  };
  if (record.load.empty() || record.signals[0].channel != Channel::displacement)
    refuse("an operator over loads needs the load and the displacement of each record");
  const std::vector<double>& u = record.signals[0].values;
  if (known_samples(u) < kFewestSamples)
    refuse(formatted("its displacement needs at least {} samples", kFewestSamples));
  const auto changes = [](const std::vector<double>& values) {
    const auto all = Eigen::ArrayXd::Map(values.data(), std::ssize(values));
    return all.minCoeff<Eigen::PropagateNumbers>() < all.maxCoeff<Eigen::PropagateNumbers>();
  };
  if (!changes(record.load)) refuse("its load never changes");
  if (!changes(u)) refuse("its displacement never changes");
  EvenLoad(Spline(record.time, record.load), kInfinity);  // NOLINT(bugprone-unused-raii)
}

// Only what it did not learn from can vouch for it. So if the study names no test, the last fifth
// of the records becomes one, or of the only record.
void hold_out(const Settings& settings, std::vector<Record>& records) {
  if (std::ranges::all_of(records, &Record::test))
    settings.refuse("record.0.role",
                    "is \"test\" in every record, which leaves none to learn from");
  if (std::ranges::any_of(records, &Record::test)) return;
  if (records.size() > 1) {
    for (Record& record : std::span(records).last((records.size() + 4) / 5)) record.test = true;
    return;
  }
  Record& whole = records[0];
  const auto kept = std::ssize(whole.time) * 4 / 5;
  const auto cut = [&](std::vector<double>& values) {
    std::vector<double> end(values.begin() + kept, values.end());
    values.resize(kept);
    return end;
  };
  Record last{.name = whole.name + " (last fifth)", .test = true, .origin = whole.origin};
  last.time = cut(whole.time);
  last.load = cut(whole.load);
  for (Signal& signal : whole.signals)
    last.signals.push_back({signal.channel, cut(signal.values), signal.offset});
  if (std::min(known_samples(last.signals[0].values), known_samples(whole.signals[0].values)) <
      kFewestSamples) {
    settings.refuse("record.0.file",
                    "is too short to set its last fifth aside: add a record with role = \"test\"");
  }
  records.push_back(std::move(last));
}

// A stretch round the largest displacement.
void keep(LoadCurves& curves, const Record& record, const Eigen::ArrayXd& predicted) {
  constexpr Eigen::Index kMostSaved = 2000;
  const Eigen::Index count = std::min(kMostSaved, predicted.size());
  Eigen::Index peak = 0;
  predicted.abs().maxCoeff(&peak);
  const auto first = std::clamp<Eigen::Index>(peak - count / 2, 0, predicted.size() - count);
  const auto add = [&](auto& rows, const double* all) {
    rows.emplace_back(all + first, all + first + count);
  };
  add(curves.t, record.time.data());
  for (double& t : curves.t.back()) t += record.origin;
  add(curves.load, record.load.data());
  add(curves.u, predicted.data());
  add(curves.reference, record.signals[0].values.data());
}

struct RecordPlan final : Plan {
  std::vector<Record> records;
  std::optional<MeasuredLaw> stated;
  std::optional<Problem> problem;  // that gives the equation, in place of a stated one
  IdentifyOptions options;
  FourierRecipe recipe;
  bool curves = true;

  [[nodiscard]] Needs needs() const override { return {true, Needs::Torch::yes}; }

  void run(Result& result, RunContext& context) override {
    std::optional<MeasuredLaw> law = stated;
    if (problem) law = identify(*problem, options).measured_law();
    std::optional<RecordEquation> equation;
    if (law) equation = {law->system.law, adaptive_solver(law->system, 1e-7)};
    const OwnTime watch;
    std::vector<Record> centred = records;
    FourierJob job = job_for_records(centred, equation, recipe);
    LoadModel model{train_and_log(job, context, watch, result).model, job.law, recipe.tolerance};
    const FourierOperator& network = model.network;

    std::vector<double> rmse, of_equation, of_linear, errors;
    double inside = NAN, outside = NAN, estimate = NAN;
    LoadCurves saved;
    for (const Record& record : centred) {
      const auto run = [&](const LoadSolver& solve) {
        return FreeRun(record, solve, network.step, kStartSamples);
      };
      const FreeRun ours = run(operator_solver(network));
      rmse.push_back(ours.rmse);
      errors.push_back(ours.relative);
      of_linear.push_back(run(linear_solver(network.oscillator)).rmse);
      of_equation.push_back(equation ? run(equation->solve).rmse : NAN);
      if (curves && saved.t.size() < 50) keep(saved, record, ours.u);
      if (!record.test) continue;
      const LoadAnswer answer = answer_load(model, ours.load, ours.start);
      double& worst = answer.novelty.empty() ? inside : outside;
      worst = std::fmax(worst, ours.relative);
      if (!answer.novelty.empty()) continue;
      estimate = std::fmax(estimate, answer.estimate);
      model.error = std::fmax(model.error, ours.unexplained);
    }
    judge(result, model, estimate);
    result.add("error_estimate", estimate, "1");
    result.add("relative_l2", inside, "1");
    result.add("unexplained_l2", model.error, "1");
    result.add("extrapolation_l2", outside, "1");
    result.add("record", column<std::string>(records, &Record::name));
    result.add("is_test", column(records, &Record::test));
    result.add("rmse", std::move(rmse), "m");
    result.add("equation_rmse", std::move(of_equation), "m");
    result.add("linear_rmse", std::move(of_linear), "m");
    result.add("record_l2", std::move(errors), "1");
    saved.add_to(result, "load_responses", "N");
    if (law) {
      add_law(result, law->system);
      add_measurement(result, *law);
    }
    add_load_model(result, model);
  }

  static void judge(Result& result, const LoadModel& model, double estimate) {
    if (std::isnan(model.error)) {
      result.message = "every test record goes beyond those that it learned from";
    } else if (model.error > model.tolerance) {
      result.message = formatted(
          "the error on a test record is {:.2g} apart from white noise, over the tolerance of "
          "{:.2g}",
          model.error, model.tolerance);
    }
    result.status = result.message.empty() ? Status::ok : Status::not_converged;
    if (!model.law) remark(result, "with no [system], predict has no residual to check");
    if (estimate > model.tolerance) {
      remark(result, formatted("it differs from the equation by {:.2g}, so predict will refuse "
                               "such loads",
                               estimate));
    }
  }
};

}  // namespace

std::unique_ptr<Plan> plan_fno_records(const Settings& settings, InputFiles& files,
                                       const FourierRecipe& recipe) {
  for (const char* key :
       {"loads.reach", "loads.peak", "loads.rate", "loads.duration", "loads.examples"}) {
    if (settings.has(key)) settings.refuse(key, "cannot be given with a [[record]]");
  }
  auto plan = std::make_unique<RecordPlan>();
  auto [records, keys] = read_stated_records(settings, files);
  for (size_t i = 0; i < records.size(); ++i)
    at_key(settings, keys[i], [&] { check_load_record(records[i]); });
  hold_out(settings, records);
  if (settings.has("system.unknown")) {
    plan->problem = read_identify_job(settings, files).problem;
    plan->problem->records = records;
    std::erase_if(plan->problem->records, std::mem_fn(&Record::test));
  } else if (settings.first_under("system.")) {
    plan->stated = read_operator_law(settings, files, {.load = true});
    check_oscillator(settings, plan->stated->system);
    if (settings.has("system.terms.sign_v") && !settings.has("system.sign_width"))
      settings.missing("system.sign_width");
  }
  plan->records = std::move(records);
  plan->options = read_fit_options(settings);
  plan->recipe = recipe;
  plan->curves = settings.count("output.points") > 0;
  return plan;
}

}  // namespace hailpinn
