#include "operators/trunk.hpp"

#include <numbers>

#include "kernels/network.hpp"
#include "learn/trial.hpp"
#include "physics/system.hpp"

namespace hailpinn {
namespace {

struct TimeGrid {
  PanelValues lengths;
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
  StageValues by_u, by_v, by_z;
  const auto apply_law = [&] {
    static const TrunkPoints none = TrunkPoints::Zero();
    u = impact.v0 * window * z.col(0);
    v = impact.v0 * z.col(1);
    law.at(kTrunkPoints, {u.data(), v.data(), none.data(), none.data()},
           {force.data(), by_u.data(), by_v.data(), by_z.data()});
  };
  apply_law();
  const TrunkPoints squares = z.col(0).square(), residual = z.col(2) + window / impact.v0 * force;
  const ErrorEquation equation{StageValues::Map(residual.data()), window * window * by_u,
                               window * by_v};
  const ErrorEquation::Solution solution = equation.integrate(time_grid().lengths);
  error = TrunkPoints::Map(solution.u.data());
  rate = TrunkPoints::Map(solution.v.data());
  z.col(0) -= error;
  z.col(1) -= rate;
  apply_law();
  z.col(2) = -window / impact.v0 * force;

  const auto count_held = [&](double pull) {
    int count = 0;
    for (; count < kTrunkPoints; ++count) {
      const int i = point_in_order(count);
      if (!(contact_margin({u[i], v[i]}, force[i] + pull) > 0)) break;
    }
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
