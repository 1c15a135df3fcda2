#include "forward/marching.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "forward/scouting.hpp"
#include "forward/surrogate.hpp"
#include "learn/initial_weights.hpp"
#include "learn/levenberg_marquardt.hpp"

namespace hailpinn {
namespace {

// Windows times speeds, which bounds a model's size at about 200 MB.
constexpr size_t kMostHeads = 1'000'000;
// Beyond this, a shorter window is cheaper than training the hidden layers.
constexpr int kMostSharedWeights = 400;

// One speed on its way through the windows.
struct SpeedState {
  double coordinate, v0, time_scale;
  Scales natural;
  MotionScales reached;  // the natural scales, or the largest state so far
  FullEquation::Point point;
  bool separated = false;
};

struct Attempt {
  bool good = false;
  double shortfall = 0;  // the residual left over the one wanted
};

// A window at times that are not trained on. It is set up only if a fit gets that far.
struct Validation {
  const std::vector<WindowSegment>& segments;
  std::optional<WindowProblem> problem;
};

class March {
 public:
  March(Model& model, const Recipe& recipe, const MarchGoal& goal, Random& random,
        LossHistory& history)
      : model_(model),
        recipe_(recipe),
        goal_(goal),
        random_(random),
        history_(history),
        times_(first_collocation(recipe)),
        unseen_(chebyshev_extrema(collocation_count(recipe))) {
    model.windows.clear();
    model.pieces = (recipe.width + 31) / 32;
    const Eigen::VectorXd& coordinates = model.speed_nodes.points();
    const Eigen::VectorXd speeds =
        coordinates.unaryExpr([&](double x) { return model.frame.speed(x); });
    const double u0 = model.family.u0;
    for (int i = 0;
         const MotionScales& scales : motion_scales(model.system, model.family, speeds)) {
      const double x = coordinates[i], v0 = speeds[i++];
      speeds_.push_back(
          {x, v0, model.frame.time_scale(v0), scales, scales, {.deepest = u0, .y = {u0, v0}}});
    }
    if (model.system.formula) typed_.emplace(model.system, 0, model.leaving());
  }

  void run() {
    Surrogate surrogate(model_);
    const SpeedState& last = speeds_.back();
    double begin = 0, length = 2 * last.natural.time() / last.time_scale,
           target = goal_.end > 0 ? goal_.end : length;
    while (true) {
      const double room = std::min(target, next_stop(begin)) - begin;
      // Equal windows up to the next stop, so that no sliver is left.
      const double end = begin + room / std::ceil(room / (1.15 * length));
      const Attempt attempt = fit(begin, end);
      if (!attempt.good) {
        length = (end - begin) * (attempt.shortfall < 1e3 ? 0.5 : 0.3);
        if (length < 1e-11 * std::max(begin, 1e-6 * last.natural.time() / last.time_scale)) {
          throw_runaway(begin * last.time_scale);
        }
        continue;
      }
      advance(surrogate);
      length = std::max(length, end - begin) *
               std::clamp(std::pow(0.3 / attempt.shortfall, 0.1), 1.02, 2.0);
      length = std::min(length, goal_.end + goal_.limit);
      begin = end;
      const bool parted = std::ranges::all_of(speeds_, &SpeedState::separated);
      if (begin < target * (1 - 1e-13)) continue;
      if (!goal_.until_separation || parted || target >= goal_.limit) return;
      target =
          std::min(goal_.limit, target + std::min(length, (goal_.end > 0 ? 0.05 : 0.5) * target));
    }
  }

 private:
  // A load is the same at every speed, and so is the time scale when there is one.
  [[nodiscard]] double next_stop(double begin) const {
    constexpr int kTableSamples = 8;
    const double scale = speeds_[0].time_scale;
    return model_.system.load.next_stop(begin * scale * (1 + 1e-12), kTableSamples) / scale;
  }

