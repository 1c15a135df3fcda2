#include "tasks/train/fno.hpp"

#include "operators/measured_loads.hpp"
#include "physics/adaptive.hpp"
#include "physics/newmark.hpp"
#include "saved/models.hpp"
#include "tasks/common/result_rows.hpp"

namespace hailpinn {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;

constexpr double kRecordTolerance = 0.05;  // since their noise is seldom quite white

std::vector<double> listed(const ArrayXd& values) { return {values.begin(), values.end()}; }

ArrayXd even_times(Index count, double step) {
  return ArrayXd::LinSpaced(count, 0, static_cast<double>(count - 1) * step);
}

System under(System system, const ArrayXd& load, double step) {
  system.load = {
      .shape = Load::Shape::table,
      .table = std::make_shared<Spline>(listed(even_times(load.size(), step)), listed(load))};
  return system;
}

LoadSolver newmark_solver(const System& system, long substeps) {
  return [=](const ArrayXd& load, double step, State start) {
    const System loaded = under(system, load, step);
    const Shot shot{start.u, start.v, loaded.load.table->times().back()};
    StateHistory motion(load.size(), 2);
    Index done = 0;
    run_newmark(loaded, shot, natural_scales(loaded, shot), step / static_cast<double>(substeps),
                substeps * (load.size() - 1), substeps, [&](const Node& node) {
                  motion.row(done++) << node.state.u, node.state.v;
                  return true;
                });
    return motion;
  };
}

double distance(const StateHistory& motion, const LoadExample& truth) {
  return relative_size(motion.col(0) - truth.motion.col(0), truth.motion.col(0));
}

double middle_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

// Each integrator is set to just reach the operator's worst error on a few loads.
void add_costs(Result& result, const System& system, const LoadModel& model,
               std::span<const LoadExample> tests) {
  const FourierOperator& network = model.network;
  const auto worst = [&](const LoadSolver& solve) {
    double error = 0;
    for (const LoadExample& test : tests)
      error = std::max(error, distance(solve(test.load, network.step, {}), test));
    return error;
  };
  const auto seconds = [&](const LoadSolver& solve) {
    return least_seconds(3, [&] { return worst(solve); }) / static_cast<double>(tests.size());
  };
  const LoadSolver ours = [&](const ArrayXd& load, double, State) {
    const Excitation excitation = network.excite(load);
    StateHistory motion = network.respond(excitation);
    [[maybe_unused]] const volatile double check =
        residual_error(*model.law, excitation, motion).sum();
    return motion;
  };
  const double accuracy = std::max(worst(ours), 1e-5), own = seconds(ours);
  long substeps = 1;
  while (substeps < 200 && worst(newmark_solver(system, substeps)) > accuracy)
    substeps += 1 + substeps / 8;
  double tolerance = 1e-2;
  while (tolerance > 1e-8 && worst(adaptive_solver(system, tolerance)) > accuracy) tolerance /= 3;
  result.add("speedup", seconds(newmark_solver(system, substeps)) / own, "1");
  result.add("speedup_adaptive", seconds(adaptive_solver(system, tolerance)) / own, "1");
  result.add("predict_seconds", own, "s");
}

RandomLoads read_loads(const Settings& settings, const MeasuredLaw& law) {
  LoadOptions options{
      settings.choices<LoadKind>("loads.kinds"), settings.find<double>("loads.reach"),
      settings.find<double>("loads.peak"),       settings.find<double>("loads.rate"),
      settings.find<double>("loads.duration"),   law.measured() ? law.reach() : kInfinity};
  if (options.kinds.empty()) settings.refuse("loads.kinds", "must name a kind of load");
  if (options.reach && options.peak)
    settings.refuse("loads.peak", "cannot be given with loads.reach");
  try {
    return {law.system.law, std::move(options)};
  } catch (const Failure& failure) {
    const std::string key = settings.first_under("loads.").value_or("train.model");
    throw InputError(formatted("{}: {}", settings.place(key), failure.what()));
  }
}

struct LawPlan final : Plan {
  MeasuredLaw law;
  RandomLoads loads;
  FourierRecipe recipe;
  int examples, tests;
  bool curves;

