#include "forward/error_equation.hpp"

#include <span>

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

// Takes y to own x y + stiffness x (y integrated twice) + damping x (y integrated once).
StageMatrix stage_matrix(const PanelValues& h, const StageValues& stiffness,
                         const StageValues& damping, double own = 1) {
  StageMatrix m;
  for (int i = 0; i < 3; ++i) {
    const PanelValues twice = h.square() * stiffness.col(i), once = h * damping.col(i);
    for (int j = 0; j < 3; ++j)
      m[j].col(i) = twice * kTwice(i, j) + once * kTableau(i, j) + (i == j ? own : 0.0);
  }
  return m;
}

// The rates of each e_z: for each part, and then for a unit acceleration at each stage. They are
// found by Gauss-Jordan elimination on blocks of stages.
std::vector<std::vector<StageValues>> further_rates(
    std::span<const ErrorEquation::FurtherState> further, const PanelValues& h,
    const StageValues& since) {
  const size_t count = further.size();
  std::vector<std::vector<StageValues>> sides(count);
  std::vector<StageMatrix> blocks;
  for (size_t i = 0; i < count; ++i) {
    const auto& [force_by_z, residual, by_u, by_v, by_z] = further[i];
    sides[i].reserve(6 + count);
    sides[i].insert(sides[i].end(), {residual, by_u, by_u * since + by_v});
    sides[i].insert(sides[i].end(), by_z.begin(), by_z.end());
    for (const StageValues& column : stage_matrix(h, by_u, by_v, 0)) sides[i].push_back(column);
    for (size_t j = 0; j < count; ++j)
      blocks.push_back(stage_matrix(h, StageValues::Zero(), -by_z[j], i == j ? 1 : 0));
  }
  // Calls use(column of row i, the same column of row p) for all that lies past the pivot.
  const auto past = [&](size_t p, size_t i, auto use) {
    for (size_t j = p + 1; j < count; ++j) {
      for (int c = 0; c < 3; ++c) use(blocks[i * count + j][c], blocks[p * count + j][c]);
    }
    for (size_t c = 0; c < sides[i].size(); ++c) use(sides[i][c], sides[p][c]);
  };
  for (size_t p = 0; p < count; ++p) {
    const StageMatrix pivot = inverse(blocks[p * count + p]);
    past(p, p, [&](StageValues& own, const StageValues&) { own = times(pivot, own); });
    for (size_t i = 0; i < count; ++i) {
      if (i == p) continue;
      past(p, i, [&](StageValues& own, const StageValues& above) {
        own -= times(blocks[i * count + p], above);
      });
    }
  }
  return sides;
}

}  // namespace

// Each panel is solved for its own residual, and for a unit start in e, in e' and in each e_z.
// These parts are then superposed from one panel to the next.
ErrorEquation::Solution ErrorEquation::integrate(const PanelValues& h,
                                                 FullEquation::Vector start) const {
  constexpr int kMostSize = FullEquation::kMostSize;
  const int count = static_cast<int>(further.size()), size = 2 + count, parts = 1 + size;
  [[assume(count >= 0)]];
  const StageValues since = h.matrix() * kStages.transpose();
  StageMatrix matrix = stage_matrix(h, by_u, by_v);
  std::array<StageValues, 1 + kMostSize> a;
  a[0] = residual, a[1] = -by_u, a[2] = -by_u * since - by_v;
  // The rates of e_z are linear in the accelerations, and are eliminated.
  const auto z_rates = further_rates(further, h, since);
  for (int i = 0; i < count; ++i) a[3 + i] = -further[i].force_by_z;
  for (int i = 0; i < count; ++i) {
    const StageValues& force_by_z = further[i].force_by_z;
    for (int k = 0; k < parts; ++k) a[k] -= force_by_z * integral(h, z_rates[i][k]);
    for (int j = 0; j < 3; ++j) matrix[j] += force_by_z * integral(h, z_rates[i][parts + j]);
  }
  const StageMatrix solver = inverse(matrix);
  const Eigen::Vector3d moments = kTableau.transpose() * kWeights;
  std::array<std::array<PanelValues, kMostSize>, 1 + kMostSize> changes;  // by part
  for (int k = 0; k < parts; ++k) {
    a[k] = times(solver, a[k]);
    changes[k][0] = h.square() * dot(a[k], moments);
    changes[k][1] = h * dot(a[k], kWeights);
    for (int i = 0; i < count; ++i) {
      const StageValues* by_a = &z_rates[i][parts];
      changes[k][2 + i] =
          h * dot(z_rates[i][k] + times({by_a[0], by_a[1], by_a[2]}, a[k]), kWeights);
    }
  }
  changes[2][0] += h;

  std::array<PanelValues, kMostSize> starts;
  const auto superpose = [&](auto entries) {
    for (int p = 0; p < kErrorPanels; ++p) {
      for (int i = 0; i < entries; ++i) starts[i][p] = start[i];
      for (int i = 0; i < entries; ++i) {
        double change = changes[0][i][p];
        for (int k = 0; k < entries; ++k) change += changes[1 + k][i][p] * starts[k][p];
        start[i] += change;
      }
    }
  };
  count == 0 ? superpose(std::integral_constant<int, 2>{}) : superpose(size);
  StageValues whole = a[0];
  for (int k = 0; k < size; ++k) whole += a[1 + k].colwise() * starts[k];
  const PanelValues &u = starts[0], &v = starts[1];
  const StageValues rate = integral(h, whole).colwise() + v;
  return {integral(h, rate).colwise() + u, rate, start};
}

}  // namespace hailpinn
