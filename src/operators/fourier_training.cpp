#include "operators/fourier_training.hpp"

#include "base/interrupt.hpp"
#include "operators/fourier_start.hpp"
#include "operators/training_loop.hpp"

namespace hailpinn {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXf;

struct Stage {
  int layers;
  long steps;
};
constexpr std::array<Stage, 3> kStages{{{8, 800}, {14, 1500}, {28, 3500}}};
constexpr Stage kOnlyStage{14, 2000};

constexpr Index kBatch = 6;
constexpr uint64_t kValidationLoads = 200;
constexpr int kCheckedLoads = 1000;
constexpr double kAim = 0.7;       // of the tolerance, since other loads may be harder than those
constexpr double kFarthest = 0.2;  // beyond this, a load's gradient grows no more

// One load of a batch: an example, or a load for the residual.
struct BatchItem {
  Excitation excitation;
  std::optional<LoadExample> example;
};

class FourierLoss {
 public:
  explicit FourierLoss(const FourierJob& job) : job_(job), model_(job.frame) {
    for (const LoadExample& example : job.examples)
      ends_.push_back((ends_.empty() ? 0 : ends_.back()) +
                      std::max(example.load.size(), job.window));
    if (model_.measured) recorded_weight_ = job.examples[0].weight.maxCoeff();
  }

  // The loss on a fixed set of loads, which no batch has.
  [[nodiscard]] double validation_loss(const FourierOperator& model) const {
    double loss = 0;
    StateHistory gradient;
    for (uint64_t i = 0; i < kValidationLoads; ++i) {
      const BatchItem each = draw_item(~i);
      loss += item_loss(each, model.respond(each.excitation), gradient);
    }
    return loss;
  }

  // Of the dampings that the filter can start with, the largest that is about as good as any, or
  // amply good enough. The rare loads that are hardest need it.
  [[nodiscard]] FourierOperator best_start(int layers) const {
    const FourierOperator plain = starting_operator(job_, layers);
    FourierOperator best = plain;
    double least = INFINITY;
    const double ample =
        model_.measured ? 0 : kValidationLoads * std::pow(job_.recipe.tolerance / 10, 2);
    for (const double more : {0.0, 0.02, 0.04, 0.07, 0.11, 0.17, 0.25, 0.4}) {
      FourierOperator tried = with_more_damping(plain, more);
      const double loss = validation_loss(tried);
      if (loss > std::max(10 * least, ample)) break;
      if (!(loss < std::max(1.5 * least, ample))) continue;
      least = std::min(least, loss);
      best = std::move(tried);
    }
    return best;
  }

  // The mean squared relative error. The seeds are those of its logarithm, whose gradient keeps its
  // size as the error falls.
  double batch_loss(Learner& learner, long step, MatrixXf& seeds) const {
    std::array<BatchItem, kBatch> batch;
    for (Index i = 0; i < kBatch; ++i) batch[i] = draw_item(kBatch * step + i);
    const Index size = batch[0].excitation.load.size();
    MatrixXf inputs(FourierLayout::kInputs * size, kBatch);
    for (Index i = 0; i < kBatch; ++i)
      inputs.col(i) =
          model_.inputs(batch[i].excitation.linear, batch[i].excitation.load).reshaped();
    const MatrixXf outputs = learner.forward(inputs);
    seeds.setZero(2 * size, kBatch);
    double loss = 1e-30;
    for (Index i = 0; i < kBatch; ++i) {
      const StateHistory motion =
          model_.response(batch[i].excitation, outputs.col(i).reshaped(size, 2));
      StateHistory gradient;
      loss += item_loss(batch[i], motion, gradient);
      seeds.col(i).reshaped(size, 2).topRows(job_.window) = gradient.cast<float>();
    }
    seeds /= static_cast<float>(loss);
    return loss / kBatch;
  }

 private:
  [[nodiscard]] BatchItem draw_item(uint64_t stream) const {
    Random random(job_.recipe.seed, Purpose::collocation, stream);
    const double solved = !job_.recipe.physics ? 1 : model_.measured ? 0.75 : 0.1;
    if (!ends_.empty() && random.uniform() < solved) return cut(random);
    return {model_.excite(job_.fresh_load(random))};
  }

  // A window of an example. The ends of a long one get their share of the windows.
  [[nodiscard]] BatchItem cut(Random& random) const {
    const auto place = static_cast<Index>(random.uniform(0, ends_.back() - 1));
    const LoadExample& whole =
        job_.examples[std::ranges::upper_bound(ends_, place) - ends_.begin()];
    const Index count = std::min(whole.load.size(), job_.window);
    const auto middle = static_cast<Index>(random.uniform(0, whole.load.size()));
    const Index first = std::clamp<Index>(middle - count / 2, 0, whole.load.size() - count);
    LoadExample part{whole.load.segment(first, count), StateHistory::Zero(job_.window, 2),
                     ArrayXd::Zero(job_.window)};
    part.motion.topRows(count) = whole.motion.middleRows(first, count);
    part.weight.head(count) = whole.weight.segment(first, count);
    if (first > 0) {
      // The start is only as good as a few samples, so its error is left to die away.
      const double settling = 4 / (model_.oscillator.damping * model_.step);
      part.weight.head(static_cast<Index>(std::min<double>(settling, count / 3.0))).setZero();
    }
    Excitation excitation =
        model_.excite(part.load, model_.step, job_.window, state_at(part.motion, 0));
    return {std::move(excitation), std::move(part)};
  }

