#pragma once

#include <c10/core/Device.h>

#include "device/engine.hpp"

namespace hailpinn {

// Takes the Adam steps of networks of one size to the device, and their results back.
void torch_descend(std::span<Request* const> requests, c10::Device device);

}  // namespace hailpinn
