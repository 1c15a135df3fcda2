#pragma once

// A Fourier neural operator from a load to the response of an oscillator. The load is lifted to the
// response of a linear oscillator. Each layer then passes its channels through a pointwise network,
// and filters what comes out by a learned function of physical frequency.

#include "kernels/fourier_layout.hpp"
#include "kernels/learner.hpp"
#include "operators/linear_oscillator.hpp"

namespace hailpinn {

struct FourierOperator {
  LinearOscillator oscillator;
  double reach = 1;       // the largest displacement that it learned, which is its unit of length
  double step = 0;        // between the samples that it learned on; it serves any shorter one
  double load_scale = 0;  // on the load as an input; 0 where the oscillator's gain is exact
  // Learned from records, in which no load need not mean no motion. Otherwise it does, exactly.
  bool measured = false;
  double band = 0;  // of the recorded loads, in Hz
  FourierLayout layout;
  Eigen::MatrixXf weights;  // a column for each layer

  // The load is zero after its last sample. `count` is at least their number.
  [[nodiscard]] Excitation excite(const Eigen::ArrayXd& load, double spacing, Eigen::Index count,
                                  State start = {}) const;
  [[nodiscard]] Excitation excite(const Eigen::ArrayXd& load, State start = {}) const {
    return excite(load, step, load.size(), start);
  }
  [[nodiscard]] StateHistory respond(const Excitation& excitation) const;

  // Its units of u and v.
  [[nodiscard]] Eigen::Array2d units() const { return {reach, reach * oscillator.frequency()}; }
  // The network's inputs along a motion, by sample and channel.
  [[nodiscard]] Eigen::MatrixXf inputs(const StateHistory& motion,
                                       const Eigen::ArrayXd& load) const;
  // The response that the network's outputs stand for.
  [[nodiscard]] StateHistory response(const Excitation& excitation,
                                      const Eigen::MatrixXf& outputs) const;
  // For training on excitations of `count` samples.
  [[nodiscard]] NetworkSpec spec(Eigen::Index count) const;
};

// The samples that the transform of an excitation has beyond its count, at the least.
inline constexpr Eigen::Index kFourierMargin = 32;

// The frequency in Hz below which a load has this share of its power, apart from its mean.
double load_band(const Eigen::ArrayXd& load, double step, double share);

}  // namespace hailpinn
