#include "panel/readings.hpp"

namespace hailpinn {
namespace {

using Eigen::VectorXd;
using Series = std::vector<double>;

const VectorXd& movement_of(const Plate& plate, int layer, bool back) {
  const Laminate::Slice& slice = plate.laminate.slices[layer];
  return back ? slice.back : slice.front;
}

// Of the parabola through a sample and its neighbours, at that sample.
std::pair<double, double> slope_and_curvature(const Series& time, const Series& values, size_t i) {
  const double before = time[i] - time[i - 1], after = time[i + 1] - time[i];
  const double rise = (values[i] - values[i - 1]) / before,
               next = (values[i + 1] - values[i]) / after;
  return {(rise * after + next * before) / (before + after), 2 * (next - rise) / (before + after)};
}

}  // namespace

GaugeReader::GaugeReader(const Plate& plate, const Gauge& gauge)
    : direction_(gauge.kind <= Gauge::Kind::strain_y ? static_cast<int>(gauge.kind) : -1),
      layer_(gauge.layer),
      point_(plate.mesh.point(gauge.at)),
      weights_(VectorXd::Zero(direction_ < 0 ? plate.moving() : plate.size())) {
  const VectorXd& shares = direction_ < 0 ? plate.laminate.slices[gauge.layer].deflection
                                          : movement_of(plate, gauge.layer, gauge.back);
  for (int i = 0; i < shares.size(); ++i) {
    const auto [field, derivative] = direction_ < 0 ? Strain{i, plate.mesh.in(0, &Side::value)}
                                                    : plate.stretch(plate.movement(i), direction_);
    plate.mesh.add_transposed(shares[i], derivative, point_.data(),
                              &weights_[field * point_.size()]);
  }
}

double GaugeReader::operator()(const Stepper& stepper) const {
  double sum = weights_.dot(stepper.fields().head(weights_.size()));
  if (const auto& membrane = stepper.membrane(); membrane && direction_ >= 0) {
    for (size_t f = 0; const double share : membrane->shares(layer_))
      sum += share * point_.dot(membrane->strains()[f++][direction_]);
  }
  return sum;
}

std::vector<std::array<Place, 2>> singular_corners(const Panel& panel) {
  const double reach = std::min(0.01, std::ranges::min(panel.size) / 20);
  std::vector<std::array<Place, 2>> corners;
  for (const int i : {0, 1}) {
    for (const int j : {0, 1}) {
      const auto [held, other] = std::minmax({panel.edge(0, i), panel.edge(1, j)});
      if (held != Edge::clamped || other == Edge::clamped) continue;
      const Place at{i * panel.size[0], j * panel.size[1]};
      corners.push_back({at, Place{std::abs(at[0] - reach), std::abs(at[1] - reach)}});
    }
  }
  return corners;
}

StressWatch::StressWatch(const Plate& plate, PointGrid& grid)
    : plate_(plate),
      grid_(grid),
      potential_(VectorXd::Zero(plate.mesh.size())),
      principal_(grid.zeros()) {
  strains_.fill(potential_);
  values_.fill(counted_ = principal_);
  counted_.setOnes();
  for (const auto& [corner, opposite] : singular_corners(plate.panel)) {
    const auto within = [&](int d, Eigen::Index i) {
      return std::abs(grid.rules[d].points[i] - corner[d]) <
             std::abs(opposite[d] - corner[d]) - kSamePlace;
    };
    for (Eigen::Index i = 0; i < counted_.rows(); ++i) {
      for (Eigen::Index j = 0; j < std::ssize(grid.rules[1].points); ++j) {
        if (within(0, i) && within(1, j)) counted_(i, j) = 0;
      }
    }
  }
  for (int layer = 0; layer < std::ssize(plate.panel.layers); ++layer) {
    for (const bool back : {false, true}) {
      if (plate.panel.layers[layer].glass) faces_.emplace_back(FacePeak{layer, back}, principal_);
    }
  }
}

void StressWatch::find_strains(const Stepper& stepper, const FacePeak& face) {
  for (VectorXd& each : strains_) each.setZero();
  plate_.add_strains(movement_of(plate_, face.layer, face.back), stepper.fields(), potential_,
                     strains_);
  if (const auto& membrane = stepper.membrane()) {
    for (size_t f = 0; const double share : membrane->shares(face.layer)) {
      for (const int c : {0, 1, 2}) strains_[c] += share * membrane->strains()[f][c];
      ++f;
    }
  }
}

double StressWatch::look(const Stepper& stepper, double time) {
  times_.push_back(time);
  double now = 0, ever = 0;
  for (auto& [peak, highest, stresses] : faces_) {
    find_strains(stepper, peak);
    for (const int c : {0, 1, 2}) grid_.evaluate(strains_[c].data(), kStrainWaves[c], values_[c]);
    const Layer& layer = plate_.panel.layers[peak.layer];
    const auto mean = static_cast<float>(layer.young / (2 - 2 * layer.poisson)),
               radius = static_cast<float>(layer.young / (2 + 2 * layer.poisson));
    const auto xx = values_[0].array(), yy = values_[1].array(), xy = values_[2].array();
    principal_ =
        counted_.array() * (mean * (xx + yy) + radius * ((xx - yy).square() + xy.square()).sqrt());
    highest = highest.cwiseMax(principal_);
    const double stress = stresses.emplace_back(principal_.maxCoeff());
    if (stress > peak.stress) std::tie(peak.stress, peak.time) = std::pair(stress, time);
    now = std::max(now, stress);
    ever = std::max(ever, peak.stress);
  }
  return ever > 0 ? now / ever : 1;
}

void StressWatch::report(ShotResult& result) const {
  // The points of the whole panel, and which of the grid each is.
  std::array<std::vector<int>, 2> sources;
  for (const int d : {0, 1}) {
    const Series& points = grid_.rules[d].points;
    Series& all = d == 0 ? result.stresses.x : result.stresses.y;
    const int count = static_cast<int>(points.size());
    for (int i = 0; i < (plate_.mesh.sides[d].mirrored ? 2 * count - 1 : count); ++i) {
      const int source = sources[d].emplace_back(std::min(i, 2 * count - 2 - i));
      all.push_back(i == source ? points[i] : plate_.panel.size[d] - points[source]);
    }
  }
  for (const auto& [peak, highest, stresses] : faces_) {
    FacePeak& face = result.faces.emplace_back(peak);
    Eigen::Index row = 0, column = 0;
    highest.leftCols(std::ssize(grid_.rules[1].points)).maxCoeff(&row, &column);
    face.at = {grid_.rules[0].points[row], grid_.rules[1].points[column]};
    face.stress = peak.stress > 0 ? peak_of(times_, stresses) : 0;
    Series& values = result.stresses.values.emplace_back();
    values.reserve(sources[0].size() * sources[1].size());
    for (const int i : sources[0]) {
      for (const int j : sources[1]) values.push_back(highest(i, j));
    }
  }
}

double peak_of(const Series& time, const Series& values) {
  const size_t i =
      std::ranges::max_element(values, {}, [](double x) { return std::abs(x); }) - values.begin();
  if (i < 2 || i + 2 >= values.size()) return std::abs(values[i]);
  const auto [slope, curvature] = slope_and_curvature(time, values, i);
  // At a corner, such as where ice stops crushing, a parabola would overshoot.
  const auto alike = [&](size_t other) {
    return slope_and_curvature(time, values, other).second / curvature > 0.3;
  };
  const bool smooth = curvature != 0 && alike(i - 1) && alike(i + 1);
  return std::abs(values[i] - (smooth ? slope * slope / (2 * curvature) : 0));
}

Series derivative_of(const Series& time, const Series& values) {
  Series slopes(values.size());
  for (size_t i = 1; i + 1 < values.size(); ++i) {
    const auto [slope, curvature] = slope_and_curvature(time, values, i);
    slopes[i] = slope;
    slopes[i + 1] = slope + curvature * (time[i + 1] - time[i]);
  }
  return slopes;
}

}  // namespace hailpinn
