#include "operators/training_loop.hpp"

#include <thread>

#include "base/error.hpp"
#include "torch_fixture.hpp"

namespace hailpinn {
namespace {

using Eigen::MatrixXf;

MatrixXf drawn(int rows, int columns, uint64_t index) {
  Random random(1, Purpose::data, index);
  return MatrixXf::NullaryExpr(rows, columns, [&] { return float(random.uniform(-1, 1)); });
}

MatrixXf target(const MatrixXf& x) { return (x.row(0).array() * (2 * x.row(1).array()).sin()); }

class TrainingLoops : public OnTorch {
 protected:
  std::unique_ptr<Learner> start() {
    return engine->learner(
        {.weights = {drawn(16, 3, 0), drawn(16, 17, 1) / 3, drawn(1, 17, 2) / 3}});
  }

  static TrainingLoop loop_for(Learner& learner, long steps) {
    return {steps, 2e-2, [&learner](long step, MatrixXf& seeds) {
              const MatrixXf x = drawn(2, 64, 10 + step);
              seeds = learner.forward(x) - target(x);
              return seeds.squaredNorm() / 2;
            }};
  }
};

TEST_P(TrainingLoops, LearnASmoothFunctionPrecisely) {
  const auto learner = start();
  run_training(loop_for(*learner, 3000), *learner);
  const MatrixXf x = drawn(2, 500, 5);
  EXPECT_LT((learner->forward(x) - target(x)).norm() / target(x).norm(), 2e-3);
}

TEST_P(TrainingLoops, GoOnFromACheckpointAsIfNeverStopped) {
  const auto whole = start(), resumed = start();
  Checkpoint first, second;
  first.interval = 0;
  first.save = [&](const Checkpoint::State& state) { second.saved = state; };
  TrainingLoop loop = loop_for(*whole, 40);
  loop.checkpoint = &first;
  loop.batch_loss = [batch_loss = loop.batch_loss](long step, MatrixXf& seeds) {
    if (step == 24) std::this_thread::sleep_for(std::chrono::milliseconds(110));
    return batch_loss(step, seeds);
  };
  const LossHistory history = run_training(loop, *whole);
  ASSERT_FALSE(second.saved.empty());
  loop = loop_for(*resumed, 40);
  loop.checkpoint = &second;
  EXPECT_EQ(run_training(loop, *resumed).losses(), history.losses());
  EXPECT_EQ(resumed->weights(), whole->weights());
}

TEST_P(TrainingLoops, FailOnALossThatIsNotFinite) {
  EXPECT_THROW(run_training({5, 1, [](long, MatrixXf&) { return NAN; }}, *start()), Failure);
}

HAILPINN_ON_CPU_AND_GPU(TrainingLoops);

}  // namespace
}  // namespace hailpinn
