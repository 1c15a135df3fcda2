#include "base/format.hpp"
#include "base/stopwatch.hpp"
#include "forward/scoring.hpp"
#include "physics/adaptive.hpp"
#include "saved/models.hpp"
#include "tasks/common/outcome_report.hpp"
#include "tasks/common/result_rows.hpp"
#include "tasks/train/models.hpp"

namespace hailpinn {
namespace {

// The test speeds, with the reference solution at each.
class ReferenceCheck {
 public:
  ReferenceCheck(const TrainingJob& job, std::vector<double> speeds)
      : job_(job), speeds_(std::move(speeds)) {}

  std::string failure;  // why the reference solver failed inside the range

  // The worst error inside the trained range, or outside it; NaN if no speed is there.
  double worst(const Model& model, bool inside) {
    Surrogate surrogate(model);
    double error = NAN;
    for (size_t i = 0; i < speeds_.size(); ++i) {
      if (job_.family.covers(speeds_[i]) == inside)
        error = std::fmax(error, error_at(surrogate, i));
    }
    return error;
  }

  void add_comparison(Result& result, const Model& model, int points) {
    Surrogate surrogate(model);
    std::vector<double> errors;
    std::vector<Summary> summaries(speeds_.size(), {NAN, NAN, NAN, NAN, NAN});
    std::vector ours(speeds_.size(), std::vector<Sample>(points, {NAN, NAN, NAN, NAN, NAN})),
        theirs = ours;
    for (size_t i = 0; i < speeds_.size(); ++i) {
      if (!std::isfinite(errors.emplace_back(error_at(surrogate, i)))) continue;
      const Response response = surrogate.respond(speeds_[i], job_.family.duration);
      summaries[i] = response.summary();
      for (int k = 0; k < points; ++k) {
        theirs[i][k] = truths_[i]->sample(grid_time(truths_[i]->end(), k, points));
        ours[i][k] = response.sample(theirs[i][k].t);
      }
    }
    result.add("test_v0", speeds_, "m/s");
    result.add("test_l2", errors, "1");
    add_summaries(result, job_.system, summaries, true);
    if (points > 0) result.add_series("curves/v0", "speed", speeds_, "m/s");
    add_curves(result, job_.system, "curves", "", ours);
    add_curves(result, job_.system, "curves", "_reference", theirs);
  }

 private:
  double error_at(Surrogate& surrogate, size_t i) {
    while (truths_.size() <= i) {
      const double v0 = speeds_[truths_.size()];
      auto& truth = truths_.emplace_back();
      try {
        if (failure.empty()) truth = solve_adaptive(job_.system, job_.family.shot(v0));
      } catch (const Failure& error) {
        if (job_.family.covers(v0)) failure = error.what();
      }
    }
    return truths_[i] ? true_error(surrogate, *truths_[i], speeds_[i]) : NAN;
  }

