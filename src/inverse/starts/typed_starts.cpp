#include "inverse/starts/typed_starts.hpp"

#include <map>
#include <ranges>

#include "base/interrupt.hpp"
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
    targets_ =
        Eigen::VectorXd::Map(measured_.data(), std::ssize(measured_)).unaryExpr([](double x) {
          return std::asinh(x / kLarge);
        });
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
    // The point of a step that was taken is asked for again, with its slopes.
    if (last_.size() == 0 || last_ != x) sum_forces(last_forces_);
    last_ = x;
    rows = last_forces_.binaryExpr(
        targets_, [](double force, double target) { return std::asinh(force / kLarge) - target; });
    if (jacobians.empty()) return;
    const Eigen::ArrayXd squeeze = (last_forces_.array().square() + kLarge * kLarge).rsqrt();
    Eigen::VectorXd other(rows.size());
    for (int j = 0; j < x.size(); ++j) {
      const double step = 1e-7 * (std::abs(x[j]) + units_[j]);
      double& number = system_.number(setup_.unknown[j].term);
      number += step;
      sum_forces(other);
      number = x[j];
      jacobians[0].col(j) =
          ((other - last_forces_).array() * squeeze / step).unaryExpr([](double each) {
            return std::isfinite(each) ? each : 0;
          });
    }
  }

  [[nodiscard]] double duration() const { return points_[0].back().t - points_[0][0].t; }
  void hold(size_t j, double value) {
    unknowns[Eigen::Index(j)] = lower_[Eigen::Index(j)] = upper_[Eigen::Index(j)] = value;
  }

 private:
  void add(const Track& track, int intervals) {
    const int first = static_cast<int>(measured_.size());
    measured_.resize(first + intervals + 1);
    std::vector<Point>& points = points_.emplace_back();
    const double epoch = track.impact ? -track.start.t : track.record->origin;
    double deepest = track.start.u;
    along_hats(track, intervals, 2, [&](int k, double x, double t, double weight) {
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

  void sum_forces(Eigen::VectorXd& rows) {
    rows.setZero(targets_.size());
    const Formula* formula = system_.formula.get();
    const bool has_terms = system_.law.coefficients != Law().coefficients;
    if (formula)
      std::ranges::copy(system_.parameters, &inputs_[Formula::first_state + formula->states()]);
    for (size_t r = 0; const std::vector<Point>& points : points_) {
      const Track& track = setup_.tracks[r++];
      Series states(formula ? formula->states() : 0);
      for (const Point& point : points) {
        if (system_.unilateral() && point.u <= 0) continue;
        double force =
            has_terms ? setup_.mass() * system_.law.at({point.u, point.v}, point.load).value : 0;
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
  }

  static constexpr double kLarge = 3;  // a row is about 1

  const Setup& setup_;
  System system_;
  std::vector<std::vector<Point>> points_;  // by track
  Series measured_, units_;
  Eigen::VectorXd targets_, last_, last_forces_;
  std::array<double, Formula::kMostInputs> inputs_{};
  std::array<double, 2 + Formula::kMostStates> outputs_{};
};

// Of the deepest shot.
ImpactSize impact_size(const Setup& setup) {
  const Track& track = *std::ranges::max_element(setup.tracks, {}, &Track::length);
  ImpactSize size{0, track.length, track.speed};
  along_hats(track, hat_intervals(track), 2, [&](int, double, double t, double) {
    size.force = std::max(size.force, track.mass * std::abs(track.gravity - track.sketch.at(t).a));
  });
  return size;
}

bool is_new(Values values, const std::vector<Series>& others) {
  const auto near = [](double x, double y) { return std::abs(x - y) <= 0.05 * std::abs(x); };
  return std::ranges::none_of(others,
                              [&](Values each) { return std::ranges::equal(each, values, near); });
}

Series within_bounds(const Setup& setup, const System& system) {
  Series values = values_in(system, setup.unknown);
  for (size_t j = 0; const Unknown& each : setup.unknown) {
    values[j] = std::clamp(each.sd > 0 ? each.mean : values[j], each.lower, each.upper);
    ++j;
  }
  return values;
}

bool is_stray(const Unknown& fence, double value, double start) {
  return is_typed(fence.term) && (value < fence.lower || value > fence.upper ||
                                  std::abs(value - start) < 1e-9 * std::abs(start));
}

// With its cost.
std::pair<double, Series> descend(WeakForm& problem, int steps) {
  const double cost = levenberg_marquardt(problem, {.max_steps = steps,
                                                    .damping = 1e-3,
                                                    .damping_decrease = 10,
                                                    .geodesic = false,
                                                    .absolute_function_tolerance = 1e-4,
                                                    .function_tolerance = 1e-2})
                          .cost;
  return {std::isfinite(cost) ? cost : kInfinity,
          {problem.unknowns.begin(), problem.unknowns.end()}};
}

std::pair<double, Series> regressed(const Setup& setup, Values start) {
  if (start.empty()) return {};
  WeakForm problem(setup, start);
  return descend(problem, 40);
}

// The best few values of a frequency within 5 times of its start, tried a third of a cycle over the
// rows apart. The rows are too sparse to tell it from its aliases, so shooting has to.
std::vector<Series> tuned(const Setup& setup, const Series& start, size_t j) {
  constexpr int kMostTried = 600, kKept = 3;
  WeakForm problem(setup, start);
  const int count =
      std::min<double>(kMostTried, 2 + 4.8 * std::abs(start[j]) * problem.duration() / 2);
  std::vector<std::pair<double, Series>> tried{{kInfinity, {}}};
  for (int i = 0; i < count; ++i) {
    check_interrupt();
    problem.unknowns = Eigen::VectorXd::Map(start.data(), std::ssize(start));
    problem.hold(j, start[j] * std::lerp(0.2, 5.0, i / (count - 1.0)));
    tried.push_back(descend(problem, 5));
  }
  tried.push_back(tried[0]);
  std::multimap<double, Series> hollows;
  for (const auto& [before, here, after] : tried | std::views::adjacent<3>) {
    if (here.first < before.first && here.first <= after.first) hollows.insert(here);
  }
  std::vector<Series> best;
  std::ranges::copy(hollows | std::views::values | std::views::take(kKept),
                    std::back_inserter(best));
  return best;
}

}  // namespace

TypedStarts::TypedStarts(const Setup& setup, uint64_t seed) : setup_(setup), seed_(seed) {
  const System& stated = setup.system;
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
    rough_.push_back(within_bounds(setup, system));
  }
}

bool TypedStarts::flipped(Values fitted) const {
  return std::ranges::any_of(std::views::iota(0, setup_.terms()), [&](int j) {
    return is_typed(setup_.unknown[j].term) && fitted[j] * rough_[0][j] < 0;
  });
}

bool TypedStarts::strayed(Values fitted) const {
  for (size_t j = 0; const Unknown& each : fenced()) {
    if (is_stray(each, fitted[j], rough_[0][j])) return true;
    ++j;
  }
  return false;
}

std::vector<Unknown> TypedStarts::fenced() const {
  std::vector<Unknown> unknown = setup_.unknown;
  for (size_t j = 0; Unknown& each : unknown) {
    const double start = rough_[0][j++];
    if (!is_typed(each.term) || start == 0 || setup_.system.kind(each.term) == Formula::Kind::scale)
      continue;
    constexpr double kFar = 12;
    const auto [low, high] = std::minmax({start / kFar, start * kFar});
    each.lower = std::max(each.lower, low);
    each.upper = std::min(each.upper, high);
  }
  return unknown;
}

std::vector<Series> TypedStarts::around(Values fitted) {
  vary();
  const std::vector<Unknown> fence = fenced();
  std::vector<Series> starts;
  for (const bool keeps : {true, false}) {
    for (Series start : std::span(rough_).first(varied_)) {
      for (size_t j = 0; keeps && j < start.size(); ++j) {
        if (!is_stray(fence[j], fitted[j], rough_[0][j])) start[j] = fitted[j];
      }
      if (is_new(start, starts)) starts.push_back(start);
    }
  }
  return starts;
}

void TypedStarts::vary() {
  if (varied_ > 0) return;
  const System first = setup_.at(rough_[0]);
  for (size_t j = 0; j < setup_.unknown.size(); ++j) {
    const Term term = setup_.unknown[j].term;
    if (!is_typed(term) || first.kind(term) == Formula::Kind::scale) continue;
    const bool exponent = first.kind(term) == Formula::Kind::exponent;
    for (const double factor : exponent ? std::array{0.65, 2.0} : std::array{0.2, 5.0}) {
      System system = first;
      system.number(term) *= factor;
      rough_.push_back(within_bounds(setup_, system));
    }
  }
  varied_ = rough_.size();
}

void TypedStarts::search() {
  constexpr size_t kRandomStarts = 8, kMostKept = 5;
  vary();
  const System first = setup_.at(rough_[0]);
  for (size_t j = 0; j < setup_.unknown.size(); ++j) {
    const Term term = setup_.unknown[j].term;
    if (is_typed(term) && first.kind(term) == Formula::Kind::frequency)
      std::ranges::move(tuned(setup_, rough_[0], j), std::back_inserter(rough_));
  }
  for (size_t i = 1; first.formula && i <= kRandomStarts; ++i) {
    System system = first;
    misjudge(system, setup_.unknown, seed_, i);
    rough_.push_back(within_bounds(setup_, system));
  }
  std::multimap<double, Series> found;
  for (const Series& start : std::span(rough_).subspan(1)) {
    if (start != rough_[0]) found.insert(regressed(setup_, start));
  }
  for (const auto& [cost, values] : found) {
    if (waiting_.size() < kMostKept && is_new(values, given_) && is_new(values, waiting_))
      waiting_.push_back(values);
  }
  // The sketches may be too distorted for the regression, so a start is tried as it is too.
  if (is_new(rough_[0], given_)) waiting_.insert(waiting_.begin() + !waiting_.empty(), rough_[0]);
  std::ranges::reverse(waiting_);
}

std::optional<Series> TypedStarts::next() {
  if (given_.empty()) return given_.emplace_back(regressed(setup_, rough_[0]).second);
  if (!std::exchange(searched_, true)) search();
  if (waiting_.empty()) return std::nullopt;
  given_.push_back(std::move(waiting_.back()));
  waiting_.pop_back();
  return given_.back();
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
