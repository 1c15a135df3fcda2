#include "base/error.hpp"
#include "base/format.hpp"
#include "base/interrupt.hpp"
#include "forward/error_estimate.hpp"
#include "predict/policy.hpp"
#include "predict/request.hpp"

namespace hailpinn {
namespace {

// For a curve that the estimate from training does not cover.
void check_curve(Surrogate& surrogate, double v0, std::optional<double> duration,
                 const Policy& policy) {
  const Family& family = surrogate.model().family;
  const bool inside = surrogate.model().frame.covers(v0);
  // Say first if it is the duration that the model cannot reach.
  if (inside) surrogate.respond(v0, duration);
  Evidence evidence{estimate_error(surrogate, v0, duration).displacement};
  if (policy.accepts(evidence)) return;
  if (!inside)
    evidence.outside = formatted("the model was trained on {} to {} m/s", family.low, family.high);
  const std::string remedy = inside
                                 ? "train a better model"
                                 : formatted("train with conditions.v0 = {{ from = {}, to = {} }}",
                                             std::min(v0, family.low), std::max(v0, family.high));
  throw Failure(policy.refusal(formatted("at v0 = {} m/s", v0), evidence, remedy));
}

}  // namespace

void predict(const SavedModel& saved, const Speeds& speeds, const PredictOptions& options,
             RowSink& sink) {
  const Model& model = saved.model;
  const Family& family = model.family;
  const bool summaries = wants_summaries(options);
  Predictor::Grid grid = grid_of(options);
  if (!grid.duration) grid.duration = family.duration;
  const Policy policy(options, saved.tolerance, saved.error_estimate);
  // The estimate that would vouch for each curve has then been proved wrong.
  if (saved.tested_error > 2 * std::max(policy.tolerance(), saved.error_estimate)) {
    throw Failure(policy.refusal("at every speed",
                                 {.error = saved.tested_error,
                                  .source = "the model's error against the reference solver is"},
                                 "train a better model"));
  }
  if (!speeds && family.low != family.high) ask_for_speeds(options);
  const Speeds batches = speeds ? speeds : listed_speeds({family.low});
  const auto for_speeds = [&](auto use) {
    batches([&](std::span<const double> batch) {
      for (const double v0 : batch) {
        check_interrupt();
        use(v0);
      }
    });
  };

  Surrogate surrogate(model);
  const auto summary = [&](double v0) { return surrogate.respond(v0, grid.duration).summary(); };
  const bool as_trained = grid.duration == family.duration && policy.accepts(saved.error_estimate);
  double fastest = 0;
  for_speeds([&](double v0) {
    check_speed(v0, model.system.unilateral() && family.u0 == 0);
    if (!as_trained || !model.frame.covers(v0)) check_curve(surrogate, v0, grid.duration, policy);
    if (std::abs(v0) > std::abs(fastest)) fastest = v0;
  });
  if (saved.law.measured()) {
    policy.warn_if_beyond(saved.law, summary(fastest).peak_displacement,
                          formatted("at {} m/s the result", fastest));
  }

  if (summaries) {
    std::vector<std::string> columns{"v0"};
    for (const auto& [name, member] : kSummaryColumns) columns.emplace_back(name);
    sink.begin(columns, 0);
    return for_speeds([&](double v0) {
      const Summary s = summary(v0);
      sink.row(std::array{v0, s.contact_time, s.peak_displacement, s.peak_deceleration,
                          s.peak_force, s.restitution});
    });
  }
  Predictor predictor(surrogate, grid, std::min(policy.own_tolerance(), policy.tolerance()) / 2);
  sink.begin({"v0", "t", "u", "v", "a", "force"}, 0);
  batches([&](std::span<const double> batch) {
    predictor.predict(batch, [&](double v0, std::span<const Sample> curve) {
      for (const Sample& s : curve) sink.row(std::array{v0, s.t, s.u, s.v, s.a, s.force});
    });
  });
}

}  // namespace hailpinn
