#pragma once

#include <c10/core/Device.h>

#include "kernels/learner.hpp"

namespace hailpinn {

std::unique_ptr<Learner> torch_learner(const NetworkSpec& spec, c10::Device device);

}  // namespace hailpinn
