#include "forward/error_equation.hpp"

namespace hailpinn {
namespace {

using namespace gauss;

// A 3 x 3 matrix in each panel, by columns.
using StageMatrix = std::array<StageValues, 3>;

template <class Factors>
PanelValues dot(const StageValues& x, const Factors& factors) {
  return x.col(0) * factors[0] + x.col(1) * factors[1] + x.col(2) * factors[2];
}

// From the start of each panel to its stages.
StageValues integral(const PanelValues& h, const StageValues& x) {
  StageValues sums;
  for (int i = 0; i < 3; ++i) sums.col(i) = h * dot(x, kTableau.row(i));
  return sums;
}

StageValues times(const StageMatrix& m, const StageValues& x) {
  return m[0].colwise() * x.col(0) + m[1].colwise() * x.col(1) + m[2].colwise() * x.col(2);
}

// By cofactors, which need no pivoting where the law is stiff.
StageMatrix inverse(const StageMatrix& m) {
  StageMatrix result;
  for (int i = 0; i < 3; ++i) {
    const StageValues &a = m[(i + 1) % 3], &b = m[(i + 2) % 3];
    result[0].col(i) = a.col(1) * b.col(2) - a.col(2) * b.col(1);
    result[1].col(i) = a.col(2) * b.col(0) - a.col(0) * b.col(2);
    result[2].col(i) = a.col(0) * b.col(1) - a.col(1) * b.col(0);
  }
  const PanelValues scale = 1 / (m[0].col(0) * result[0].col(0) + m[0].col(1) * result[1].col(0) +
                                 m[0].col(2) * result[2].col(0));
  for (StageValues& column : result) column.colwise() *= scale;
  return result;
}

// Takes y to y + stiffness x (y integrated twice) + damping x (y integrated once).
StageMatrix stage_matrix(const PanelValues& h, const StageValues& stiffness,
                         const StageValues& damping) {
  StageMatrix m;
  for (int i = 0; i < 3; ++i) {
    const PanelValues twice = h.square() * stiffness.col(i), once = h * damping.col(i);
    for (int j = 0; j < 3; ++j)
      m[j].col(i) = twice * kTwice(i, j) + once * kTableau(i, j) + (i == j ? 1.0 : 0.0);
  }
  return m;
}

}  // namespace

// Each panel is solved for its own residual, and for a unit start in e, in e' and in e_z. These
// parts are then superposed from one panel to the next.
ErrorEquation::Solution ErrorEquation::integrate(const PanelValues& h, State start) const {
  const int parts = hysteresis ? 4 : 3;
  const StageValues since = h.matrix() * kStages.transpose();
  StageMatrix matrix = stage_matrix(h, by_u, by_v), z_by_a;
  std::array<StageValues, 4> a{residual, -by_u, -by_u * since - by_v}, z_rates;
  if (hysteresis) {
    // The rates of e_z are linear in the accelerations, and are eliminated.
    const Hysteresis& z = *hysteresis;
    const StageMatrix flow = inverse(stage_matrix(h, StageValues::Zero(), -z.by_z));
    z_rates = {times(flow, z.residual), StageValues::Zero(), times(flow, z.by_v),
               times(flow, z.by_z)};
    a[3] = -z.force_by_z;
    for (int k = 0; k < parts; ++k) a[k] -= z.force_by_z * integral(h, z_rates[k]);
    for (int j = 0; j < 3; ++j) {
      z_by_a[j] = times(flow, z.by_v * (h.matrix() * kTableau.col(j).transpose()).array());
      matrix[j] += z.force_by_z * integral(h, z_by_a[j]);
    }
  }
  const StageMatrix solver = inverse(matrix);
  const Eigen::Vector3d moments = kTableau.transpose() * kWeights;
  std::array<PanelValues, 4> du, dv, dz;
  for (int k = 0; k < parts; ++k) {
    a[k] = times(solver, a[k]);
    du[k] = h.square() * dot(a[k], moments);
    dv[k] = h * dot(a[k], kWeights);
    if (hysteresis) dz[k] = h * dot(z_rates[k] + times(z_by_a, a[k]), kWeights);
  }
  du[1] += 1, du[2] += h, dv[2] += 1;

  PanelValues u, v, z;
  for (int p = 0; p < kErrorPanels; ++p) {
    u[p] = start.u, v[p] = start.v, z[p] = start.z;
    const auto superposed = [&](const std::array<PanelValues, 4>& d) {
      const double sum = d[0][p] + d[1][p] * u[p] + d[2][p] * v[p];
      return parts == 4 ? sum + d[3][p] * z[p] : sum;
    };
    start = {superposed(du), superposed(dv), parts == 4 ? z[p] + superposed(dz) : 0};
  }
  StageValues whole = a[0] + a[1].colwise() * u + a[2].colwise() * v;
  if (hysteresis) whole += a[3].colwise() * z;
  const StageValues rate = integral(h, whole).colwise() + v;
  return {integral(h, rate).colwise() + u, rate, start};
}

}  // namespace hailpinn
