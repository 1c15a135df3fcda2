#pragma once

#include <gtest/gtest.h>

#include "device/engine.hpp"

namespace hailpinn {

// Runs each test with LibTorch on the CPU, and again on a GPU where there is one.
class OnTorch : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    engine.reset(hailpinn_open_torch(GetParam(), 0));
    if (!engine) GTEST_SKIP() << "there is no GPU";
  }

  std::unique_ptr<Engine> engine;
};

#define HAILPINN_ON_CPU_AND_GPU(suite)                 \
  INSTANTIATE_TEST_SUITE_P(On, suite, testing::Bool(), \
                           [](const auto& each) { return each.param ? "Gpu" : "Cpu"; })

}  // namespace hailpinn
