#include "forward/train.hpp"

#include <limits>

#include "base/error.hpp"
#include "base/format.hpp"
#include "forward/bands.hpp"
#include "forward/scouting.hpp"

namespace hailpinn {
namespace {

using Eigen::VectorXd;

// Training stops this far inside the tolerance, since its error is an estimate.
constexpr double kMargin = 0.5;
// Scaled by a rough contact time, every speed has separated by about here.
constexpr double kPastSeparation = 1.02;
constexpr int kMostSpeeds = 256;
// Past so many speeds, or windows times speeds, a typed law is trained in bands.
constexpr int kMostTypedSpeeds = 64;
constexpr size_t kMostTypedHeads = 4000;
constexpr std::string_view kTooSharp =
    "the response changes too sharply with speed; narrow conditions.v0";

VectorXd spread(const Frame& frame, int count) {
  return frame.single() ? VectorXd::Constant(1, 0.5) : chebyshev_nodes(count).points;
}

// The contact time at one speed, from a rough network.
double rough_contact_time(const TrainingJob& job, double v0, Random& random, LossHistory& history) {
  if (job.system.formula) return fading_time(job.system, job.family.u0, v0);
  const Family alone{job.family.u0, v0, v0};
  const Scales scales = natural_scales(job.system, alone.shot(v0));
  const Recipe recipe;
  Model model{job.system, alone, Frame::of(job.system, alone, scales.time()), recipe.shape()};
  model.speed_nodes = Lagrange(spread(model.frame, 1));
  const double limit = horizon(alone.shot(v0), scales) / scales.time();
  march(model, recipe, {1e-4, 0, true, limit}, random, history);
  return Surrogate(model).respond(v0, std::nullopt).end();
}

// With the coordinates at which it needs the contact time in place of their logarithms.
Frame untimed_frame(const TrainingJob& job) {
  Frame frame = Frame::of(job.system, job.family, 1);
  const double width = frame.logarithmic ? std::log(frame.high / frame.low) : 3;
  frame.time_nodes = Lagrange(spread(frame, std::min(12, 4 + static_cast<int>(width))));
  frame.log_times = frame.time_nodes.points();
  return frame;
}

bool hit_again(const TrainingJob& job) {
  if (!job.system.formula || !job.system.unilateral() || !job.family.duration) return false;
  const Frame frame = Frame::of(job.system, job.family, 1);
  return std::ranges::any_of(
      chebyshev_extrema(9).points.head(frame.single() ? 1 : 9),
      [&](double x) { return meets_again(job.system, job.family.shot(frame.speed(x))); });
}

// Time scaled by the contact time, or nothing if it is better scaled by the duration.
std::optional<Frame> contact_frame(const TrainingJob& job, Random& random, LossHistory& history) {
  if (!job.system.unilateral()) return std::nullopt;
  Frame frame = untimed_frame(job);
  try {
    for (double& x : frame.log_times)
      x = std::log(rough_contact_time(job, frame.speed(x), random, history));
  } catch (const Failure&) {
    if (!job.family.duration) throw;
    return std::nullopt;
  }
  return frame;
}

VectorXd training_speeds(const TrainingJob& job, const Frame& frame) {
  const Recipe& recipe = job.recipe;
  if (!recipe.discrete_speeds || frame.single()) {
    const double width = frame.logarithmic ? std::log(frame.high / frame.low) : 1.5;
    const int count = 2 * static_cast<int>(std::ceil(3 + 1.7 * width));
    return spread(frame,
                  recipe.speeds.value_or(recipe.architecture == Architecture::dense ? 10 : count));
  }
  std::vector<double> speeds = job.family.listed;
  for (int i = 0, count = job.family.listed.empty() ? recipe.speeds.value_or(4) : 0; i < count;
       ++i) {
    const double speed = std::lerp(frame.low, frame.high, grid_time(1, i, count));
    if (speed != 0 || !frame.proportional) speeds.push_back(speed);
  }
  for (double& speed : speeds) speed = frame.coordinate(frame.learned(speed));
  std::ranges::sort(speeds);
  speeds.erase(std::ranges::unique(speeds).begin(), speeds.end());
  return Eigen::Map<VectorXd>(speeds.data(), std::ssize(speeds));
}

int speed_count(const TrainingJob& job) {
  return static_cast<int>(training_speeds(job, Frame::of(job.system, job.family, 1)).size());
}

class Trainer {
 public:
  explicit Trainer(const TrainingJob& job) : job_(job), random_(job.seed, Purpose::weights) {}

