#include "base/error.hpp"
#include "base/format.hpp"
#include "base/interrupt.hpp"
#include "predict/policy.hpp"

namespace hailpinn {
namespace {

Spline join_history(const LoadHistory& load) {
  const auto& times = load.times;
  const auto finite = [](double x) { return std::isfinite(x); };
  if (times.size() < 2 || times.size() != load.forces.size() ||
      !std::ranges::all_of(times, finite) || !std::ranges::all_of(load.forces, finite) ||
      std::ranges::adjacent_find(times, std::greater_equal()) != times.end())
    throw InputError(load.name +
                     ": it needs a finite force at each of two or more increasing times");
  return join_rows(times, load.forces, load.interpolation);
}

// Whether the table has another reading with another answer on the same samples.
bool is_ambiguous(const Spline& table, const LoadModel& model, EvenLoad load,
                  const StateHistory& motion) {
  const auto other = other_reading(table);
  if (!other) return false;
  load.sample(*other);
  const StateHistory twin = answer_load(model, load).motion;
  return !(relative_size(twin.col(0) - motion.col(0), motion.col(0)) <= kReadingTolerance);
}

void check_answer(const SavedLoadModel& saved, const LoadAnswer& answer, const std::string& name,
                  const Policy& policy) {
  const LoadModel& model = saved.model;
  const bool measured = model.network.measured;
  Evidence evidence{.error = model.law ? answer.estimate : model.error, .holds_outside = !measured};
  if (!std::isfinite(answer.peak)) evidence.error = INFINITY;
  if (!answer.novelty.empty())
    evidence.outside = "the load is unlike those that the operator learned: " + answer.novelty;
  if (measured) {
    evidence.source = model.law ? "the operator's distance from the equation is"
                                : "the operator's error on its test records is";
  }
  if (!policy.accepts(evidence)) {
    throw Failure(policy.refusal(name, evidence,
                                 answer.novelty.empty() ? "train on loads like this one"
                                 : measured             ? "train on such records"
                                                        : "train with a larger loads.reach"));
  }
  if (!model.law) policy.warn("the operator has no equation, so no residual was checked");
  policy.warn_if_beyond(saved.law, answer.peak, 0, "the result");
}

// By default the table's own times, which go on at its mean spacing for a longer duration.
std::vector<double> output_times(const PredictOptions& options, const LoadHistory& load,
                                 double duration) {
  const std::vector<double>& own = load.times;
  std::vector<double> times = options.times;
  for (double& t : times) t -= load.origin;
  for (int i = 0; i < options.points.value_or(0); ++i)
    times.push_back(own[0] + grid_time(duration, i, *options.points));
  if (!times.empty()) return times;
  const double spacing = (own.back() - own[0]) / static_cast<double>(own.size() - 1);
  const double end = own[0] + duration + 1e-6 * spacing;
  times.assign(own.begin(), std::ranges::upper_bound(own, end));
  for (int i = 1; own.back() + i * spacing <= end; ++i) times.push_back(own.back() + i * spacing);
  return times;
}

}  // namespace

void predict(const SavedLoadModel& saved, const LoadHistory& load, const PredictOptions& options,
             RowSink& sink) {
  const LoadModel& model = saved.model;
  const bool summary = wants_summaries(options);
  const Grid grid(options);
  const Policy policy(options, model.tolerance, model.error);
  const Spline table = join_history(load);
  const double start = load.times[0];
  if (!grid.times.empty() && std::ranges::min(grid.times) < load.origin + start)
    throw InputError(formatted("the times begin before the load, which starts only at {} s",
                               load.origin + start));
  const double duration = grid.times.empty() ? grid.duration.value_or(load.times.back() - start)
                                             : *grid.duration - load.origin - start;
  const EvenLoad even = [&] {
    try {
      return EvenLoad(table, model.network.step, duration);
    } catch (const InputError& error) {
      throw InputError(load.name + ": " + error.what());
    }
  }();
  const LoadAnswer answer = answer_load(model, even);
  if (load.interpolation == Interpolation::automatic &&
      is_ambiguous(table, model, even, answer.motion)) {
    throw InputError(
        formatted("{0}: it could hold corners or samples of a smooth curve, and the response "
                  "depends on which; give {1}corners or {1}smooth",
                  load.name, options.option_prefix));
  }
  check_answer(saved, answer, load.name, policy);

  if (summary) {
    sink.begin({"peak_displacement", "rms_displacement", "error_estimate"}, 0);
    return sink.row(
        std::array{answer.peak, std::sqrt(answer.motion.col(0).square().mean()), answer.estimate});
  }
  std::vector<std::string> columns{"t", "load", "u", "v", "a", "force"};
  if (!model.law) columns.resize(4);
  sink.begin(columns, 0);
  for (const double t : output_times(options, load, duration)) {
    check_interrupt();
    const State state = even.state(answer.motion, t);
    const double force = table(t);
    std::array<double, 6> row{load.origin + t, force, state.u, state.v};
    if (model.law) {
      row[4] = -model.law->at(state, force).value;
      row[5] = saved.law.system.mass.value_or(1) * model.law->contact_force(state);
    }
    sink.row(std::span(row).first(columns.size()));
  }
}

}  // namespace hailpinn
