// Batches, on an engine that only adds up.

#include "device/batch.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <thread>

#include "base/error.hpp"
#include "base/stopwatch.hpp"

namespace hailpinn {
namespace {

using testing::Each;
using testing::ElementsAre;

// The loss of a sweep is its first hidden weight.
struct Echo final : Engine {
  std::function<bool(size_t count)> has_room = [](size_t) { return true; };
  std::vector<size_t> served;

  [[nodiscard]] std::string name() const override { return "echo"; }
  [[nodiscard]] int cores() const override { return 3; }
  std::unique_ptr<Learner> learner(const NetworkSpec&) override { return nullptr; }
  bool serve(std::span<Request* const> requests) override {
    if (!has_room(requests.size())) return false;
    served.push_back(requests.size());
    for (Request* request : requests) request->loss = request->sweep ? *request->sweep->hidden : 0;
    return true;
  }
};

double echo(Device& device, double value, int width = 8) {
  return device.read({.shape = {.width = width}, .hidden = &value});
}

TEST(Batch, MembersStopForThemselvesAndEqualSizesGoTogether) {
  Echo engine;
  std::vector<double> sums(5);
  run_batch(engine, 5, [&](int i, Device& device) {
    for (int step = 0; step < i; ++step) sums[i] += echo(device, i, i == 1 ? 16 : 8);
  });
  EXPECT_THAT(sums, ElementsAre(0, 1, 4, 9, 16));
  EXPECT_THAT(engine.served, ElementsAre(3, 1, 3, 2, 1));
}

TEST(Batch, AFactorisationWaitsForThoseThatAreStillOnTheirWay) {
  Echo engine;
  run_batch(engine, 3, [&](int i, Device& device) {
    for (int step = 0; step < i; ++step) echo(device, 1);
    device.normal_equations({})->factorise(1);
  });
  EXPECT_THAT(engine.served, ElementsAre(2, 1, 3));
}

TEST(Batch, UsesNoMoreCoresThanItHas) {
  Echo engine;
  std::atomic<int> running = 0;
  run_batch(engine, 300, [&](int i, Device& device) {
    for (int step = 0; step < 5; ++step) {
      EXPECT_LE(++running, engine.cores());
      std::this_thread::yield();
      --running;
      EXPECT_EQ(echo(device, i + step), i + step);
    }
  });
  EXPECT_THAT(engine.served, ElementsAre(300, 300, 300, 300, 300));
}

TEST(Batch, OneFailureLeavesTheOthersToFinish) {
  Echo engine;
  const auto job = [](int i, Device& device) {
    echo(device, 1);
    if (i == 1) throw Failure("diverged");
    echo(device, 2);
  };
  EXPECT_THROW(run_batch(engine, 3, job), Failure);
  EXPECT_THAT(engine.served, ElementsAre(3, 2));
}

TEST(Batch, ShrinksWhenMemoryRunsOut) {
  Echo engine;
  engine.has_room = [](size_t count) { return count <= 3; };
  run_batch(engine, 12, [](int i, Device& device) { EXPECT_EQ(echo(device, i), i); });
  EXPECT_THAT(engine.served, ElementsAre(3, 3, 3, 3));
}

TEST(Batch, BeginsAgainWithFewerWhenWhatMembersKeepFillsMemory) {
  Echo engine;
  const auto token = std::make_shared<int>();
  engine.has_room = [&](size_t) { return token.use_count() <= 3; };
  std::vector<int> finished(7);
  run_batch(engine, 7, [&](int i, Device& device) {
    const std::vector kept{token};
    finished[i] += echo(device, i) == i;
  });
  EXPECT_THAT(finished, Each(1));

  engine.has_room = [](size_t) { return false; };
  EXPECT_THAT([&] { run_batch(engine, 3, [](int, Device& device) { echo(device, 0); }); },
              testing::ThrowsMessage<Failure>(testing::HasSubstr("--device cpu")));
}

TEST(Batch, KnowsEachLibrarysWordsForALackOfMemory) {
  for (const char* message :
       {"CUDA out of memory. Tried to allocate 2.00 GiB", "CUDA error: out of memory",
        "CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`",
        "CUDA error: CUBLAS_STATUS_NOT_INITIALIZED when calling `cublasCreate(handle)`",
        "cusolver error: CUSOLVER_STATUS_INTERNAL_ERROR, when calling `cusolverDnCreate(handle)`"})
    EXPECT_TRUE(is_out_of_memory(message)) << message;
  EXPECT_FALSE(is_out_of_memory("CUDA error: an illegal memory access was encountered"));
}

TEST(Batch, ChargesEachMemberItsShareOfTheTime) {
  Echo engine;
  engine.has_room = [](size_t) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return true;
  };
  run_batch(engine, 10, [](int, Device& device) {
    const Stopwatch wall;
    const OwnTime own;
    echo(device, 0);
    const double charged = own.seconds();
    EXPECT_GE(charged, 0.002);
    EXPECT_LE(charged, wall.seconds() - 0.018);
  });
}

}  // namespace
}  // namespace hailpinn
