#include "panel/grid.hpp"

#include <utility>

#include "kernels/dense.hpp"

namespace hailpinn {

std::array<Quadrature, 2> PointGrid::rules_for(const Mesh& mesh, const std::vector<Place>& marked) {
  std::array<Quadrature, 2> rules;
  for (const int d : {0, 1}) {
    const Side& side = mesh.sides[d];
    Quadrature gauss;
    // Smooth splines need few points, except where they crowd at the ends.
    for (size_t cell = 1, last = side.knots.size() - 1; cell <= last; ++cell)
      gauss.add(side.knots[cell - 1], side.knots[cell], cell == 1 || cell == last ? 4 : 2);
    std::map<double, double> all{{0, 0}, {side.length(), 0}};
    for (const Place& each : marked) all[side.folded(each[d])] = 0;
    for (size_t q = 0; const double x : gauss.points) all[x] = gauss.weights[q++];
    for (const auto& [point, weight] : all) {
      rules[d].points.push_back(point);
      rules[d].weights.push_back(weight);
    }
  }
  return rules;
}

PointGrid::PointGrid(const Mesh& mesh, std::array<Quadrature, 2> given)
    : rules(std::move(given)),
      nx_(mesh.sides[0].waves()),
      ny_(mesh.sides[1].waves()),
      qx_(static_cast<int>(rules[0].points.size())),
      qy_(static_cast<int>(rules[1].points.size())),
      field_(nx_, ny_ + 2),
      half_(padded_zeros<float>(nx_, qy_)),
      sums_(padded_zeros<float>(nx_, ny_)) {
  for (const int kind : {0, 1}) {
    const auto values = [&](int d, int q) -> Eigen::VectorXf {
      const Side& side = mesh.sides[d];
      return side.values(static_cast<Wave>(kind), side.folded(rules[d].points[q]))
          .head(side.waves())
          .cast<float>();
    };
    x_[kind] = weighted_x_[kind] = Rows<float>(qx_, nx_);
    y_[kind] = padded_zeros<float>(ny_, qy_);
    weighted_y_[kind] = padded_zeros<float>(qy_, ny_);
    for (int q = 0; q < qx_; ++q) {
      x_[kind].row(q) = values(0, q);
      weighted_x_[kind].row(q) = static_cast<float>(rules[0].weights[q]) * x_[kind].row(q);
    }
    for (int q = 0; q < qy_; ++q) {
      y_[kind].col(q) = values(1, q);
      weighted_y_[kind].row(q).head(ny_) =
          static_cast<float>(rules[1].weights[q]) * y_[kind].col(q);
    }
  }
}

Rows<float> PointGrid::zeros() const { return padded_zeros<float>(qx_, qy_); }

void PointGrid::evaluate(const double* field, Waves waves, Rows<float>& values) {
  std::transform(field, field + field_.size(), field_.data(),
                 [](double x) { return static_cast<float>(x); });
  multiply(as_is(field_), y_[std::to_underlying(waves[1])], nx_, ny_, Write::set, half_);
  multiply(as_is(x_[std::to_underlying(waves[0])]), half_, qx_, nx_, Write::set, values);
}

void PointGrid::add_integrals(const Rows<float>& values, Waves waves, double* sums) {
  multiply(transposed(weighted_x_[std::to_underlying(waves[0])]), values, nx_, qx_, Write::set,
           half_);
  multiply(as_is(half_), weighted_y_[std::to_underlying(waves[1])], nx_, qy_, Write::set, sums_);
  for (int i = 0; i < nx_; ++i, sums += ny_ + 2) {
    const float* row = &sums_(i, 0);
#pragma omp simd
    for (int j = 0; j < ny_; ++j) sums[j] += row[j];
  }
}

}  // namespace hailpinn
