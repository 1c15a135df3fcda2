#include "forward/whole_window.hpp"

#include <limits>

#include "forward/scouting.hpp"
#include "forward/surrogate.hpp"
#include "learn/first_order.hpp"
#include "learn/initial_weights.hpp"
#include "learn/levenberg_marquardt.hpp"

namespace hailpinn {
namespace {

using Eigen::VectorXd;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// In steps of each optimiser. Each of Adam's is a multiple of the shorter ones.
struct Schedule {
  int budget;  // when train.epochs is not given
  int check;
  int balance;
  int resample;
};

Schedule schedule_of(Optimiser optimiser) {
  if (optimiser == Optimiser::adam) return {20'000, 200, 100, 1000};
  if (optimiser == Optimiser::lbfgs) return {5000, 100, 100, 500};
  return {2000, 10, 10, 50};
}

std::vector<WindowSegment> make_segments(const Model& model, const WholeWindowJob& job) {
  const Frame& frame = model.frame;
  // The scales of the largest motion serve all, since a dense network has one read-out.
  const double fastest = std::abs(frame.low) > std::abs(frame.high) ? frame.low : frame.high;
  const MotionScales scales =
      motion_scales(model.system, model.family, VectorXd::Constant(1, fastest))[0];
  const double turns = std::max(1.0, job.end * frame.time_scale(fastest) / scales.time());
  std::vector<WindowSegment> segments;
  for (const double x : job.coordinates) {
    const double v0 = frame.speed(x), time_scale = frame.time_scale(v0);
    segments.push_back(
        {.coordinate = x,
         .start = {model.family.u0, v0, 0},
         .span = job.end * time_scale,
         .gain = scales.length * frame.length_scale(v0) / frame.length_scale(fastest),
         .residual_weight = 1 / turns,
         .data = job.data ? job.data(v0, time_scale) : std::vector<Observation>{},
         .v0 = v0,
         .leaving = model.leaving()});
    if (!model.system.formula) continue;
    const double share = segments.back().gain / scales.length;
    std::vector<double> sizes = scales.states;
    for (double& size : sizes) size *= share;
    FullEquation::Point start{.deepest = model.family.u0, .y = {model.family.u0, v0}};
    FullEquation::Tangent tangent;
    FullEquation(model.system, v0).complete(start, tangent);
    segments.back().start_typed(start, tangent, sizes, share * scales.speed);
  }
  return segments;
}

class WholeWindowFit {
 public:
  WholeWindowFit(Model& model, const Recipe& recipe, const WholeWindowJob& job,
                 const std::vector<WindowSegment>& segments, uint64_t seed, LossHistory& history)
      : model_(model),
        recipe_(recipe),
        job_(job),
        segments_(segments),
        history_(history),
        schedule_(schedule_of(recipe.optimiser)),
        weights_(seed, Purpose::weights),
        points_(seed, Purpose::collocation),
        times_(first_collocation(recipe)),
        problem_(model.system, recipe, segments, times_, job.device) {}

  double run(double data_weight) {
    data_weight_ = data_weight;
    draw();
    best_ = problem_.unknowns;
    const Tie losses = history_.tie(job_.checkpoint);
    const Tie state(job_.checkpoint, "fit", problem_.unknowns, best_, best_cost_, earlier_cost_,
                    data_weight_, weights_, points_, times_.points, times_.shares);
    if (state.restored()) problem_.collocate(times_);
    problem_.set_data_weight(data_weight_);
    budget_ = recipe_.epochs.value_or(schedule_.budget);
    const Monitor monitor = [this](const Progress& progress) { return watch(progress); };
    const Objective objective = [this](const VectorXd& x, VectorXd& gradient) {
      return keep_best(x, problem_.gradient(x, gradient));
    };
    if (recipe_.optimiser == Optimiser::adam) {
      const int period =
          recipe_.weighting == Weighting::balanced ? schedule_.balance : schedule_.check;
      adam(objective, problem_.unknowns, budget_, recipe_.learning_rate, monitor, job_.checkpoint,
           problem_.offload(period, best_, best_cost_));
    } else if (recipe_.optimiser == Optimiser::lbfgs) {
      lbfgs(objective, problem_.unknowns, budget_, monitor, job_.checkpoint);
    } else {
      levenberg_marquardt(problem_,
                          {.max_steps = budget_, .damping = 1, .checkpoint = job_.checkpoint},
                          monitor, problem_.normal_equations().get());
    }
    publish();
    return data_weight_;
  }

 private:
  void draw() {
    VectorXd& x = problem_.unknowns;
    const NetworkShape& shape = model_.shape;
    const bool dense = recipe_.architecture == Architecture::dense;
    x.setZero();
    problem_.set_hidden(dense ? glorot_hidden(shape, weights_) : spread_hidden(shape, weights_),
                        false);
    for (int o = 0; dense && o < model_.outputs(); ++o) {
      x.segment(o * shape.readout_size(), shape.readout_size()) = glorot_readout(shape, weights_);
    }
  }

  // Adam's loss jumps about, so the result is the state of lowest loss, not the last.
  double keep_best(const VectorXd& x, double cost) {
    if (cost < best_cost_) {
      best_cost_ = cost;
      best_ = x;
    }
    return cost;
  }

  void publish() {
    problem_.unknowns.swap(best_);
    model_.windows = {problem_.window(model_.frame, 0, job_.end)};
    problem_.unknowns.swap(best_);
  }

  // Makes the data pull on the weights as hard as the physics does, smoothed over time.
  void balance() {
    VectorXd physics, data;
    problem_.gradient(problem_.unknowns, physics, WindowProblem::Part::physics);
    problem_.gradient(problem_.unknowns, data, WindowProblem::Part::data);
    const double ratio = physics.norm() / data.norm();
    if (!std::isnormal(ratio)) return;
    data_weight_ = std::clamp(data_weight_ * std::pow(ratio, 0.1), 1e-6, 1e6);
    problem_.set_data_weight(data_weight_);
  }

  // Some starts of Levenberg-Marquardt settle far from the solution, and a new one is quicker.
  bool stalled(const Progress& progress) {
    constexpr int kPatience = 100;
    if (recipe_.epochs || !recipe_.tolerance || job_.data || progress.steps % kPatience != 0) {
      return false;
    }
    const bool slow = progress.cost > 0.7 * earlier_cost_;
    earlier_cost_ = slow ? kInfinity : progress.cost;
    return slow;
  }

  Verdict watch(const Progress& progress) {
    const bool second_order = recipe_.optimiser == Optimiser::levenberg_marquardt;
    history_.add(progress.cost);
    if (second_order) keep_best(problem_.unknowns, progress.cost);
    if (progress.steps == budget_) return Verdict::stop;
    if (job_.check && progress.steps % schedule_.check == 0) {
      publish();
      if (job_.check(model_)) return Verdict::stop;
    }
    if (second_order && stalled(progress)) {
      draw();
      return Verdict::restarted;
    }
    const bool balancing = recipe_.weighting == Weighting::balanced && job_.data &&
                           recipe_.physics && progress.steps % schedule_.balance == 0;
    const bool moving = recipe_.collocation == Collocation::adaptive && recipe_.physics &&
                        progress.steps % schedule_.resample == 0;
    if (balancing) balance();
    if (moving) {
      const int count = collocation_count(recipe_);
      WindowProblem probe(model_.system, recipe_, segments_, uniform_nodes(4 * count));
      times_ = adapt_collocation(problem_, probe, count, points_).value_or(times_);
    }
    if (!balancing && !moving) return Verdict::go_on;
    best_cost_ = kInfinity;  // the losses before and after do not compare
    return Verdict::changed;
  }

  Model& model_;
  const Recipe& recipe_;
  const WholeWindowJob& job_;
  const std::vector<WindowSegment>& segments_;
  LossHistory& history_;
  Schedule schedule_;
  Random weights_, points_;
  Nodes times_;
  WindowProblem problem_;
  VectorXd best_;
  int budget_ = 0;
  double data_weight_ = 1, best_cost_ = kInfinity, earlier_cost_ = kInfinity;
};

// The weight, within two decades of the recipe's, that best predicts samples left out.
// `misfits` holds those of the trials that are done.
double cross_validate(Model model, const Recipe& recipe, WholeWindowJob job,
                      const std::vector<WindowSegment>& segments, uint64_t seed,
                      std::vector<double>& misfits) {
  constexpr size_t kFolds = 3;
  job.check = nullptr;
  const auto misfit = [&](double weight, size_t fold) {
    std::vector<WindowSegment> kept = segments;
    for (auto& segment : kept) {
      std::vector<Observation> data;
      for (size_t i = 0; i < segment.data.size(); ++i) {
        if (i % kFolds != fold) data.push_back(segment.data[i]);
      }
      segment.data = std::move(data);
    }
    LossHistory unused;
    WholeWindowFit(model, recipe, job, kept, seed, unused).run(weight);
    Surrogate surrogate(model);
    double sum = 0;
    for (const WindowSegment& segment : segments) {
      const auto curve = surrogate.curve(model.frame.speed(segment.coordinate));
      for (size_t i = fold; i < segment.data.size(); i += kFolds) {
        sum += std::pow(
            (surrogate.state(curve, segment.data[i].t).u - segment.data[i].u) / segment.gain, 2);
      }
    }
    return sum;
  };
  double best = recipe.data_weight, least = kInfinity;
  size_t trial = 0;
  for (const double factor : {0.01, 0.1, 1.0, 10.0, 100.0}) {
    double sum = 0;
    for (size_t fold = 0; fold < kFolds; ++fold, ++trial) {
      if (trial == misfits.size()) misfits.push_back(misfit(factor * recipe.data_weight, fold));
      sum += misfits[trial];
    }
    if (sum < least) std::tie(least, best) = std::pair{sum, factor * recipe.data_weight};
  }
  return best;
}

}  // namespace

double fit_whole_window(Model& model, const Recipe& recipe, const WholeWindowJob& job,
                        uint64_t seed, LossHistory& history) {
  const std::vector<WindowSegment> segments = make_segments(model, job);
  // Enough pieces for both the network's detail and the fastest oscillation of the law.
  const int cycles = static_cast<int>(std::min(1e4, 0.1 / segments[0].residual_weight));
  model.pieces = std::max({2, collocation_count(recipe) / 50, cycles});
  const bool validate =
      job.data && recipe.physics && recipe.weighting == Weighting::cross_validated;
  std::vector<double> misfits;
  const Tie tie(job.checkpoint, "cross-validation", misfits);
  const double weight =
      validate ? cross_validate(model, recipe, job, segments, seed, misfits) : recipe.data_weight;
  return WholeWindowFit(model, recipe, job, segments, seed, history).run(weight);
}

}  // namespace hailpinn
