#include "inverse/starts/typed_starts.hpp"

#include "base/random.hpp"
#include "inverse/starts/hats.hpp"
#include "learn/levenberg_marquardt.hpp"
#include "physics/catalogue.hpp"

namespace hailpinn {
namespace {

using Series = std::vector<double>;

// A point of a sketch, with what it adds to the two rows beside it.
struct Point {
  double t, u, v, deepest, load;
  int row;
  double left, right;
};

// The rows of the weak form for any law. A start may be off by thousands of times, so both sides
// are compared on a scale that turns logarithmic for large forces.
class WeakForm final : public LeastSquares {
 public:
  WeakForm(const Setup& setup, Values start) : setup_(setup), system_(setup.at(start)) {
    constexpr int kMostRows = 1000;  // of all records together: it is only a start
    const int share = std::max<int>(kMostRows / std::ssize(setup.tracks), 40);
    for (const Track& track : setup.tracks) {
      if (measured_.size() < kMostRows) add(track, std::min(hat_intervals(track), share));
    }
    layout_ = {{{static_cast<int>(measured_.size())}}, setup.terms()};
    unknowns = lower_ = upper_ = Eigen::VectorXd::Map(start.data(), setup.terms());
    for (int j = 0; const Unknown& each : setup.unknown) {
      layout_.blocks[0].shared.push_back(j);
      if (each.sd == 0) std::tie(lower_[j], upper_[j]) = std::pair(each.lower, each.upper);
      if (is_typed(each.term) && start[j] != 0) logarithmic_.push_back(j);
      // The regression is biased, and must not do away with a part of the law.
      if (is_typed(each.term) && start[j] != 0 && system_.kind(each.term) != Formula::Kind::scale) {
        const double factor = system_.kind(each.term) == Formula::Kind::exponent ? 2.5 : 100;
        const auto [low, high] = std::minmax({start[j] / factor, start[j] * factor});
        lower_[j] = std::max(lower_[j], low);
        upper_[j] = std::min(upper_[j], high);
      }
      units_.push_back(unit_of(each.term, start[j]));
      ++j;
    }
  }

  void evaluate(const Eigen::VectorXd& x, Eigen::VectorXd& rows,
                std::span<Rows<double>> jacobians) override {
    for (int j = 0; j < x.size(); ++j) system_.number(setup_.unknown[j].term) = x[j];
    misfit(rows);
    Eigen::VectorXd other(rows.size());
    for (int j = 0; j < x.size() && !jacobians.empty(); ++j) {
      const double step = 1e-7 * (std::abs(x[j]) + units_[j]);
      double& number = system_.number(setup_.unknown[j].term);
      number += step;
      misfit(other);
      number = x[j];
      jacobians[0].col(j) = ((other - rows) / step).unaryExpr([](double each) {
        return std::isfinite(each) ? each : 0;
      });
    }
  }

 private:
  void add(const Track& track, int intervals) {
    const int first = static_cast<int>(measured_.size());
    measured_.resize(first + intervals + 1);
    std::vector<Point>& points = points_.emplace_back();
    const double epoch = track.impact ? -track.start.t : track.record->origin;
    double deepest = track.start.u;
    along_hats(track, intervals, [&](int k, double x, double t, double weight) {
      const auto [u, v, a] = track.sketch.at(t);
      const double left = (k == 0 ? kEndHatWeight : 1) * weight * (1 - x);
      const double right = (k + 1 == intervals ? kEndHatWeight : 1) * weight * x;
      deepest = std::max(deepest, u);
      points.push_back({t + epoch, u, v, deepest, track.load_at(t), first + k, left / track.mass,
                        right / track.mass});
      measured_[first + k] += left * (track.gravity - a);
      measured_[first + k + 1] += right * (track.gravity - a);
    });
  }

  // A size for a number that may start at 0.
  [[nodiscard]] double unit_of(Term term, double start) const {
    if (is_typed(term)) return start == 0 ? 1 : 0;
    double largest = 0;
    for (const Point& point : points_[0]) {
      const double value = term_at(term, system_.law.input({point.u, point.v}, point.load)).value;
      largest = std::max(largest, std::abs(value) * point.left * setup_.mass());
    }
    return largest > 0 ? 1 / largest : 1;
  }

  // Moves the typed states on by an exponential midpoint rule, which a stiff one does not upset.
  // The inputs are those of the middle of the step, and so are the outputs that it leaves.
  void follow_states(Series& states, double h) {
    const Formula& formula = *system_.formula;
    double* const inputs = &inputs_[Formula::first_state];
    std::ranges::copy(states, inputs);
    formula.evaluate(outputs_.data(), inputs_.data());
    if (states.empty()) return;
    const auto first = outputs_;
    const auto gain = [](double x) { return x > -1e-8 ? 1 : std::expm1(x) / x; };
    std::array<double, Formula::kMostStates> decays{};
    for (size_t k = 0; k < states.size(); ++k) {
      const double change = 1e-6 * (std::abs(states[k]) + h * std::abs(first[2 + k])) + 1e-200;
      inputs[k] += change;
      formula.evaluate(outputs_.data(), inputs_.data());
      inputs[k] = states[k];
      decays[k] = std::min((outputs_[2 + k] - first[2 + k]) / change, 0.0);
    }
    for (size_t k = 0; k < states.size(); ++k)
      inputs[k] += h / 2 * gain(h / 2 * decays[k]) * first[2 + k];
    formula.evaluate(outputs_.data(), inputs_.data());
    for (size_t k = 0; k < states.size(); ++k)
      states[k] +=
          h * gain(h * decays[k]) * (outputs_[2 + k] - decays[k] * (inputs[k] - states[k]));
  }

