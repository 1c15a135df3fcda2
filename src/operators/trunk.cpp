#include "operators/trunk.hpp"

#include <numbers>

#include "kernels/network.hpp"
#include "learn/gauss_panel.hpp"
#include "learn/trial.hpp"

namespace hailpinn {
namespace {

using Panels = Eigen::Array<double, kTrunkPanels, 1>;
using Stages = Eigen::Array<double, kTrunkPanels, 3>;

struct TimeGrid {
  Panels lengths;
  TrunkPoints times, weights;

  // Shorter at the ends, where the functions change fastest.
  TimeGrid() {
    const auto even = Eigen::Array<double, kTrunkPanels + 1, 1>::LinSpaced(0, 1);
    const auto edges = (even - 0.09 * (2 * std::numbers::pi * even).sin()).eval();
    lengths = edges.tail<kTrunkPanels>() - edges.head<kTrunkPanels>();
    for (int i = 0; i < 3; ++i) {
      times.segment<kTrunkPanels>(i * kTrunkPanels) =
          edges.head<kTrunkPanels>() + gauss::kStages[i] * lengths;
      weights.segment<kTrunkPanels>(i * kTrunkPanels) = gauss::kWeights[i] * lengths;
    }
  }
};

const TimeGrid& time_grid() {
  static const TimeGrid grid;
  return grid;
}

// Solves a 3 x 3 system in each panel. They are near the identity, so they need no pivoting.
class StageSolver {
 public:
  StageSolver(const Stages& stiffness, const Stages& damping) {
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) {
        m_[i][j] = stiffness.col(i) * gauss::kTwice(i, j) + damping.col(i) * gauss::kTableau(i, j) +
                   (i == j ? 1.0 : 0.0);
      }
    }
    for (int k = 0; k < 3; ++k) {
      m_[k][k] = m_[k][k].inverse();
      for (int i = k + 1; i < 3; ++i) {
        m_[i][k] *= m_[k][k];
        for (int j = k + 1; j < 3; ++j) m_[i][j] -= m_[i][k] * m_[k][j];
      }
    }
  }

  [[nodiscard]] Stages solve(Stages x) const {
    x.col(1) -= m_[1][0] * x.col(0);
    x.col(2) = (x.col(2) - m_[2][0] * x.col(0) - m_[2][1] * x.col(1)) * m_[2][2];
    x.col(1) = (x.col(1) - m_[1][2] * x.col(2)) * m_[1][1];
    x.col(0) = (x.col(0) - m_[0][1] * x.col(1) - m_[0][2] * x.col(2)) * m_[0][0];
    return x;
  }

 private:
  std::array<std::array<Panels, 3>, 3> m_;
};

template <class Factors>
Panels blend(const Stages& stages, const Factors& factors) {
  return stages.col(0) * factors[0] + stages.col(1) * factors[1] + stages.col(2) * factors[2];
}

// e'' + damping e' + stiffness e = residual, from rest. All panels are solved side by side, for
// their own residual and for a unit start in e and in e', and then joined.
void integrate(const Stages& residual, const Stages& stiffness, const Stages& damping,
               Eigen::Map<Stages> error, Eigen::Map<Stages> rate) {
  const Panels& h = time_grid().lengths;
  const StageSolver solver(stiffness.colwise() * h.square(), damping.colwise() * h);
  const Stages since = h.matrix() * gauss::kStages.transpose();
  const std::array<Stages, 3> parts{solver.solve(residual), solver.solve(-stiffness),
                                    solver.solve(-stiffness * since - damping)};
  const Eigen::Vector3d moments = gauss::kTableau.transpose() * gauss::kWeights;
  std::array<Panels, 3> moved, sped;
  for (int k = 0; k < 3; ++k) {
    moved[k] = h.square() * blend(parts[k], moments);
    sped[k] = h * blend(parts[k], gauss::kWeights);
  }
  moved[1] += 1, moved[2] += h, sped[2] += 1;
  Panels e = Panels::Zero(), v = e;
  for (int p = 0; p + 1 < kTrunkPanels; ++p) {
    e[p + 1] = moved[0][p] + moved[1][p] * e[p] + moved[2][p] * v[p];
    v[p + 1] = sped[0][p] + sped[1][p] * e[p] + sped[2][p] * v[p];
  }
  const Stages a = parts[0] + parts[1].colwise() * e + parts[2].colwise() * v;
  for (int i = 0; i < 3; ++i) {
    error.col(i) = e + since.col(i) * v + h.square() * blend(a, gauss::kTwice.row(i));
    rate.col(i) = v + h * blend(a, gauss::kTableau.row(i));
  }
}

}  // namespace

Rows<double> Trunk::table(const Eigen::VectorXd& times) const {
  const auto size = static_cast<int>(times.size());
  Rows<double> table = padded_zeros<double>(functions() + 1, 3 * size);
  const auto network = Network::create({.width = units()});
  network->load(hidden.data());
  Lanes tau = Lanes::Zero();
  Jets jets;
  for (int first = 0; first < size; first += kPatchPoints) {
    const int count = std::min(kPatchPoints, size - first);
    tau.head(count) = times.segment(first, count);
    network->forward(tau, tau, count);
    for (int k = 0; k <= functions(); ++k) {
      if (k < functions()) network->read(outputs.col(k).data(), jets);
      const Jets z = k < functions() ? product(start_factor(tau, 2), jets) : start_factor(tau, 1);
      for (int column = first; const Lanes* part : {&z.value, &z.first, &z.second})
        std::copy_n(part->data(), count, &table(k, std::exchange(column, column + size)));
    }
  }
  return table;
}

const TrunkPoints& trunk_times() { return time_grid().times; }

Defect::Defect(const Law& law, const ScaledImpact& impact, double* jets, Reach reach) {
  Eigen::Map<Eigen::Array<double, kTrunkPoints, 3>> z(jets);
  const double window = impact.window;
  TrunkPoints u, v;
  Stages by_u, by_v, by_z;
  const auto apply_law = [&] {
    static const TrunkPoints none = TrunkPoints::Zero();
    u = impact.v0 * window * z.col(0);
    v = impact.v0 * z.col(1);
    law.at(kTrunkPoints, {u.data(), v.data(), none.data(), none.data()},
           {force.data(), by_u.data(), by_v.data(), by_z.data()});
  };
  apply_law();
  const TrunkPoints squares = z.col(0).square(), residual = z.col(2) + window / impact.v0 * force;
  integrate(Eigen::Map<const Stages>(residual.data()), window * window * by_u, window * by_v,
            Eigen::Map<Stages>(error.data()), Eigen::Map<Stages>(rate.data()));
  z.col(0) -= error;
  z.col(1) -= rate;
  apply_law();
  z.col(2) = -window / impact.v0 * force;

  const auto count_held = [&](double pull) {
    const TrunkPoints margin = v.max(u.min(force + pull));  // as System::contact_margin
    int count = 0;
    while (count < kTrunkPoints && margin[point_in_order(count)] > 0) ++count;
    return count;
  };
  parted = count_held(0);
  const int end = reach == Reach::contact ? parted : count_held(0.1 * impact.v0 / window) + 1;
  const double last = trunk_times()[point_in_order(std::min(end, kTrunkPoints - 1))];
  shares = time_grid().weights;
  for (int i = 0; i < kTrunkPoints; ++i) shares[i] *= trunk_times()[i] <= last ? 1 : 0;
  shares *= 1 / (shares * squares).sum();
}

}  // namespace hailpinn
