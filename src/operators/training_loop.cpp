#include "operators/training_loop.hpp"

#include "base/error.hpp"
#include "base/format.hpp"

namespace hailpinn {
namespace {

// Between safe points, each of which fetches the state from the device.
constexpr double kSafeSeconds = 0.1;

}  // namespace

LossHistory run_training(const TrainingLoop& loop, Learner& learner) {
  LossHistory history;
  std::vector<float> state;
  const Tie losses = history.tie(loop.checkpoint), tie(loop.checkpoint, "learner", state);
  if (tie.restored()) learner.restore(state, history.steps());
  Eigen::MatrixXf seeds;
  for (Stopwatch watch; history.steps() < loop.steps;) {
    if (watch.seconds() > kSafeSeconds) {
      if (loop.checkpoint) state = learner.state();
      Checkpoint::safe_point(loop.checkpoint);
      watch = {};
    }
    const long step = history.steps();
    const double loss = loop.batch_loss(step, seeds);
    if (!std::isfinite(loss))
      throw Failure(formatted("training diverged at step {}: lower train.learning_rate", step + 1));
    const double done = static_cast<double>(step) / static_cast<double>(loop.steps);
    learner.descend(seeds, loop.rate * std::min(1.0, 50 * done) * (1 - done) * (1 - done));
    history.add(loss);
  }
  return history;
}

}  // namespace hailpinn
