#include "operators/measured_loads.hpp"

#include "base/error.hpp"

namespace hailpinn {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;

constexpr int kOpening = 50;
constexpr double kRecordSamplesPerPeriod = 16, kWindowPeriods = 28;

auto measured_u(const Record& record) {
  return ArrayXd::Map(record.signals[0].values.data(), std::ssize(record.time));
}

double mean_step(const Record& record) {
  return (record.time.back() - record.time.front()) / static_cast<double>(record.time.size() - 1);
}

// The record at even times. Missing samples are bridged by straight lines, and have no weight.
LoadExample resampled(const Record& record, double step) {
  std::vector<double> times, values;
  for (size_t i = 0; i < record.time.size(); ++i) {
    if (std::isnan(record.signals[0].values[i])) continue;
    times.push_back(record.time[i]);
    values.push_back(record.signals[0].values[i]);
  }
  const Spline load(record.time, record.load), u(times, values);
  const Spline bridged(times, values, Spline::Kind::linear);
  const auto count = 1 + static_cast<Index>((record.time.back() - record.time[0]) / step + 1e-6);
  LoadExample example{ArrayXd(count), StateHistory::Zero(count, 2), ArrayXd(count)};
  const double widest = 1.6 * std::max(step, mean_step(record));
  for (Index i = 0; i < count; ++i) {
    const double t = std::min(record.time[0] + static_cast<double>(i) * step, record.time.back());
    const auto after = std::upper_bound(times.begin() + 1, times.end() - 1, t);
    const bool known = t >= after[-1] && t <= *after && *after - after[-1] < widest;
    example.load[i] = load(t);
    example.motion(i, 0) = known ? u(t) : bridged(t);
    example.weight[i] = known ? 1 : 0;
  }
  // Central differences of the sixth order.
  const auto at = [&](Index i) { return example.motion(std::clamp<Index>(i, 0, count - 1), 0); };
  for (Index i = 0; i < count; ++i) {
    const auto across = [&](Index k) { return at(i + k) - at(i - k); };
    example.motion(i, 1) = (45 * across(1) - 9 * across(2) + across(3)) / (60 * step);
  }
  return example;
}

// The start that brings the first `count` samples nearest to the record, where it states none.
State fitted_start(const Record& record, const EvenLoad& load, const LoadSolver& solve,
                   Index count) {
  const ArrayXd all = measured_u(record), wanted = all.head(count);
  const auto reached = static_cast<Index>((record.time[count - 1] - load.start) / load.step);
  const ArrayXd opening = load.values.head(std::min(load.values.size(), reached + 8));
  const auto misfit = [&](const Eigen::Vector2d& start) -> Eigen::VectorXd {
    const StateHistory motion = solve(opening, load.step, {start[0], start[1]});
    return ArrayXd::NullaryExpr(count, [&](Index i) {
      return std::isnan(wanted[i]) ? 0 : load.state(motion, record.time[i]).u - wanted[i];
    });
  };
  const double nudge = 1e-3 * all.abs().maxCoeff<Eigen::PropagateNumbers>();
  const Eigen::Vector2d nudges(record.u0 ? 0 : nudge, record.v0 ? 0 : nudge / (3 * load.step));
  Eigen::Vector2d start(record.u0.value_or(0), record.v0.value_or(0));
  for (int pass = 0; pass < 5; ++pass) {
    const Eigen::VectorXd now = misfit(start);
    Eigen::MatrixX2d slopes(count, 2);
    for (const int j : {0, 1})
      slopes.col(j) = misfit(start + nudges[j] * Eigen::Vector2d::Unit(j)) - now;
    const Eigen::Matrix2d normal = slopes.transpose().lazyProduct(slopes);
    start -= nudges.cwiseProduct(solve_normal(normal, slopes.transpose().lazyProduct(now)));
  }
  return {start[0], start[1]};
}

void subtract(Record& record, double offset) {
  for (double& value : record.signals[0].values) value -= offset;
}

// Where no fitted record states its offset, they share one. Zero is where the equation has it, or
// else where the linear oscillator rests. Returns the equation's relative error.
double remove_offset(std::vector<Record>& records, const std::optional<RecordEquation>& equation,
                     FourierOperator& frame) {
  LinearOscillator& oscillator = frame.oscillator;
  const bool stated = std::ranges::any_of(
      records, [](const Record& each) { return !each.test && each.signals[0].offset; });
  const auto shift = [&](double offset) {
    if (stated) return;
    oscillator.push -= oscillator.stiffness * offset;
    for (Record& record : records) subtract(record, record.signals[0].offset ? 0 : offset);
  };
  shift((oscillator.push + (equation ? equation->law.at({}).value : 0)) / oscillator.stiffness);
  if (!equation) return 0;
  double mean = 0, count = 0, worst = 0;
  for (const Record& record : records) {
    if (record.test) continue;
    const FreeRun run(record, equation->solve, frame.step, kOpening);
    count += static_cast<double>(run.u.size());
    mean += static_cast<double>(run.u.size()) * run.mean_misfit;
    worst = std::max(worst, run.unexplained);
  }
  if (std::isfinite(mean)) shift(-mean / count);
  return worst;
}

}  // namespace

