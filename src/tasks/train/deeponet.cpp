#include "base/format.hpp"
#include "base/interrupt.hpp"
#include "forward/scoring.hpp"
#include "operators/deeponet_training.hpp"
#include "physics/adaptive.hpp"
#include "saved/models.hpp"
#include "tasks/common/result_rows.hpp"
#include "tasks/train/models.hpp"

namespace hailpinn {
namespace {

// One unseen law over its contact, by the reference solver and by the operator.
struct Trial {
  Eigen::VectorXd t, reference, raw, corrected;
  double estimate;

  Trial(LawPredictor& predictor, const LawCase& law, int points)
      : t(points),
        reference(points),
        raw(Eigen::VectorXd::Constant(points, kInfinity)),
        corrected(raw),
        estimate(predictor.predict({&law, 1})[0].error_estimate) {
    const System system = law.system();
    const Response truth = solve_adaptive(system, {0, law.v0}, 1e-11);
    t.setLinSpaced(0, truth.end());
    reference = t.unaryExpr([&](double at) { return truth.state(at).u; });
    if (std::isinf(estimate)) return;
    const Path own = predictor.raw_path(0);
    const Response response(system, predictor.path(0), truth.end());
    raw = t.unaryExpr([&](double at) { return own.at(at).u; });
    corrected = t.unaryExpr([&](double at) { return response.state(at).u; });
  }

  [[nodiscard]] double error(const Eigen::VectorXd& u) const {
    return (u - reference).norm() / reference.norm();
  }
};

void add_laws(Result& result, const std::vector<DrawnLaw>& laws) {
  const auto add = [&](std::string_view name, auto pick, std::string_view units) {
    result.add_series(formatted("test_laws/{}", name), "law", column(laws, pick),
                      std::string(units));
  };
  add("v0", &DrawnLaw::v0, "m/s");
  add("damping_ratio", &DrawnLaw::damping_ratio, "1");
  add("power", [](const DrawnLaw& each) { return each.impact.power; }, "1");
  for (Term term = 0; term < kTermCount; ++term) {
    const auto coefficient = [&](const DrawnLaw& each) { return each.law.coefficients[term]; };
    if (std::ranges::any_of(laws, coefficient))
      add(kTerms[term].name, coefficient, kTerms[term].units);
  }
}

// Returns the worst error.
double add_comparison(Result& result, const DeepOnet& model, const std::vector<DrawnLaw>& laws,
                      int points) {
  LawPredictor predictor(model);
  std::vector<double> errors, estimates, corrected;
  std::vector<std::pair<double, size_t>> ranked;
  for (const DrawnLaw& law : laws) {
    check_interrupt(std::ssize(errors));
    const Trial trial(predictor, law, kCurvePoints);
    ranked.emplace_back(errors.emplace_back(trial.error(trial.raw)), estimates.size());
    corrected.push_back(trial.error(trial.corrected));
    estimates.push_back(trial.estimate);
  }
  std::ranges::sort(ranked);
  const std::array shown{ranked[ranked.size() / 2], ranked.back()};
  result.add("median_l2", shown[0].first, "1");
  result.add("relative_l2", shown[1].first, "1");
  result.add("test_laws", int64_t{std::ssize(laws)});
  add_laws(result, laws);
  result.add_series("test_laws/corrected_l2", "law", corrected, "1");
  std::ranges::sort(corrected);
  result.add("corrected_median_l2", corrected[corrected.size() / 2], "1");
  result.add("corrected_l2", corrected.back(), "1");
  result.add_series("test_laws/relative_l2", "law", std::move(errors), "1");
  result.add_series("test_laws/error_estimate", "law", std::move(estimates), "1");

  const std::vector<Axis> axes{{"case", 2, {"median", "worst"}},
                               {"point", static_cast<size_t>(points)}};
  std::array<Array, 3> curves{{{"test_laws/t", axes, {}, "s"},
                               {"test_laws/displacement", axes, {}, "m"},
                               {"test_laws/displacement_reference", axes, {}, "m"}}};
  for (const auto& [error, index] : shown) {
    const Trial trial(predictor, laws[index], points);
    for (int i = 0; const auto* values : {&trial.t, &trial.raw, &trial.reference})
      std::ranges::copy(*values, std::back_inserter(curves[i++].values));
  }
  result.arrays.insert(result.arrays.end(), curves.begin(), curves.end());
  return shown[1].first;
}

void refuse_other_keys(const Settings& settings) {
  constexpr std::array<std::string_view, 7> kOwn{
      "train.model", "train.tolerance", "train.epochs",       "train.width",
      "train.depth", "test.laws",       "train.learning_rate"};
  for (const auto& [key, setting] : settings.given) {
    if (key.find('.') == key.npos || key.starts_with("output.")) continue;
    if (std::ranges::count(kOwn, key) > 0) continue;
    const bool law = key.starts_with("system.") || key.starts_with("conditions.");
    settings.refuse(key, law ? "does not apply to a DeepONet, which learns every law and speed: "
                               "give them to hailpinn predict"
                             : "does not apply to a DeepONet");
  }
}

struct DeepOnetPlan final : Plan {
  DeepOnetJob job;
  int laws, points;

  explicit DeepOnetPlan(const Settings& settings)
      : job{.seed = seed_of(settings)},
        laws(static_cast<int>(settings.get<int64_t>("test.laws", 1000))),
        points(curve_points(settings, 2)) {
    job.width = static_cast<int>(settings.get<int64_t>("train.width", job.width));
    job.depth = static_cast<int>(settings.get<int64_t>("train.depth", job.depth));
    job.steps = settings.get<int64_t>("train.epochs", job.steps);
    job.rate = settings.get<double>("train.learning_rate", job.rate);
    job.tolerance = settings.get<double>("train.tolerance", job.tolerance);
  }

  // A narrow branch waits for the launches of a GPU longer than for a core's arithmetic.
  [[nodiscard]] Needs needs() const override {
    return {true, job.width >= 256 ? Needs::Torch::pays_on_gpu : Needs::Torch::yes};
  }

  void run(Result& result, RunContext& context) override {
    job.checkpoint = &context.checkpoint;
    const Stopwatch watch;
    const TrainedDeepOnet trained = train_deeponet(job, *context.engine);
    const double estimate = trained.model.error_estimate;
    result.add("model", std::string("deeponet"));
    result.add("train_seconds", job.checkpoint->earlier_seconds + watch.seconds(), "s");
    result.add("steps", int64_t{job.steps});
    result.add("error_estimate", estimate, "1");
    result.add("median_estimate", trained.median_estimate, "1");
    const double error = add_comparison(result, trained.model, unseen_laws(job.seed, laws), points);
    if (!(estimate <= job.tolerance)) {
      result.message = formatted(
          "the worst estimated error is {:.2g}, over the tolerance of {:g}: raise train.epochs",
          estimate, job.tolerance);
    } else if (error > 2 * job.tolerance) {
      result.message = formatted("the error against the reference solver is {:.2g}", error);
    }
    result.status = result.message.empty() ? Status::ok : Status::not_converged;
    add_losses(result, trained.history);
    add_deeponet(result, trained.model);
  }
};

}  // namespace

std::unique_ptr<Plan> plan_deeponet(const Settings& settings) {
  refuse_other_keys(settings);
  return std::make_unique<DeepOnetPlan>(settings);
}

}  // namespace hailpinn
