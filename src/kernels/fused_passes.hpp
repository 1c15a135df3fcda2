#pragma once

#include "kernels/passes.hpp"

namespace hailpinn {

// The CPU back end, for networks of one shape. Each patch goes forward and back while in cache.
class FusedPasses final : public Passes {
 public:
  FusedPasses(const NetworkShape& shape, Precision precision)
      : network_(Network::create(shape, precision)) {}

  // For sweeps with no hidden weights of their own. Call it again if their points change.
  void hold(const double* hidden);

  double read(const Sweep& sweep) override;
  double add_gradient(const Sweep& sweep, double* by_hidden, double* by_readouts) override;
  // A matrix per head, with columns for its read-outs and then for hidden weights that are not
  // held.
  void jacobians(const Sweep& sweep, std::span<Rows<double>> by_head);

 private:
  template <class Use>
  double pass(const Sweep& sweep, Use use);

  std::unique_ptr<Network> network_;
  std::vector<Jets> jets_, seeds_;  // by output
  std::vector<ReadoutAdjoint> adjoints_;
  const Points* passed_ = nullptr;  // through the held layers, last
};

}  // namespace hailpinn
