#pragma once

#include "base/random.hpp"
#include "inverse/setup.hpp"
#include "kernels/fused_passes.hpp"

namespace hailpinn {

// One network of time over a whole record, with the two losses of the two-phase method. Its
// weights, hidden and then read-out, belong to the caller.
class RecordNetwork {
 public:
  // The network's motion at a sample, with the measured velocity and acceleration where given.
  struct Point {
    double t, u, v, a;
  };

  RecordNetwork(const Track& track, const NetworkShape& shape, bool weak, Device* device = nullptr);

  [[nodiscard]] int size() const { return shape_.hidden_size() + shape_.readout_size(); }
  [[nodiscard]] Eigen::VectorXd initial_weights(Random& random) const;
  // What the data loss would be if only noise were left.
  [[nodiscard]] double noise_loss() const { return noise_loss_; }

  // Each returns a mean square, and adds `weight` times its gradient.
  double data_loss(const double* weights, double weight, double* gradient);
  double physics_loss(const double* weights, const Law& law, double weight, double* gradient);

  std::vector<Point> points(const double* weights);

 private:
  struct Patch {
    Lanes load = Lanes::Zero();
    std::array<Lanes, 2> weights{load, load}, targets{load, load};      // of u and its slope by tau
    Eigen::Matrix<double, Eigen::Dynamic, kPatchPoints> sines, slopes;  // times the quadrature
  };
  struct Patches {
    std::vector<Points> points;
    std::vector<Patch> rows;

    int add(double tau);  // returns the lane, in the last patch
  };

  void observe(double t, double u, double v, double weight);
  void collocate();
  Sweep sweep(const double* weights, const Patches& patches, Sweep::Rule rule) const;
  double add_gradient(const Sweep& sweep, double* gradient);
  Passes& passes() { return device_ ? static_cast<Passes&>(*device_) : fused_; }
  Jets force(const Law& law, const Patch& patch, const Jets& x) const;

  const Track& track_;
  NetworkShape shape_;
  bool weak_;
  double span_, turns_, noise_loss_ = 0;
  FusedPasses fused_;
  Device* device_;
  std::vector<int> samples_;
  Patches data_, physics_;
  Eigen::MatrixXd moments_;  // of each patch
};

}  // namespace hailpinn