  const TrainingJob& job_;
  std::vector<double> speeds_;
  std::vector<std::optional<Response>> truths_;
};

void add_speedup(Result& result, const Model& model, double accuracy, double train_seconds) {
  Costs costs{NAN, NAN, NAN, NAN};
  try {
    Surrogate surrogate(model);
    if (accuracy < 1) costs = measure_costs(surrogate, accuracy, 2);
  } catch (const Failure& failure) {
    remark(result, formatted("no speed-up measured: {}", failure.what()));
  }
  const double saving = std::min(costs.newmark, costs.adaptive) - costs.surrogate;
  result.add("speedup", costs.newmark / costs.surrogate, "1");
  result.add("speedup_adaptive", costs.adaptive / costs.surrogate, "1");
  result.add("speedup_break_even",
             saving <= 0 ? kInfinity : std::ceil((train_seconds + costs.table) / saving), "1");
  result.add("predict_seconds", costs.surrogate, "s");
}

void run_training(TrainingJob job, const MeasuredLaw& law, const std::vector<double>& speeds,
                  int points, Result& result) {
  ReferenceCheck reference(job, speeds);
  std::vector<double> check_steps, estimates, errors;
  double comparing = 0;
  const Tie tie(job.checkpoint, "checks", check_steps, estimates, errors, comparing);
  job.observer = [&](const Model& model, long steps, double estimate) {
    const Stopwatch watch;
    check_steps.push_back(static_cast<double>(steps));
    estimates.push_back(estimate);
    errors.push_back(reference.worst(model, true));
    comparing += watch.seconds();
  };
  // Its derivatives are compiled once for a whole sweep, which is no part of any one training.
  if (job.system.formula) job.system.formula->slopes();
  const OwnTime watch;
  const Trained trained = train(job);
  const double seconds = job.checkpoint->earlier_seconds + watch.seconds() - comparing;

  const Model& model = trained.model;
  const auto tolerance = job.recipe.tolerance;
  const double error = reference.worst(model, true);
  result.message = trained.shortfall;
  if (result.message.empty() && error > 2 * tolerance.value_or(kUsableError)) {
    result.message = formatted("the error against the reference solver is {:.2g}", error);
  }
  result.status = result.message.empty() ? Status::ok : Status::not_converged;
  if (!reference.failure.empty()) {
    // A model that vouches for itself stands, even where the law is too stiff for the reference.
    if (!tolerance || result.status != Status::ok) throw Failure(reference.failure);
    result.message = "not compared: " + reference.failure;
  }
  if (job.warm_start) result.add("warm_start", trained.cold_start_reason.empty());
  if (!trained.cold_start_reason.empty())
    remark(result, "started cold: " + trained.cold_start_reason);
  result.add("train_seconds", seconds, "s");
  result.add("steps", int64_t{trained.history.steps()});
  result.add("error_estimate", trained.error_estimate, "1");
  result.add("relative_l2", error, "1");
  result.add("extrapolation_l2", reference.worst(model, false), "1");
  add_speedup(result, model, std::max({error, tolerance.value_or(0), 1e-11}), seconds);
  result.add("windows", int64_t{std::ssize(model.windows)});
  if (job.data) result.add("data_weight", trained.data_weight, "1");
  reference.add_comparison(result, model, points);
  add_losses(result, trained.history);
  result.add_series("history/check_step", "check", std::move(check_steps), "1");
  result.add_series("history/error_estimate", "check", std::move(estimates), "1");
  result.add_series("history/relative_l2", "check", std::move(errors), "1");
  add_model(result, {model, trained.error_estimate, tolerance, law});
}

// The law's own uncertainty at the test speeds, which is apart from the error of the model.
void add_outcomes(const OutcomeReport& report, const MeasuredLaw& law, const Family& family,
                  const std::vector<double>& speeds, Result& result) {
  if (!report.wanted(law)) return;
  std::vector<Strike> strikes;
  std::vector<Summary> summaries;
  for (const double v0 : speeds) {
    strikes.push_back({law, family.shot(v0)});
    summaries.push_back(summary_or_unstopped(law.system, family.shot(v0)));
  }
  report.add(result, strikes, summaries, true);
  const double fastest = -family.low > family.high ? family.low : family.high;
  if (!law.beyond(summary_or_unstopped(law.system, family.shot(fastest)).peak_displacement, fastest)
           .empty())
    remark(result, "the fastest trained speeds go beyond what the law was measured on");
}

class PinnPlan final : public Plan {
 public:
  PinnPlan(const Settings& settings, InputFiles& files)
      : law_(read_measured_law(settings, files)),
        job_(read_training_job(settings, files, law_.system)),
        cost_(training_cost(job_, settings.count("data.samples"))),
        speeds_(settings.numbers("test.v0")) {
    constexpr double kMostBytes = 4e9;
    if (cost_.bytes > kMostBytes) {
      settings.refuse("train.width",
                      formatted("and the other sizes would need about {:.0f} GB, and the "
                                "limit is {:g}: use a smaller network, fewer times, or adam",
                                cost_.bytes / 1e9, kMostBytes / 1e9));
    }
    const bool impact = job_.system.unilateral() && job_.family.u0 == 0;
    if (impact && std::ranges::any_of(speeds_, [](double v0) { return v0 <= 0; }))
      settings.refuse("test.v0", "must be above 0 for an impact");
    if (std::ranges::none_of(speeds_, [&](double v0) { return job_.family.covers(v0); }))
      std::ranges::copy(unseen_speeds(job_.family), std::back_inserter(speeds_));
    points_ = curve_points(settings, 2 * speeds_.size());
    law_.system = job_.system;
    report_.emplace(settings, Strike{law_, job_.family.shot(job_.family.high)});
  }

  [[nodiscard]] Needs needs() const override {
    if (!cost_.workload || job_.system.formula) return {.checkpoints = true};
    // Ten curves for each speed, in a few copies on their way to rank 0.
    const double curves = 300.0 * points_ * static_cast<double>(speeds_.size());
    return {.checkpoints = true, .batching = Batching{*cost_.workload, cost_.bytes + curves}};
  }

  void run(Result& result, RunContext& context) override {
    job_.checkpoint = &context.checkpoint;
    job_.device = context.device;
    run_training(job_, law_, speeds_, points_, result);
    if (cost_.workload && job_.system.formula)
      remark(result, "trained on the CPU: a GPU takes only terms, and no typed or named law");
    add_outcomes(*report_, law_, job_.family, speeds_, result);
  }

 private:
  MeasuredLaw law_;
  TrainingJob job_;
  TrainingCost cost_;
  std::vector<double> speeds_;
  int points_;
  std::optional<OutcomeReport> report_;
};

}  // namespace

std::unique_ptr<Plan> plan_pinn(const Settings& settings, InputFiles& files) {
  return make_plan<PinnPlan>(settings, files);
}

}  // namespace hailpinn
