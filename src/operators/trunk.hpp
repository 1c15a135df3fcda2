#pragma once

// The DeepONet's functions of time. With tau from 0 to 1 across an impact's window W,
//   u = v0 W z,   z = tau + tau^2 sum_k b_k N_k(tau),
// where the branch gives b, and N is a layer of tanh units and a linear one.

#include "base/random.hpp"
#include "forward/error_equation.hpp"
#include "kernels/pack.hpp"
#include "operators/scaled_impact.hpp"

namespace hailpinn {

struct Trunk {
  Eigen::VectorXd hidden;   // the units' slopes, then their biases
  Eigen::MatrixXd outputs;  // a column for each function: its weight on each unit, and its bias

  [[nodiscard]] int units() const { return static_cast<int>(hidden.size() / 2); }
  [[nodiscard]] int functions() const { return static_cast<int>(outputs.cols()); }

  // A row for each function and a last one for tau itself, so that (b, 1) times it gives z at all
  // the times, then z' and then z''.
  [[nodiscard]] Rows<double> table(const Eigen::VectorXd& times) const;
};

// The residual is taken at three Gauss points in each panel, stored stage by stage.
inline constexpr int kTrunkPanels = kErrorPanels, kTrunkPoints = 3 * kTrunkPanels;
using TrunkPoints = Eigen::Array<double, kTrunkPoints, 1>;

constexpr int point_in_order(int n) { return n % 3 * kTrunkPanels + n / 3; }
const TrunkPoints& trunk_times();

// How the network's curve misses its equation, by the error equation. Taking that error off is one
// step of Newton's method, which places the separation even where the force fades out slowly.
struct Defect {
  // Training goes on a little past the separation, and through any slight pull: a law nearby may
  // not let go there, and would otherwise be alone in teaching the rest of its curve.
  enum class Reach { contact, beyond };

  TrunkPoints error, rate;  // of z and z'
  // These are of the corrected curve.
  TrunkPoints force;   // per unit mass
  TrunkPoints shares;  // of the points in a mean square of z, so none after the contact
  int parted = 0;      // how many points come before the separation

  // `jets` holds z, z' and z'' at the points, and is corrected in place.
  Defect(const Law& law, const ScaledImpact& impact, double* jets, Reach reach = Reach::contact);

  [[nodiscard]] double relative_l2() const { return std::sqrt((shares * error.square()).sum()); }
};

}  // namespace hailpinn