  Trained run() && {
    const Recipe& recipe = job_.recipe;
    auto by_contact = warm_frame();
    const bool flies = hit_again(job_);
    if (!by_contact && !flies) by_contact = contact_frame(job_, random_, best_.history);
    Model model{job_.system, job_.family,
                by_contact ? *by_contact
                           : Frame::of(job_.system, job_.family, job_.family.duration.value()),
                recipe.shape(), recipe.built_in_start};
    model.flies = flies;
    VectorXd speeds = training_speeds(job_, model.frame);
    if (enough_speeds_ < speeds.size()) speeds = spread(model.frame, enough_speeds_);
    const bool separable = recipe.architecture == Architecture::separable;
    model.speed_nodes = Lagrange(separable ? speeds : VectorXd::Zero(1));
    const double end = by_contact ? kPastSeparation : 1;
    if (marches(job_)) {
      refine(model, {0, end, by_contact.has_value(), 10 * end});
    } else {
      whole(model, {speeds, end, job_.data});
    }
    return std::move(best_);
  }

 private:
  // The warm start's curves at these coordinates, or none from the first time that it has none.
  std::vector<Path> initial_guesses(const Frame& frame, const VectorXd& coordinates) {
    if (!job_.warm_start || !best_.cold_start_reason.empty()) return {};
    try {
      if (job_.system.unilateral() && job_.family.u0 == 0)
        return job_.warm_start(coordinates.unaryExpr([&](double x) { return frame.speed(x); }));
      best_.cold_start_reason = "the motion is not an impact with unilateral contact from u0 = 0";
    } catch (const Failure& failure) {
      best_.cold_start_reason = failure.what();
    }
    return {};
  }

  std::optional<Frame> warm_frame() {
    if (!job_.warm_start) return std::nullopt;
    Frame frame = untimed_frame(job_);
    guesses_ = initial_guesses(frame, frame.log_times);
    if (guesses_.empty()) return std::nullopt;
    for (int i = 0; const Path& path : guesses_) {
      const double reach = path.knots.back();
      frame.log_times[i++] =
          std::log(Response(job_.system, path, reach).contact_time().value_or(reach));
    }
    const Recipe& recipe = job_.recipe;
    if (!frame.single() && !recipe.speeds && !recipe.discrete_speeds)
      enough_speeds_ = speeds_to_join(frame, guesses_, kMargin * recipe.tolerance.value_or(0));
    return frame;
  }

  ErrorEstimate assess(const Model& model) {
    const ErrorEstimate estimate = estimate_error(model);
    if (job_.observer) job_.observer(model, best_.history.steps(), estimate.displacement);
    return estimate;
  }

  void fall_short(std::string_view reason) {
    const auto tolerance = job_.recipe.tolerance;
    if (best_.error_estimate <= tolerance.value_or(kUsableError)) return;
    best_.shortfall = formatted("the estimated error is {:.2g}, over the {} of {:g}: {}",
                                best_.error_estimate, tolerance ? "tolerance" : "usable limit",
                                tolerance.value_or(kUsableError), reason);
  }

  void whole(Model& model, WholeWindowJob window) {
    const double wanted = kMargin * job_.recipe.tolerance.value_or(-1);
    window.check = [&](const Model& now) { return assess(now).displacement <= wanted; };
    window.checkpoint = job_.checkpoint;
    window.device = job_.device;
    best_.data_weight = fit_whole_window(model, job_.recipe, window, job_.seed, best_.history);
    best_.error_estimate = assess(model).displacement;
    best_.model = std::move(model);
    fall_short("the optimiser ran out of steps or could go no lower");
  }