  // Returns the squared relative error, and gives half its derivatives by the network's outputs.
  // Those of the residual's estimate are the estimate itself, as they are for a true error.
  double item_loss(const BatchItem& item, const StateHistory& motion,
                   StateHistory& gradient) const {
    const auto& example = item.example;
    StateHistory error = example ? StateHistory(motion - example->motion)
                                 : residual_error(*job_.law, item.excitation, motion);
    if (!error.allFinite() && motion.allFinite()) error.setZero();
    if (model_.measured) error.col(1).setZero();
    error.col(1) /= model_.oscillator.frequency();
    // A stretch of a record may be quiet, so its error is taken against the size of all.
    const double weight = model_.measured
                              ? recorded_weight_
                              : 1 / item.excitation.linear.col(0).head(job_.window).square().sum();
    gradient =
        error.colwise() * (example ? example->weight : ArrayXd::Constant(job_.window, weight));
    const double size = std::sqrt((gradient * error).sum());
    const double counted = std::clamp(size - (example ? 0 : job_.slack), 0.0,
                                      example && model_.measured ? size : kFarthest);
    gradient *= size > 0 ? model_.reach * counted / size : 0;
    return std::isnan(size) ? size : counted * counted;
  }

  const FourierJob& job_;
  const FourierOperator& model_;
  double recorded_weight_ = 0;
  std::vector<Index> ends_;  // of the examples, laid end to end
};

double worst_estimate(const FourierJob& job, const FourierOperator& model) {
  Random random(job.recipe.seed, Purpose::bootstrap);
  double worst = 0;
  for (int i = 0; i < kCheckedLoads; ++i) {
    const Excitation excitation = model.excite(job.fresh_load(random));
    const StateHistory motion = model.respond(excitation);
    const StateHistory error = residual_error(*job.law, excitation, motion);
    worst = std::max(worst, relative_size(error.col(0), motion.col(0)));
  }
  return worst;
}

}  // namespace

LoadExample solved_example(ArrayXd load, double step, const LoadSolver& solve) {
  check_interrupt();
  StateHistory motion = solve(load, step, {});
  ArrayXd weight = ArrayXd::Constant(load.size(), 1 / motion.col(0).square().sum());
  return {std::move(load), std::move(motion), std::move(weight)};
}

FourierJob job_for_law(const Law& law, const RandomLoads& loads, const FourierRecipe& recipe,
                       int examples, const LoadSolver& solve) {
  FourierJob job{recipe, loads.frame(), loads.count()};
  job.law = law;
  job.fresh_load = [loads](Random& random) { return loads.draw(random); };
  FourierOperator& frame = job.frame;
  double peak = 0;
  for (int i = 0; i < examples; ++i) {
    Random random(recipe.seed, Purpose::data, i);
    job.examples.push_back(solved_example(loads.draw(random), frame.step, solve));
    peak = std::max(peak, job.examples.back().load.abs().maxCoeff());
  }
  if (!recipe.physics) {
    frame.oscillator = fit_oscillator(job.examples, frame.step, frame.oscillator.push);
    frame.load_scale = 1 / peak;
  }
  return job;
}

TrainedFourier train_fourier(const FourierJob& job, Engine& engine) {
  const FourierRecipe& recipe = job.recipe;
  const bool grows = !job.frame.measured && !recipe.layers && !recipe.steps;
  const FourierLoss objective(job);
  TrainedFourier best{job.frame};
  best.model.layout = recipe.layout;
  // The stages that are done leave the best weights so far, and their losses.
  size_t done = 0;
  std::vector<float> kept;
  std::vector<double> losses;
  const Tie tie(job.checkpoint, "stages", done, kept, losses, best.error_estimate);
  for (; done < (grows ? kStages.size() : 1); ++done) {
    if (best.error_estimate <= kAim * recipe.tolerance) break;
    const Stage stage = grows ? kStages[done]
                              : Stage{recipe.layers.value_or(kOnlyStage.layers),
                                      recipe.steps.value_or(kOnlyStage.steps)};
    const FourierOperator start = objective.best_start(stage.layers);
    FourierOperator model = start;
    const auto learner = engine.learner(model.spec(job.window));
    const auto batch_loss =
        std::bind_front(&FourierLoss::batch_loss, &objective, std::ref(*learner));
    const LossHistory history =
        run_training({stage.steps, recipe.rate, batch_loss, job.checkpoint}, *learner);
    for (long step = 0; step < history.steps(); ++step)
      losses.push_back(history.losses()[step / history.stride()]);
    model.weights = learner->weights()[0];
    if (!(objective.validation_loss(model) < objective.validation_loss(start))) model = start;
    const double estimate = job.frame.measured ? NAN : worst_estimate(job, model);
    if (estimate > best.error_estimate) continue;
    best.error_estimate = estimate;
    kept.assign(model.weights.data(), model.weights.data() + model.weights.size());
  }
  const Index size = recipe.layout.size();
  best.model.weights = MatrixXf::Map(kept.data(), size, std::ssize(kept) / size);
  for (const double loss : losses) best.history.add(loss);
  return best;
}

}  // namespace hailpinn