  [[nodiscard]] std::vector<WindowSegment> segments(double begin, double end) {
    std::vector<WindowSegment> result;
    result.reserve(speeds_.size());
    FullEquation::Tangent tangent;
    for (SpeedState& speed : speeds_) {
      const double span = speed.time_scale * (end - begin);
      // A residual of 1 then spoils either u or v by about its own size.
      const double gain = std::min(speed.reached.length, speed.reached.speed * span);
      const State state = speed.point.state();
      if (typed_) {
        typed_->set_start_speed(speed.v0);
        typed_->complete(speed.point, tangent);
      }
      // Heavy damping swallows a residual, and would otherwise call for tiny windows.
      const double damping = typed_ ? -tangent.by_y[1][1] : model_.system.law.at(state).by_v;
      result.push_back({.coordinate = speed.coordinate,
                        .start = state,
                        .begin = speed.time_scale * begin,
                        .span = span,
                        .gain = gain,
                        .residual_weight = 1 / std::max(1.0, span * damping / 10),
                        .v0 = speed.v0,
                        .leaving = model_.leaving()});
      if (typed_)
        result.back().start_typed(speed.point, tangent, speed.reached.states, speed.reached.speed);
    }
    return result;
  }

  // The read-outs go first: alone they are a nearly linear problem that takes a few cheap steps.
  // If they fall a little short, the hidden layers join in.
  Attempt fit(double begin, double end) {
    const std::vector<WindowSegment> all = segments(begin, end);
    WindowProblem problem(model_.system, recipe_, all, times_);
    Validation check{all};
    const Eigen::VectorXd hidden = spread_hidden(model_.shape, random_);
    // Just above the rounding error of the Gram matrix.
    const double damping =
        (recipe_.precision == Precision::float32 ? 1e-9 : 1e-12) / static_cast<double>(all.size());
    Attempt attempt;
    problem.set_hidden(hidden, true);
    const MarquardtOptions heads{
        .max_steps = 10, .damping = damping, .damping_decrease = 2, .geodesic = false};
    const bool warm = !goal_.guesses.empty();
    if (!warm || !fit_from_guesses(problem, check, heads, attempt))
      descend(problem, check, heads, 2, attempt);
    // With guesses, a shorter window is always the cheaper.
    const bool near = !warm && attempt.shortfall < (recipe_.width < 16 ? 100 : 3);
    if (!attempt.good && near && hidden.size() <= kMostSharedWeights) {
      if (recipe_.collocation == Collocation::adaptive) {
        const int count = static_cast<int>(times_.points.size());
        WindowProblem probe(model_.system, recipe_, all, uniform_nodes(4 * count));
        adapt_collocation(problem, probe, count, random_);
      }
      problem.set_hidden(hidden, false);
      problem.damp_hidden(1e8);  // the read-outs magnify their every move
      descend(problem, check, {.max_steps = 20, .damping = damping / 10}, 3, attempt);
    }
    if (attempt.good) model_.windows.push_back(problem.window(model_.frame, begin, end));
    return attempt;
  }

  // Linearised about curves that are nearly right, the read-outs take one step. False if further
  // steps would help, as when it is the guesses that fall short and not the network.
  bool fit_from_guesses(WindowProblem& problem, Validation& check, MarquardtOptions options,
                        Attempt& attempt) {
    options.max_steps = 1;
    problem.linearise_about(goal_.guesses);
    const double cost = levenberg_marquardt(problem, options, {}).cost;
    problem.linearise_about({});
    history_.add(cost);
    attempt.shortfall = std::sqrt(cost) / goal_.residual;
    // The damping of one step leaves up to about 1e-6, which more would remove.
    if (attempt.shortfall > 1) return attempt.shortfall > 2.5 && cost > 1e-12;
    accept(problem, check, attempt);
    return attempt.good;
  }

  void accept(const WindowProblem& problem, Validation& check, Attempt& attempt) const {
    if (!check.problem) check.problem.emplace(model_.system, recipe_, check.segments, unseen_);
    check.problem->copy_weights(problem);
    attempt.shortfall = check.problem->worst_segment() / (2 * goal_.residual);
    attempt.good = attempt.shortfall <= 1;
  }

