#include "operators/course.hpp"

#include "base/error.hpp"
#include "base/format.hpp"

namespace hailpinn {
namespace {

// Between safe points, each of which fetches the state from the device.
constexpr double kSafeSeconds = 0.1;

double rate_at(const Course& course, long step) {
  const double done = static_cast<double>(step) / static_cast<double>(course.steps);
  return course.rate * std::min(1.0, 50 * done) * (1 - done) * (1 - done);
}

}  // namespace

LossHistory follow(const Course& course, Learner& learner) {
  LossHistory history;
  std::vector<float> state;
  const Tie losses = history.tie(course.checkpoint), tie(course.checkpoint, "learner", state);
  if (tie.restored()) learner.restore(state, history.steps());
  Eigen::MatrixXf seeds;
  for (Stopwatch watch; history.steps() < course.steps;) {
    if (watch.seconds() > kSafeSeconds) {
      if (course.checkpoint) state = learner.state();
      Checkpoint::safe_point(course.checkpoint);
      watch = {};
    }
    const long step = history.steps();
    const double loss = course.lesson(step, seeds);
    if (!std::isfinite(loss))
      throw Failure(formatted("training diverged at step {}: lower train.learning_rate", step + 1));
    learner.descend(seeds, rate_at(course, step));
    history.add(loss);
  }
  return history;
}

}  // namespace hailpinn