  LawPlan(const Settings& settings, MeasuredLaw stated, const FourierRecipe& chosen)
      : law(std::move(stated)),
        loads(read_loads(settings, law)),
        recipe(chosen),
        examples(
            static_cast<int>(settings.get<int64_t>("loads.examples", recipe.physics ? 20 : 200))),
        tests(settings.count("loads.tests")),
        curves(settings.count("output.points") > 0) {
    if (lacks_sign_width(settings, law.system.law))
      law.system.law.sign_width = kSignWidthShare * loads.frame().units()[1];
    if (examples == 0 && !recipe.physics)
      settings.refuse("loads.examples", "can be 0 only with train.physics = true");
    constexpr int64_t kMostSamples = 20'000'000;
    if ((examples + tests) * loads.count() > kMostSamples) {
      settings.refuse(examples > tests ? "loads.examples" : "loads.tests",
                      formatted("may come to at most {} samples in all", kMostSamples));
    }
  }

  [[nodiscard]] Needs needs() const override {
    return {true, loads.count() > 4000 ? Needs::Torch::pays_on_gpu : Needs::Torch::yes};
  }

  void run(Result& result, RunContext& context) override {
    const System& system = law.system;
    const LoadSolver solve = adaptive_solver(system);
    const OwnTime watch;
    FourierJob job = job_for_law(system.law, loads, recipe, examples, solve);
    const TrainedFourier trained = train_and_log(job, context, watch, result);
    const FourierOperator& network = trained.model;

    std::vector<LoadExample> unseen;
    std::vector<double> errors, twice, estimates, peaks, linear;
    LoadCurves responses, solved;
    for (int i = 0; i < tests; ++i) {
      Random random = test_load_stream(recipe.seed, i), again = random;
      const LoadExample& test =
          unseen.emplace_back(solved_example(loads.draw(random), network.step, solve));
      const Excitation excitation = network.excite(test.load);
      const StateHistory motion = network.respond(excitation);
      errors.push_back(distance(motion, test));
      estimates.push_back(
          relative_size(residual_error(system.law, excitation, motion).col(0), motion.col(0)));
      peaks.push_back(test.motion.col(0).abs().maxCoeff());
      const LoadExample fine = solved_example(loads.draw(again, 2), network.step / 2, solve);
      twice.push_back(distance(operator_solver(network)(fine.load, network.step / 2, {}), fine));
      if (keeps(responses, test)) responses.u.push_back(listed(motion.col(0)));
    }
    // The linear model is fitted to these very loads, which can only flatter it.
    const LinearOscillator best = fit_oscillator(unseen, network.step, network.oscillator.push);
    for (const LoadExample& test : unseen)
      linear.push_back(distance(linear_solver(best)(test.load, network.step, {}), test));

    const LoadModel model{network, system.law, recipe.tolerance,
                          std::max(std::ranges::max(errors), std::ranges::max(twice))};
    if (!(model.error <= recipe.tolerance)) {
      result.status = Status::not_converged;
      result.message = formatted(
          "the worst error on unseen loads is {:.2g}, over the tolerance of {:.2g}: lower "
          "loads.reach from {:.3g} m, or raise train.layers and train.epochs",
          model.error, recipe.tolerance, network.reach);
    }
    if (result.status == Status::ok && trained.error_estimate > recipe.tolerance)
      remark(result, "a few of the hardest loads miss the tolerance, and predict will refuse them");
    if (law.beyond(std::ranges::max(peaks)))
      remark(result, "the largest loads go beyond what the law was measured on");
    result.add("examples", int64_t{examples});
    result.add("error_estimate", trained.error_estimate, "1");
    result.add("relative_l2", std::ranges::max(errors), "1");
    result.add("median_l2", middle_of(errors), "1");
    result.add("double_rate_l2", std::ranges::max(twice), "1");
    result.add("linear_l2", std::ranges::max(linear), "1");
    result.add("linear_median_l2", middle_of(linear), "1");
    add_costs(result, system, model, std::span(unseen).first(std::min(tests, 10)));
    result.add_series("load_tests/peak", "test", std::move(peaks), "m");
    result.add_series("load_tests/error", "test", std::move(errors), "1");
    result.add_series("load_tests/error_estimate", "test", std::move(estimates), "1");
    result.add_series("load_tests/double_rate_error", "test", std::move(twice), "1");
    result.add_series("load_tests/linear_error", "test", std::move(linear), "1");
    for (const LoadExample& example : job.examples) keeps(solved, example);
    responses.add_to(result, "load_responses", force_units(system));
    solved.add_to(result, "load_examples", force_units(system));
    add_law(result, system);
    add_measurement(result, law);
    add_load_model(result, model);
  }

