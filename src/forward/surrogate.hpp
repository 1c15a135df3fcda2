#pragma once

#include "forward/model.hpp"
#include "kernels/network.hpp"
#include "physics/response.hpp"

namespace hailpinn {

// The motion at the points of a patch, as the network gives it.
struct MotionLanes {
  Lanes u = Lanes::Zero(), v = u, a = u;
  std::vector<Lanes> z, z_rate;  // by further state

  [[nodiscard]] State state(int lane) const {
    return {u[lane], v[lane], z.empty() ? 0 : z[0][lane]};
  }
  void read(int lane, FullEquation::Vector& y) const {
    y[0] = u[lane], y[1] = v[lane];
    for (size_t k = 0; k < z.size(); ++k) y[2 + k] = z[k][lane];
  }
};

// Evaluates a model at any speed. The model must outlive it, and it must outlive its responses.
// It keeps scratch space, so one thread uses it at a time.
class Surrogate {
 public:
  // What a speed fixes, ahead of any time.
  struct Curve {
    double v0, sign, coordinate, time_scale, length_scale;
    Eigen::VectorXd weights;  // of the speed nodes
    size_t first_window, end_window;
  };

  explicit Surrogate(const Model& model);

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] Curve curve(double v0) const;
  // A curve's last window also answers for a little past its end.
  void evaluate(const Curve& curve, size_t window, const Lanes& t, int count, MotionLanes& motion);
  const MotionLanes& motion(const Curve& curve, double t);  // in lane 0, until the next call
  State state(const Curve& curve, double t) { return motion(curve, t).state(0); }

  // The turns that go deeper than any before them, from this window on. They set u_max.
  struct Turn {
    double t, u;
  };
  std::vector<Turn> deepest_turns(const Curve& curve, size_t first_window);

  // Throws Failure if the model does not reach the end of the duration, or the separation.
  Response respond(double v0, std::optional<double> duration);

 private:
  std::function<Sample(double)> typed_samples(const Curve& curve);
  [[nodiscard]] std::span<const Window> windows(const Curve& curve) const;

  const Model& model_;
  std::unique_ptr<Network> network_;
  int outputs_;
  size_t window_ = -1;
  double v0_ = 0;
  Eigen::VectorXd head_;
  Jets jets_;
  MotionLanes single_;
};

}  // namespace hailpinn