  // Steps until the residual is small at points not trained on, or until the rate over the last
  // `patience` steps shows that it will not be in time.
  void descend(WindowProblem& problem, Validation& check, const MarquardtOptions& options,
               int patience, Attempt& attempt) {
    std::vector<double> residuals;
    const auto monitor = [&](const Progress& progress) {
      history_.add(progress.cost);
      const double residual = residuals.emplace_back(std::sqrt(progress.cost));
      attempt.shortfall = residual / goal_.residual;
      // While each step still gains much, what is left is smooth and would add up over the windows.
      const bool settled =
          attempt.shortfall < 1e-3 || (progress.steps > 1 && residuals.end()[-2] < 300 * residual);
      if (attempt.shortfall <= 1 && !settled && progress.steps < options.max_steps)
        return Verdict::go_on;
      if (attempt.shortfall <= 1) accept(problem, check, attempt);
      if (attempt.good) return Verdict::stop;
      if (progress.steps <= patience) return Verdict::go_on;
      const double rate = std::log(residuals.end()[-1 - patience] / residual) / patience;
      const bool in_time =
          rate * (options.max_steps - progress.steps) > std::log(attempt.shortfall);
      return in_time ? Verdict::go_on : Verdict::stop;
    };
    levenberg_marquardt(problem, options, monitor);
  }

  void advance(Surrogate& surrogate) {
    const Window& window = model_.windows.back();
    for (SpeedState& speed : speeds_) {
      const Surrogate::Curve curve = surrogate.curve(speed.v0);
      FullEquation::Point& point = speed.point;
      point.t = speed.time_scale * window.end;
      surrogate.motion(curve, point.t).read(0, point.y);
      const State state = point.state();
      speed.natural.check_bounded(point.t, state);
      auto& [length, fastest] = static_cast<Scales&>(speed.reached);
      length = std::max(length, std::abs(state.u));
      fastest = std::max(fastest, std::abs(state.v));
      if (!typed_) {
        speed.separated |= model_.system.contact_margin(state) <= 0;
        continue;
      }
      for (int k = 2; double& size : speed.reached.states)
        size = std::max(size, std::abs(point.y[k++]));
      point.deepest = std::max(point.deepest, state.u);
      for (const auto& turn : surrogate.deepest_turns(curve, model_.windows.size() - 1))
        point.deepest = std::max(point.deepest, turn.u);
      typed_->set_start_speed(speed.v0);
      typed_->complete(point);
      speed.separated |= contact_margin(state, point.force) <= 0;
    }
    if (typed_ && model_.system.formula->jumps) check_chatter();
    // At the pace so far, once enough windows have shown it.
    const size_t heads = model_.windows.size() * speeds_.size();
    const bool hopeless = heads > kMostHeads / 50 &&
                          static_cast<double>(heads) * goal_.end > 20.0 * kMostHeads * window.end;
    if (heads > kMostHeads || hopeless) {
      throw Failure(
          formatted("the model needs over {} windows x speeds: shorten "
                    "conditions.duration or narrow conditions.v0",
                    kMostHeads));
    }
  }

  // Where friction sticks, its sign flips at every instant, and only tiny windows pass.
  void check_chatter() const {
    constexpr int kLately = 3000;
    if (std::ssize(model_.windows) < kLately) return;
    const SpeedState& speed = speeds_.back();
    const double lately = model_.windows.back().end - model_.windows.end()[-kLately].begin;
    if (lately * speed.time_scale > 0.1 * speed.natural.time()) return;
    throw Failure(
        formatted("the force jumps to and fro near t = {:.4g} s; for friction that sticks, write "
                  "tanh(v / e) in place of sign(v)",
                  speed.point.t));
  }

  Model& model_;
  const Recipe& recipe_;
  const MarchGoal& goal_;
  Random& random_;
  LossHistory& history_;
  Nodes times_, unseen_;
  std::vector<SpeedState> speeds_;
  std::optional<FullEquation> typed_;
};

}  // namespace

void march(Model& model, const Recipe& recipe, const MarchGoal& goal, Random& random,
           LossHistory& history) {
  March(model, recipe, goal, random, history).run();
}

}  // namespace hailpinn