  void misfit(Eigen::VectorXd& rows) {
    rows.setZero();
    const Formula* formula = system_.formula.get();
    if (formula)
      std::ranges::copy(system_.parameters, &inputs_[Formula::first_state + formula->states()]);
    for (size_t r = 0; const std::vector<Point>& points : points_) {
      const Track& track = setup_.tracks[r++];
      Series states(formula ? formula->states() : 0);
      for (const Point& point : points) {
        if (system_.unilateral() && point.u <= 0) continue;
        double force = setup_.mass() * system_.law.at({point.u, point.v}, point.load).value;
        if (formula) {
          std::ranges::copy(std::array{point.u, point.v, point.t, point.load, point.deepest,
                                       track.start.v, track.mass},
                            inputs_.data());
          follow_states(states, points[1].t - points[0].t);
          force += outputs_[1];
        }
        rows[point.row] += point.left * force;
        rows[point.row + 1] += point.right * force;
      }
    }
    for (int i = 0; i < rows.size(); ++i)
      rows[i] = std::asinh(rows[i] / 3) - std::asinh(measured_[i] / 3);
  }

  const Setup& setup_;
  System system_;
  std::vector<std::vector<Point>> points_;  // by track
  Series measured_, units_;
  std::array<double, Formula::kMostInputs> inputs_{};
  std::array<double, 2 + Formula::kMostStates> outputs_{};
};

// Of the deepest shot.
ImpactSize impact_size(const Setup& setup) {
  const Track& track = *std::ranges::max_element(setup.tracks, {}, &Track::length);
  ImpactSize size{0, track.length, track.speed};
  along_hats(track, hat_intervals(track), [&](int, double, double t, double) {
    size.force = std::max(size.force, track.mass * std::abs(track.gravity - track.sketch.at(t).a));
  });
  return size;
}

bool alike(Values a, Values b) {
  return std::ranges::equal(
      a, b, [](double x, double y) { return std::abs(x - y) <= 0.05 * std::abs(x); });
}

}  // namespace

TypedStarts::TypedStarts(const Setup& setup, uint64_t seed) : setup_(setup) {
  constexpr size_t kMostStarts = 8;
  const System& stated = setup.system;
  const auto add = [&](const System& system) {
    Series values = values_in(system, setup.unknown);
    for (size_t j = 0; const Unknown& each : setup.unknown) {
      values[j] = std::clamp(each.sd > 0 ? each.mean : values[j], each.lower, each.upper);
      ++j;
    }
    rough_.push_back(std::move(values));
  };
  const NamedLaw* named = stated.formula ? find_in_catalogue(stated.formula->text) : nullptr;
  const auto offered =
      named ? named->starts(impact_size(setup)) : std::vector<NamedLaw::Numbers>(1);
  // First what is stated, with the gaps filled in.
  for (size_t i = 0; i <= offered.size(); ++i) {
    System system = stated;
    for (const auto& [name, value] : offered[i == 0 ? 0 : i - 1]) {
      double& number = system.number(system.find(name));
      if (i > 0 || std::isnan(number)) number = value;
    }
    add(system);
    if (i == 1 && rough_[0] == rough_[1]) rough_.pop_back();
  }
  while (stated.formula && rough_.size() < kMostStarts) {
    System system = setup.at(rough_[0]);
    misjudge(system, setup.unknown, seed, 1 + rough_.size());
    add(system);
  }
}

std::optional<Series> TypedStarts::next() {
  // The sketches may be too distorted for the regression, so the first start is tried as it is too.
  while (used_ <= rough_.size()) {
    const size_t turn = used_++;
    Series values = rough_[turn < 2 ? 0 : turn - 1];
    if (turn != 1 && !values.empty()) {
      WeakForm problem(setup_, values);
      levenberg_marquardt(problem, {.max_steps = 40,
                                    .damping = 1e-3,
                                    .damping_decrease = 10,
                                    .geodesic = false,
                                    .absolute_function_tolerance = 1e-6,
                                    .function_tolerance = 1e-2});
      values.assign(problem.unknowns.begin(), problem.unknowns.end());
    }
    if (std::ranges::none_of(given_, [&](Values each) { return alike(each, values); }))
      return given_.emplace_back(std::move(values));
  }
  return std::nullopt;
}

void misjudge(System& system, std::span<const Unknown> unknown, uint64_t seed, uint64_t index) {
  Random random(seed, Purpose::starts, index);
  for (const Unknown& each : unknown) {
    if (!is_typed(each.term) || each.sd > 0) continue;
    const double error = random.uniform(-1, 1);
    system.number(each.term) *=
        system.kind(each.term) == Formula::Kind::exponent ? 1 + error / 2 : std::pow(5, error);
  }
}

}  // namespace hailpinn