LoadSolver linear_solver(const LinearOscillator& oscillator) {
  return [oscillator](const ArrayXd& load, double step, State start) {
    return DuhamelIntegral(oscillator, step)(oscillator.gain * load + oscillator.push, start);
  };
}

LoadSolver operator_solver(const FourierOperator& network) {
  return [&network](const ArrayXd& load, double step, State start) {
    return network.respond(network.excite(load, step, load.size(), start));
  };
}

FreeRun::FreeRun(const Record& record, const LoadSolver& solve, double longest_step, int opening)
    : load(Spline(record.time, record.load), longest_step) {
  const auto measured = measured_u(record);
  try {
    start = fitted_start(record, load, solve, opening);
    const StateHistory motion = solve(load.values, load.step, start);
    u = ArrayXd::NullaryExpr(measured.size(),
                             [&](Index i) { return load.state(motion, record.time[i]).u; });
  } catch (const Failure&) {  // the equation runs away
    u.setConstant(measured.size(), INFINITY);
  }
  const ArrayXd wanted = measured.tail(u.size() - opening);
  const ArrayXd misfit = wanted.isNaN().select(0, u.tail(wanted.size()) - wanted);
  const auto count = static_cast<double>((!wanted.isNaN()).count());
  rmse = std::sqrt(misfit.square().sum() / count);
  mean_misfit = misfit.sum() / count;
  relative = relative_size(misfit, wanted.isNaN().select(0, wanted));
  // White noise has no correlation from sample to sample, and an oscillation has it at some lag.
  double shared = 0;
  for (Index lag = 1; lag <= 4; ++lag) {
    const Index pairs = misfit.size() - lag;
    shared = std::max(shared, std::abs((misfit.head(pairs) * misfit.tail(pairs)).sum()));
  }
  unexplained =
      rmse > 0 && std::isfinite(rmse) ? relative * std::sqrt(shared / count) / rmse : relative;
}

FourierJob job_for_records(std::vector<Record>& records,
                           const std::optional<RecordEquation>& equation,
                           const FourierRecipe& recipe) {
  FourierJob job{recipe, {.reach = 0, .measured = true}};
  FourierOperator& frame = job.frame;
  const auto resample = [&] {
    job.examples.clear();
    for (const Record& record : records) {
      if (!record.test) job.examples.push_back(resampled(record, frame.step));
    }
  };
  for (Record& record : records) {
    subtract(record, record.signals[0].offset.value_or(0));
    if (!record.test) frame.step = std::max(frame.step, mean_step(record));
  }
  resample();
  frame.oscillator = fit_oscillator(job.examples, frame.step, std::nullopt);
  for (const LoadExample& example : job.examples)
    frame.band = std::max(frame.band, load_band(example.load, frame.step, 0.999));

  // A whole multiple or fraction of the records' step, so that their samples stay as they are.
  const double period = frame.oscillator.period();
  const double wanted = std::min(period / kRecordSamplesPerPeriod, 0.5 / frame.band);
  frame.step *= wanted < frame.step ? 1 / std::ceil(frame.step / wanted - 0.01)
                                    : std::floor(wanted / frame.step);
  job.slack = remove_offset(records, equation, frame);
  resample();

  double square = 0, samples = 0, peak = 0;
  Index longest = 0;
  for (auto example = job.examples.begin(); const Record& record : records) {
    if (record.test) continue;
    // So short a time that any oscillator would do.
    const auto opening = std::lround(period / 8 / mean_step(record));
    const State start = fitted_start(record, EvenLoad(Spline(record.time, record.load), frame.step),
                                     linear_solver(frame.oscillator),
                                     std::clamp<Index>(opening, 4, std::ssize(record.time)));
    example->motion.row(0) << start.u, start.v;
    const ArrayXd u = example->weight * example->motion.col(0);
    square += u.square().sum();
    samples += example->weight.sum();
    frame.reach = std::max(frame.reach, u.abs().maxCoeff());
    peak = std::max(peak, example++->load.abs().maxCoeff());
    longest = std::max(longest, u.size());
  }
  frame.load_scale = 1 / peak;
  job.window =
      std::min({longest, kMostLoadSamples, std::lround(kWindowPeriods * period / frame.step)});
  for (LoadExample& example : job.examples)
    example.weight *= samples / (square * static_cast<double>(job.window));

  job.recipe.physics &= equation.has_value();
  if (!equation) return job;
  job.law = equation->law;
  // Stretches of the recorded loads, a little weaker or stronger.
  const auto loads = std::make_shared<const std::vector<LoadExample>>(job.examples);
  job.fresh_load = [loads, window = job.window](Random& random) {
    const ArrayXd& whole =
        (*loads)[static_cast<size_t>(random.uniform(0, loads->size() - 1e-6))].load;
    const Index count = std::min(window, whole.size());
    const auto middle = static_cast<Index>(random.uniform(0, whole.size()));
    ArrayXd load = ArrayXd::Zero(window);
    load.head(count) =
        random.uniform(0.5, 1.4) *
        whole.segment(std::clamp<Index>(middle - count / 2, 0, whole.size() - count), count);
    return load;
  };
  return job;
}

}  // namespace hailpinn