  // Saves the load, if there is room.
  bool keeps(LoadCurves& saved, const LoadExample& example) const {
    constexpr Index kMostSaved = 400'000;
    if (!curves || std::ssize(saved.t) * loads.count() > kMostSaved) return false;
    saved.t.push_back(listed(even_times(loads.count(), loads.frame().step)));
    saved.load.push_back(listed(example.load));
    saved.reference.push_back(listed(example.motion.col(0)));
    return true;
  }
};

void refuse_other_keys(const Settings& settings) {
  constexpr std::array<std::string_view, 8> kOwn{
      "train.model",  "train.tolerance", "train.epochs",  "train.learning_rate",
      "train.layers", "train.width",     "train.filters", "train.physics"};
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kOthers{
      {{"train.depth", ": set train.layers"},
       {"train.", ""},
       {"test.", ": set loads.tests"},
       {"data.", ": set loads.examples"},
       {"synthetic.", ", which learns from [loads] or from records"},
       {"load.", ", which learns from [loads]; give a load of your own to predict"},
       {"conditions.duration", ": set loads.duration"},
       {"conditions.u0", ", which starts at rest"},
       {"conditions.v0", ", which starts at rest"}}};
  for (const auto& [key, setting] : settings.given) {
    for (const auto& [start, advice] : kOthers) {
      if (key.starts_with(start) && std::ranges::count(kOwn, key) == 0)
        settings.refuse(key, formatted("does not apply to train.model = \"fno\"{}", advice));
    }
  }
}

FourierRecipe read_fourier_recipe(const Settings& settings) {
  refuse_other_keys(settings);
  FourierRecipe recipe;
  recipe.layout = {settings.get<int64_t>("train.width", recipe.layout.width),
                   settings.get<int64_t>("train.filters")};
  recipe.layers = settings.find<int64_t>("train.layers");
  recipe.steps = settings.find<int64_t>("train.epochs");
  recipe.rate = settings.get<double>("train.learning_rate", recipe.rate);
  recipe.tolerance =
      settings.get("train.tolerance", settings.records() > 0 ? kRecordTolerance : recipe.tolerance);
  recipe.physics = settings.get<bool>("train.physics");
  recipe.seed = seed_of(settings);
  if (recipe.layout.width > 128) settings.refuse("train.width", "must be at most 128 for an fno");
  return recipe;
}

}  // namespace

LoadSolver adaptive_solver(const System& system, double tolerance) {
  return [=](const ArrayXd& load, double step, State start) {
    const System loaded = under(system, load, step);
    const std::vector<double>& times = loaded.load.table->times();
    const Response response = solve_adaptive(loaded, {start.u, start.v, times.back()}, tolerance);
    StateHistory motion(load.size(), 2);
    for (Index i = 0; i < load.size(); ++i) {
      const State state = response.state(times[i]);
      motion.row(i) << state.u, state.v;
    }
    return motion;
  };
}

void check_oscillator(const Settings& settings, const System& system) {
  if (system.law.has(kHysteresisTerm)) {
    settings.refuse("train.model",
                    "cannot be \"fno\" for a law with bouc_wen, whose hidden state it lacks");
  }
  if (!system.law.has(kLoadTerm)) settings.refuse("system.terms.load", "must not be 0");
}

TrainedFourier train_and_log(FourierJob& job, RunContext& context, const OwnTime& watch,
                             Result& result) {
  job.checkpoint = &context.checkpoint;
  TrainedFourier trained = train_fourier(job, *context.engine);
  result.add("model", std::string("fno"));
  result.add("train_seconds", job.checkpoint->earlier_seconds + watch.seconds(), "s");
  result.add("steps", int64_t{trained.history.steps()});
  result.add("layers", int64_t{trained.model.weights.cols()});
  result.add("reach", trained.model.reach, "m");
  result.add("rate", 1 / trained.model.step, "Hz");
  add_losses(result, trained.history);
  return trained;
}

void LoadCurves::add_to(Result& result, const std::string& group,
                        const std::string& load_units) const {
  const auto add = [&](const char* name, const auto& rows, const std::string& units) {
    add_rows(result, group + name, {"curve"}, {"sample"}, rows, std::identity{}, units);
  };
  add("/t", t, "s");
  add("/load", load, load_units);
  add("/u", u, "m");
  add("/u_reference", reference, "m");
}

std::unique_ptr<Plan> plan_fno(const Settings& settings, InputFiles& files) {
  const FourierRecipe recipe = read_fourier_recipe(settings);
  if (settings.records() > 0) return plan_fno_records(settings, files, recipe);
  MeasuredLaw law = read_operator_law(settings, files, {.load = true});
  check_oscillator(settings, law.system);
  return std::make_unique<LawPlan>(settings, std::move(law), recipe);
}

}  // namespace hailpinn
