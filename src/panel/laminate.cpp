#include "panel/laminate.hpp"

#include <numeric>
#include <span>

namespace hailpinn {
namespace {

using Eigen::VectorXd;
using Layers = std::span<const Layer>;

double shear_modulus(const Layer& layer) { return layer.young / (2 + 2 * layer.poisson); }
double confined_modulus(const Layer& layer) {
  return shear_modulus(layer) * (2 - 2 * layer.poisson) / (1 - 2 * layer.poisson);
}
double plate_modulus(const Layer& layer) {
  return layer.young_at(kImpactRate) / (1 - layer.poisson * layer.poisson);
}

double sum_over(Layers layers, auto part) {
  double sum = 0;
  for (const Layer& layer : layers) sum += layer.thickness * part(layer);
  return sum;
}

// About the layers' own neutral plane.
double bending_of(Layers layers) {
  double z = 0, area = 0, first = 0, second = 0;
  for (const Layer& layer : layers) {
    const double h = layer.thickness, weight = plate_modulus(layer) * h, middle = z + h / 2;
    area += weight;
    first += weight * middle;
    second += weight * (middle * middle + h * h / 12);
    z += h;
  }
  return second - first * first / area;
}

// Its layers act in series.
Core make_core(Layers above, Layers own, Layers below) {
  const auto per = [](auto modulus) {
    return [=](const Layer& each) { return 1 / modulus(each); };
  };
  Core core{sum_over(own, [](const Layer&) { return 1; })};
  const double slip = sum_over(own, per(shear_modulus));
  for (const Layer& layer : own) {
    for (const auto& [share, time] : layer.prony)
      core.prony.push_back({share * layer.thickness / shear_modulus(layer) / slip, time});
  }
  core.modulus = core.thickness / slip;
  core.confined = core.thickness / sum_over(own, per(confined_modulus));
  core.unconfined = std::min(core.modulus * 2 / (1 - own[0].poisson), core.confined);
  // The plies give a little too. That is scaled up here, since it will relax with the core.
  const double kept = stored_share(core.prony, kImpactRate);
  const auto beside = [&](auto modulus) {
    return kept * (sum_over(above, per(modulus)) + sum_over(below, per(modulus))) / 3;
  };
  core.shear = core.thickness * core.thickness / (slip + beside(shear_modulus));
  core.plies = beside(confined_modulus);
  return core;
}

// A backsheet only goes along with the glass before it.
bool squeezes(const Core& core, Layers before, Layers behind, double backing) {
  const double spring = core.unconfined * stored_share(core.prony, kImpactRate) / core.thickness;
  const double mass = sum_over(behind, [](const Layer& each) { return each.density; });
  return bending_of(behind) > 0.005 * bending_of(before) || backing > 0.02 * spring ||
         spring < 100 * mass * kImpactRate * kImpactRate;
}

}  // namespace

double stored_share(const std::vector<Relaxation>& prony, double rate) {
  return Layer{.young = 1, .prony = prony}.young_at(rate);
}

std::vector<bool> find_cores(const std::vector<Layer>& layers) {
  const auto stiffest = [](Layers part) {
    double most = 0;
    for (const Layer& layer : part) most = std::max(most, layer.young_at(kImpactRate));
    return most;
  };
  std::vector<bool> cores;
  for (size_t i = 0; const Layer& layer : layers) {
    const auto [lesser, greater] =
        std::minmax({stiffest(Layers(layers).first(i)), stiffest(Layers(layers).subspan(i + 1))});
    const double own = layer.young_at(kImpactRate);
    cores.push_back(own < lesser && (!layer.prony.empty() || 4 * own < greater));
    ++i;
  }
  return cores;
}

Eigen::ArrayXd Core::squeeze_stiffness(const Eigen::ArrayXd& wavenumber_squared) const {
  const double surplus = confined - unconfined, escape = thickness * thickness / (12 * modulus);
  return 1 /
         (plies + thickness / (unconfined + surplus / (1 + surplus * escape * wavenumber_squared)));
}

Laminate::Laminate(const Panel& panel) {
  // Plies and cores in turn, with a ply at either end.
  const Layers all = panel.layers;
  const std::vector<bool> soft = find_cores(panel.layers);
  std::vector<Layers> runs;
  for (size_t first = 0, end = 1; first < all.size(); ++end) {
    if (end < all.size() && soft[end] == soft[first]) continue;
    runs.push_back(all.subspan(first, end - first));
    first = end;
  }
  for (size_t r = 1; r < runs.size(); r += 2) {
    Core& core = cores.emplace_back(make_core(runs[r - 1], runs[r], runs[r + 1]));
    if (squeezes(core, runs[r - 1], {runs[r + 1].begin(), all.end()}, panel.backing))
      core.squeeze = deflections++;
  }

  const int size = deflections + static_cast<int>(cores.size());
  VectorXd face = VectorXd::Zero(size), ply = VectorXd::Unit(size, 0);
  std::vector<double> plies;  // their bending stiffnesses
  for (int r = 0; const Layers run : runs) {
    const Core* core = r % 2 == 1 ? &cores[r / 2] : nullptr;
    const int squeeze = core ? core->squeeze : -1;
    if (squeeze >= 0) ply[squeeze] = 0.5;
    for (const Layer& layer : run) {
      Slice& slice = slices.emplace_back(face, face, ply.head(deflections));
      face -= layer.thickness * ply;
      if (core) face[deflections + r / 2] += layer.thickness * core->modulus / shear_modulus(layer);
      slice.back = face;
    }
    if (squeeze >= 0) ply[squeeze] = 1;
    if (!core) plies.push_back(bending_of(run));
    ++r;
  }
  ply_bending = std::reduce(plies.begin(), plies.end());
  tilts =
      deflections > 1 && std::ranges::min(std::span(plies).first(deflections)) > 0.02 * ply_bending;

  VectorXd centre = VectorXd::Zero(size);
  mean.setZero(deflections);
  membrane_along = sum_over(all, plate_modulus);
  for (size_t i = 0; const Slice& slice : slices) {
    const double share = plate_modulus(all[i]) * all[i].thickness / membrane_along;
    centre += share * (slice.front + slice.back) / 2;
    mean += share * slice.deflection;
    membrane_across += share * membrane_along * all[i++].poisson;
  }
  along = across = Eigen::MatrixXd::Zero(size, size);
  mass = tilt_by_tilt = Eigen::MatrixXd::Zero(deflections, deflections);
  tilt_by_movement.setZero(size, deflections);
  for (size_t i = 0; Slice& slice : slices) {
    const Layer& layer = all[i++];
    slice.front -= centre;
    slice.back -= centre;
    const VectorXd middle = (slice.front + slice.back) / 2, turn = slice.back - slice.front;
    const Eigen::MatrixXd own =
        plate_modulus(layer) * layer.thickness *
        (middle.lazyProduct(middle.transpose()) + turn.lazyProduct(turn.transpose()) / 12);
    const VectorXd apart = slice.deflection - mean,
                   pull = plate_modulus(layer) * layer.thickness * apart;
    tilt_by_movement += middle.lazyProduct(pull.transpose());
    tilt_by_tilt += apart.lazyProduct(pull.transpose());
    along += own;
    across += layer.poisson * own;
    mass += layer.density * layer.thickness *
            slice.deflection.lazyProduct(slice.deflection.transpose());
  }

  const auto stiffest = std::ranges::max_element(runs[0], {}, plate_modulus);
  struck_ply = stiffest->thickness;
  ignored_squeeze = sum_over({runs[0].begin(), stiffest},
                             [](const Layer& each) { return 1 / plate_modulus(each); });
}

double Laminate::bending(double wavenumber, double rate) const {
  // The shear strains take the values that cost least, one after the other.
  Eigen::MatrixXd left = along;
  for (int c = std::ssize(cores) - 1; c >= 0; --c) {
    const int i = deflections + c;
    const VectorXd column = left.col(i);
    const double own = cores[c].shear * stored_share(cores[c].prony, rate);
    left -= column.lazyProduct(column.transpose()) / (column[i] + own / (wavenumber * wavenumber));
  }
  return left(0, 0);
}

double Laminate::wavenumber(double rate) const {
  double k = 1e9;
  for (int i = 0; i < 6; ++i) k = std::pow(rate * rate * areal_mass() / bending(k, rate), 0.25);
  return k;
}

}  // namespace hailpinn