  // Marches, then again with more speeds or a smaller residual, whichever the error calls for.
  void refine(Model& model, MarchGoal goal) {
    const Recipe& recipe = job_.recipe;
    const double wanted = kMargin * *recipe.tolerance;
    const double floor = recipe.precision == Precision::float32 ? 1e-5 : 1e-11;
    // A residual oscillates, so the error that it causes is many times smaller. Over many cycles
    // it adds up, and aiming lower at once costs a few per cent where a second march costs double.
    const double fastest = model.frame.high;
    const double turns = goal.end * model.frame.time_scale(fastest) /
                         motion_scales(job_.system, job_.family.shot(fastest)).time();
    const double share = std::clamp(30 / turns, 0.02, 1.0);
    goal.residual = std::clamp(5 * share * *recipe.tolerance, floor, 1e-3);
    best_.error_estimate = std::numeric_limits<double>::infinity();
    while (true) {
      if (!model.frame.single())
        guesses_ = initial_guesses(model.frame, model.speed_nodes.points());
      goal.guesses = guesses_;
      march(model, recipe, goal, random_, best_.history);
      const ErrorEstimate overall = assess(model);
      if (!(overall.displacement > best_.error_estimate) || overall.worst() <= wanted) {
        best_.model = model;
        best_.error_estimate = overall.displacement;
      }
      if (overall.worst() <= wanted) return;

      const int count = static_cast<int>(model.speed_nodes.points().size());
      const double on_nodes = estimate_error(model, model.speed_nodes.points()).worst();
      const bool between = overall.worst() > 4 * on_nodes;
      if (between) {
        if (recipe.discrete_speeds || recipe.speeds) {
          return fall_short("the training speeds are too few for the range");
        }
        if (count >= kMostSpeeds) {
          return fall_short(kTooSharp);
        }
        // The error falls about geometrically with the number of speeds.
        const double growth = std::log(0.3 * wanted) / std::log(std::min(overall.worst(), 0.5));
        const int more = 2 * static_cast<int>(std::ceil(count * std::clamp(growth, 1.4, 3.0) / 2));
        if (job_.system.formula &&
            (more > kMostTypedSpeeds || more * model.windows.size() > kMostTypedHeads))
          return in_bands(model, goal, overall, floor);
        model.speed_nodes = Lagrange(spread(model.frame, std::min(more, kMostSpeeds)));
      }
      if (between && on_nodes <= wanted / 3) continue;
      if (goal.residual <= floor) {
        if (between && overall.worst() > 100 * on_nodes) continue;
        return fall_short("rounding error, as the motion amplifies it, allows no better");
      }
      goal.residual =
          std::max(floor, goal.residual * std::clamp(wanted / (6 * on_nodes), 1e-3, 0.3));
    }
  }

  // `unbanded` is the estimate for the model as it comes.
  void in_bands(Model& model, const MarchGoal& goal, const ErrorEstimate& unbanded, double floor) {
    const double wanted = kMargin * *job_.recipe.tolerance;
    if (banded_error(unbanded) <= wanted) return;
    const auto estimate =
        march_in_bands(model, job_.recipe, goal, wanted, floor, random_, best_.history);
    if (estimate && job_.observer) job_.observer(model, best_.history.steps(), *estimate);
    if (estimate && *estimate <= std::max(best_.error_estimate, wanted)) {
      best_.model = std::move(model);
      best_.error_estimate = *estimate;
    }
    fall_short(kTooSharp);
  }

  const TrainingJob& job_;
  Random random_;
  Trained best_;
  std::vector<Path> guesses_;
  int enough_speeds_ = kMostSpeeds;  // by the warm start
};

double memory_needed(const TrainingJob& job, double speeds, int samples) {
  const Recipe& recipe = job.recipe;
  const NetworkShape shape = recipe.shape();
  const double rows = collocation_count(recipe) + samples;
  if (recipe.optimiser != Optimiser::levenberg_marquardt)
    return 200 * speeds * rows +
           (recipe.optimiser == Optimiser::lbfgs ? 1e3 : 200) * shape.hidden_size();
  // Jacobians, and two matrices of normal equations for each.
  const double columns = shape.readout_size() + (marches(job) ? 0 : shape.hidden_size());
  if (recipe.architecture == Architecture::separable)
    return 8 * speeds * columns * (rows + 3 * columns);
  return 16 * (speeds * rows * columns +
               1.5 * std::pow(columns > 2 * speeds * rows ? speeds * rows : columns, 2));
}

}  // namespace

bool marches(const TrainingJob& job) {
  const Recipe& recipe = job.recipe;
  return recipe.architecture == Architecture::separable &&
         recipe.optimiser == Optimiser::levenberg_marquardt && recipe.tolerance && !recipe.epochs &&
         !job.data;
}

Trained train(const TrainingJob& job) { return Trainer(job).run(); }

TrainingCost training_cost(const TrainingJob& job, int samples) {
  const Recipe& recipe = job.recipe;
  const bool dense = recipe.architecture == Architecture::dense;
  const int speeds = speed_count(job),
            rows = (recipe.physics ? collocation_count(recipe) : 0) + samples;
  const double bytes = memory_needed(job, speeds, samples);
  if (marches(job)) return {bytes};
  return {bytes, Workload{recipe.shape(), recipe.precision, dense ? 1 : speeds,
                          dense ? speeds * rows : rows,
                          recipe.optimiser == Optimiser::levenberg_marquardt}};
}

}  // namespace hailpinn
