#include "operators/load_prediction.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "operators/random_loads.hpp"

namespace hailpinn {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;

constexpr double kLeeway = 1.1;  // beyond the reach and the band

// The longest step that holds all of a table's detail, and ends on its last time.
double own_step(const Spline& table) {
  const auto times = ArrayXd::Map(table.times().data(), std::ssize(table.times()));
  const Index pieces = times.size() - 1;
  const double span = times[pieces] - times[0], mean = span / static_cast<double>(pieces);
  const double shortest = (times.tail(pieces) - times.head(pieces)).minCoeff();
  // Times that were rounded for the file count as even.
  const double slip =
      (times - ArrayXd::LinSpaced(pieces + 1, times[0], times[pieces])).abs().maxCoeff();
  const bool even = slip < 0.2 * mean;
  const double step = even ? mean : span / std::ceil(2 * span / shortest);
  // Corners need finer samples than a curve does.
  return table.corners().empty() ? step : step / 8;
}

}  // namespace

EvenLoad::EvenLoad(const Spline& table, double longest_step, std::optional<double> duration)
    : start(table.times().front()), step(own_step(table)) {
  const double span = table.times().back() - start;
  step /= std::ceil(std::max(0.99 * step / longest_step, 8 * step / span));
  const double steps = std::max(8.0, std::ceil(duration.value_or(span) / step - 1e-6));
  if (!(steps < kMostSamples)) {
    throw InputError(
        formatted("the load would take {:.3g} samples, {:.3g} s apart, and the limit is {:.0f}",
                  steps + 1, step, kMostSamples));
  }
  count = 1 + std::lround(steps);
  values.resize(1 + std::lround(std::min(steps, span / step)));
  sample(table);
}

void EvenLoad::sample(const Spline& table) {
  const std::vector<double>& times = table.times();
  size_t piece = 0;
  for (Index i = 0; i < values.size(); ++i) {
    const double t = start + static_cast<double>(i) * step;
    while (piece + 2 < times.size() && times[piece + 1] <= t) ++piece;
    values[i] = table.on_piece(piece, t);
  }
}

State EvenLoad::state(const StateHistory& motion, double t) const {
  const double place = (t - start) / step;
  const Index i = std::clamp<Index>(static_cast<Index>(place), 0, motion.rows() - 2);
  const double x = place - static_cast<double>(i), y = 1 - x;
  const State left = state_at(motion, i), right = state_at(motion, i + 1);
  // Hermite's cubic.
  const double slope = (right.u - left.u) / step, first = left.v - slope, last = right.v - slope;
  return {y * left.u + x * right.u + step * x * y * (y * first - x * last),
          slope + y * (1 - 3 * x) * first + x * (1 - 3 * y) * last};
}

LoadAnswer answer_load(const LoadModel& model, const EvenLoad& load, State start) {
  const FourierOperator& network = model.network;
  const Excitation excitation = network.excite(load.values, load.step, load.count, start);
  LoadAnswer answer{network.respond(excitation)};
  const auto u = answer.motion.col(0);
  answer.peak = u.allFinite() ? u.abs().maxCoeff() : INFINITY;
  if (model.law)
    answer.estimate =
        relative_size(residual_error(*model.law, excitation, answer.motion).col(0), u);
  // The jumps of dry friction fall between the samples, where the residual cannot see them.
  if (model.law && model.law->has(kSignTerm) && !network.measured)
    answer.estimate = std::max(answer.estimate, model.error);
  // The reach of random loads is that of the linear response, and that of records is their own.
  const double peak = network.measured ? answer.peak
                                       : extent(excitation.linear.col(0).head(load.count),
                                                network.oscillator.period() / load.step);
  if (!(peak <= kLeeway * network.reach)) {
    answer.novelty =
        formatted("it reaches {:.3g} m, and they reached {:.3g} m", peak, network.reach);
  } else if (network.measured && load_band(load.values, load.step, 0.9) > kLeeway * network.band) {
    answer.novelty = formatted("over a tenth of its power lies above the {:.3g} Hz of the records",
                               network.band);
  }
  return answer;
}

}  // namespace hailpinn
