#pragma once

// Three-stage Gauss collocation on a panel of length 1, for the equations of errors. Its high
// order matters twice: a residual oscillates and mostly cancels, and a small phase error would make
// the error of a long oscillation grow falsely.

#include <Eigen/Core>

namespace hailpinn::gauss {

inline constexpr double kRoot = 3.872983346207417;  // of 15
inline const Eigen::Vector3d kStages{0.5 - kRoot / 10, 0.5, 0.5 + kRoot / 10};
inline const Eigen::Vector3d kWeights{5.0 / 18, 4.0 / 9, 5.0 / 18};
// These integrate from the panel's start to each stage, once and twice.
inline const Eigen::Matrix3d kTableau{{5.0 / 36, 2.0 / 9 - kRoot / 15, 5.0 / 36 - kRoot / 30},
                                      {5.0 / 36 + kRoot / 24, 2.0 / 9, 5.0 / 36 - kRoot / 24},
                                      {5.0 / 36 + kRoot / 30, 2.0 / 9 + kRoot / 15, 5.0 / 36}};
inline const Eigen::Matrix3d kTwice = kTableau * kTableau;

}  // namespace hailpinn::gauss
