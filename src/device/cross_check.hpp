#pragma once

#include <stdexcept>
#include <string>

#include "kernels/passes.hpp"

namespace hailpinn {

// A device computes wrongly. That is no fault of a run, so it stops the job.
struct DeviceFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// One scenario's view of a device. Its first few steps of each kind are repeated by the fused
// kernels, and throw DeviceFault if they differ by more than rounding.
class CrossChecked final : public Device {
 public:
  CrossChecked(Device& device, std::string name) : device_(device), name_(std::move(name)) {}

  double read(const Sweep& sweep) override { return device_.read(sweep); }
  double add_gradient(const Sweep& sweep, double* by_hidden, double* by_readouts) override;
  std::unique_ptr<NormalEquations> normal_equations(RowSweep sweep) override;
  void descend(const Sweep& sweep, const Descent& descent) override;

 private:
  Device& device_;
  std::string name_;
  int gradients_ = 0;
  size_t steps_ = 0;
};

}  // namespace hailpinn
