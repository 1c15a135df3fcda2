#include "panel/frequencies.hpp"

#include <numbers>

#include "base/random.hpp"
#include "panel/eigenpairs.hpp"
#include "panel/grading.hpp"
#include "panel/plate.hpp"

namespace hailpinn {
namespace {

using Eigen::VectorXd;

// The Rayleigh-Ritz method on a block Krylov space of the shifted inverse.
class Krylov {
 public:
  Krylov(const Plate& plate, double shift, const std::vector<double>& factors)
      : plate_(plate), shift_(shift), structure_(plate.bending(shift, factors)) {
    structure_.factorise();
    // Symmetry gives equal frequencies, of which each start finds only one.
    constexpr int kBlock = 4;
    Random random(1, Purpose::starts);
    const Eigen::Index columns = plate.mesh.columns();
    for (int b = 0; b < kBlock; ++b) {
      VectorXd start = VectorXd::Zero(plate.moving());
      // The first wave of each side has no sine.
      for (Eigen::Index i = 1; i < plate.mesh.sides[0].waves(); ++i) {
        for (Eigen::Index j = 1; j < columns - 2; ++j)
          start[i * columns + j] = random.uniform(-1, 1);
      }
      images_.push_back(image_of(momenta_of(start)));
    }
  }

  void grow(size_t size) {
    while (basis_.size() < size) {
      VectorXd next = images_[basis_.size()];
      for (int pass = 0; pass < 2; ++pass) {
        for (size_t i = 0; i < basis_.size(); ++i) next -= momenta_[i].dot(next) * basis_[i];
      }
      const VectorXd momenta = momenta_of(next);
      const double length = std::sqrt(momenta.dot(next));
      basis_.emplace_back(next / length);
      images_.push_back(image_of(momenta_.emplace_back(momenta / length)));
    }
  }

  // The squares of the angular frequencies, from the lowest up.
  [[nodiscard]] VectorXd squares() const {
    const Eigen::Index size = std::ssize(basis_), first = std::ssize(images_) - size;
    Eigen::MatrixXd reduced = Eigen::MatrixXd::Zero(size, size);
    // Further from the diagonal, the basis is orthogonal to the images.
    for (Eigen::Index i = 0; i < size; ++i) {
      for (Eigen::Index j = std::max<Eigen::Index>(i - first, 0); j <= i; ++j)
        reduced(i, j) = reduced(j, i) = momenta_[i].dot(images_[first + j]);
    }
    return eigenvalues(reduced).reverse().array().abs().inverse() - shift_;
  }

 private:
  [[nodiscard]] VectorXd momenta_of(const VectorXd& speeds) const {
    VectorXd momenta = VectorXd::Zero(speeds.size());
    plate_.add_momenta(1, speeds.data(), momenta.data());
    return momenta;
  }
  VectorXd image_of(const VectorXd& momenta) {
    VectorXd all = VectorXd::Zero(plate_.size());
    all.head(momenta.size()) = momenta;
    structure_.solve(all);
    return all.head(momenta.size());
  }

  const Plate& plate_;
  double shift_;
  Structure structure_;
  std::vector<VectorXd> basis_, momenta_, images_;
};

// Angular, with the cores as they are at `rate`.
VectorXd elastic_rates(const Plate& plate, int count, double rate, double scale) {
  const Laminate& laminate = plate.laminate;
  std::vector<double> factors;
  factors.reserve(laminate.cores.size());
  for (const Core& core : laminate.cores) factors.push_back(stored_share(core.prony, rate));
  // A backing crowds the frequencies just above its own, unless a frame's mass spreads them.
  const bool framed = std::ranges::contains(plate.panel.edges, Edge::frame);
  const double floor =
      framed || laminate.deflections > 1 ? 0 : 0.99 * plate.panel.backing / laminate.areal_mass();
  Krylov krylov(plate, scale * scale - floor, factors);
  const Eigen::Index most =
      (plate.mesh.sides[0].waves() - 1) * (plate.mesh.sides[1].waves() - 1) * 3 / 4;
  VectorXd found = VectorXd::Zero(count);
  for (Eigen::Index size = std::min<Eigen::Index>(3 * count + 6, most);;
       size = std::min(size + size / 3, most)) {
    krylov.grow(size);
    const VectorXd squares = krylov.squares();
    const Eigen::Index rigid = (squares.head(3).array() < 1e-5 * scale * scale).count();
    const VectorXd before = std::exchange(found, squares.segment(rigid, count).cwiseSqrt());
    if (size == most || size > 300 || ((before - found).array().abs() < 2e-3 * found.array()).all())
      return found;
  }
}

}  // namespace

std::vector<double> natural_frequencies(const Panel& panel, int count) {
  const Laminate laminate(panel);
  const Plate plate{panel, laminate, grade_for_modes(panel).mesh()};
  const double wavenumber = std::numbers::pi / std::ranges::max(panel.size);
  const double scale = wavenumber * wavenumber *
                       std::sqrt(laminate.bending(wavenumber, kImpactRate) / laminate.areal_mass());
  VectorXd rates = elastic_rates(plate, count, scale, scale);
  if (std::ranges::any_of(laminate.cores, [](const Core& each) { return !each.prony.empty(); })) {
    // Each lies between its values with the moduli at the two ends, in the logarithm of the rate.
    const double top = std::max(rates[count - 1], 2 * scale);
    const VectorXd stiffer = elastic_rates(plate, count, top, scale);
    for (int i = 0; i < count; ++i)
      rates[i] =
          std::lerp(rates[i], stiffer[i], std::log(stiffer[i] / scale) / std::log(top / scale));
    std::ranges::sort(rates);
  }
  rates /= 2 * std::numbers::pi;
  return {rates.begin(), rates.end()};
}

}  // namespace hailpinn
