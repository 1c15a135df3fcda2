#include "physics/response.hpp"

#include <limits>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/roots.hpp"

namespace hailpinn {

std::optional<double> find_separation(const System& system, const Path& path) {
  const auto margin = [&](double t) {
    if (!path.sample) return system.contact_margin(path.at(t));
    const Sample sample = path.sample(t);
    const double value =
        contact_margin({sample.u, sample.v}, sample.force / system.mass.value_or(1));
    // A force may stay at 0 once it has ended, and only the first such instant is the root.
    return value == 0 ? -std::numeric_limits<double>::min() : value;
  };
  for (size_t i = 1; i < path.knots.size(); ++i) {
    const double after = margin(path.knots[i]);
    if (!(after <= 0)) continue;
    const double before = margin(path.knots[i - 1]);
    if (before <= 0) return path.knots[i - 1];
    return find_root(margin, {path.knots[i - 1], before}, {path.knots[i], after});
  }
  return std::nullopt;
}

Response::Response(const System& system, Path path, std::optional<double> duration)
    : system_(&system), path_(std::move(path)) {
  contact_time_ = system.unilateral() && !path_.flies && !path_.separation
                      ? find_separation(system, path_)
                      : path_.separation;
  if (contact_time_) exit_ = path_.at(*contact_time_);
  if (!duration && !contact_time_) {
    throw Failure(formatted("the striker has not left after {:.4g} s: give conditions.duration",
                            path_.knots.back()));
  }
  end_ = duration ? *duration : *contact_time_;
  if (!path_.flies && system.gravity != 0 && end_ > contact_time_.value_or(end_))
    throw Failure("under gravity, a trained model ends at separation: give no duration beyond it");
}

State Response::state(double t) const {
  if (path_.flies || !contact_time_ || t < *contact_time_) return path_.at(t);
  return {exit_.u + exit_.v * (t - *contact_time_), exit_.v, exit_.z};
}

Sample sample_at(const System& system, double t, const State& state, bool in_contact) {
  if (!in_contact) return {t, state.u, state.v, system.gravity, 0};
  const double force = system.contact_force(state);
  const double push = system.law.coefficients[kLoadTerm] * system.load(t) + system.gravity;
  return {t, state.u, state.v, push - force, force * system.mass.value_or(1)};
}

Sample Response::sample(double t, const State& state) const {
  const bool in_contact = !contact_time_ || t < *contact_time_;
  if (path_.flies || (path_.sample && in_contact)) return path_.sample(t);
  return sample_at(*system_, t, state, in_contact);
}

double Response::peak(const std::function<double(double, const State&)>& quantity) const {
  const double last = path_.flies ? end_ : std::min(end_, contact_time_.value_or(end_));
  const auto size = [&](double t) { return std::abs(quantity(t, path_.at(t))); };
  std::vector<double> times(path_.knots.begin(), std::ranges::lower_bound(path_.knots, last));
  times.push_back(last);
  std::vector<double> sizes(times.size());
  std::ranges::transform(times, sizes.begin(), size);
  const double on_knots = std::ranges::max(sizes);
  double best = on_knots;
  // Between the knots, any crest of nearly this height may be the highest.
  for (size_t i = 0; i < times.size(); ++i) {
    const size_t before = i > 0 ? i - 1 : 0, after = std::min(i + 1, times.size() - 1);
    if (sizes[i] <= 0.9 * on_knots || sizes[i] < std::max(sizes[before], sizes[after])) continue;
    const auto depth = [&](double x) { return -size(std::lerp(times[before], times[after], x)); };
    best = std::max(best, -find_minimum(depth, 0, 1, 2e-7).value);
  }
  return best;
}

Summary Response::summary() const {
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  const bool left = contact_time_ && *contact_time_ <= end_;
  const double impact_speed = path_.at(0).v;
  return {left ? *contact_time_ : kNone, peak([&](double, const State& state) {
            return system_->unilateral() ? std::max(state.u, 0.0) : state.u;
          }),
          peak([&](double t, const State& state) { return sample(t, state).a; }),
          peak([&](double t, const State& state) { return sample(t, state).force; }),
          left && impact_speed > 0 ? -exit_.v / impact_speed : kNone};
}

double relative_l2(const Response& response, const Response& truth, int points) {
  double error = 0, size = 0;
  for (int i = 0; i < points; ++i) {
    const double t = grid_time(truth.end(), i, points), u = truth.state(t).u;
    error += std::pow(response.state(t).u - u, 2);
    size += u * u;
  }
  return error == 0 ? 0 : std::sqrt(error / size);
}

}  // namespace hailpinn
