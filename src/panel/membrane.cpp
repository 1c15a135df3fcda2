#include "panel/membrane.hpp"

namespace hailpinn {
namespace {

using Eigen::VectorXd;

constexpr std::array<Waves, 2> kSlopeWaves{
    {{Wave::cosine, Wave::sine}, {Wave::sine, Wave::cosine}}};

double dot(const Strains& a, const Strains& b) {
  return a[0].dot(b[0]) + a[1].dot(b[1]) + a[2].dot(b[2]);
}

}  // namespace

Membrane::Membrane(const Plate& plate, PointGrid& grid) : plate_(plate), grid_(grid) {
  one_ = other_ = VectorXd::Zero(plate.mesh.size());
  both_ = VectorXd::Zero(2 * one_.size());
  movements_ = speeds_ = {both_, both_};
  sum_ = tensions_ = {one_, one_, one_};
  values_.fill(grid.zeros());
  strains_.assign(plate.laminate.tilts ? plate.laminate.deflections : 1, sum_);
  slopes_ = pulls_ = std::vector(strains_.size(), Slopes{values_[0], values_[0]});
}

void Membrane::set_step(double step) {
  const double ratio = step_ > 0 ? step / step_ : 1;
  for (auto* both : {&movements_, &speeds_})
    (*both)[1] = (*both)[0] + ratio * ((*both)[1] - (*both)[0]);
  std::erase_if(structures_,
                [&](const auto& each) { return each.first != step && each.first != step_; });
  step_ = step;
  if (!structures_.contains(step))
    structures_.emplace(step, plate_.membrane(std::pow(1.5 / step, 2))).first->second.factorise();
}

// Sets tensions_.
void Membrane::stress(double stiffness, const Strains& strains) {
  const double poisson = plate_.laminate.membrane_across / plate_.laminate.membrane_along;
  tensions_[0] = stiffness * (strains[0] + poisson * strains[1]);
  tensions_[1] = stiffness * (poisson * strains[0] + strains[1]);
  tensions_[2] = stiffness * (1 - poisson) / 2 * strains[2];
}

// From the strains of the slopes alone, to the whole strains and their tensions.
void Membrane::move() {
  const Mesh& mesh = plate_.mesh;
  const double rate = 1.5 / step_, mass = plate_.laminate.areal_mass();
  Strains& strains = strains_[0];
  for (auto* pair : {&movements_, &speeds_}) {
    (*pair)[1] = (4 * (*pair)[0] - (*pair)[1]) * (1.0 / 3);
    (*pair)[0].swap((*pair)[1]);
  }
  both_.setZero();
  stress(plate_.laminate.membrane_along, strains);
  for (const int d : {0, 1}) {
    const Eigen::Index first = d * mesh.size();
    one_ =
        rate * movements_[0].segment(first, mesh.size()) + speeds_[0].segment(first, mesh.size());
    mesh.add(mass * rate, mesh.in(0, &Side::value), one_.data(), &both_[first]);
    mesh.add_transposed(-1, plate_.stretch(kMembrane, d).derivative, tensions_[d].data(),
                        &both_[first]);
    mesh.add_transposed(-1, plate_.shear(kMembrane, d).derivative, tensions_[2].data(),
                        &both_[first]);
  }
  structures_.at(step_).solve(both_);
  speeds_[0] = rate * (both_ - movements_[0]);
  movements_[0] = both_;
  for (const int d : {0, 1}) {
    const double* field = &both_[d * mesh.size()];
    mesh.add(1, plate_.stretch(kMembrane, d).derivative, field, strains[d].data());
    mesh.add(1, plate_.shear(kMembrane, d).derivative, field, strains[2].data());
  }
  stress(plate_.laminate.membrane_along, strains);
  energy_ = dot(strains, tensions_) / 2;
}

// Adds the forces of one squeeze's strain on the movements, and leaves its own tensions.
void Membrane::strain_plies(int field, const VectorXd& fields, VectorXd& forces) {
  const Laminate& laminate = plate_.laminate;
  const VectorXd shares = laminate.tilt_by_movement.col(field);
  stress(-1, strains_[field]);
  plate_.add_forces(shares, tensions_, one_, forces);
  for (const int c : {0, 1, 2}) {
    sum_[c].setZero();
    for (int f = 1; f < laminate.deflections; ++f)
      sum_[c] += laminate.tilt_by_tilt(field, f) * strains_[f][c];
  }
  energy_ += dot(sum_, tensions_) / 2;
  plate_.add_strains(shares, fields, one_, sum_);
  energy_ -= dot(sum_, tensions_);
  stress(1, sum_);
}

// Of the tensions in values_.
void Membrane::add_pull(const Slopes& slopes, Slopes& sums) {
  for (const int d : {0, 1})
    sums[d] += values_[d].cwiseProduct(slopes[d]) + values_[2].cwiseProduct(slopes[1 - d]);
}

void Membrane::step(const VectorXd& fields, VectorXd& forces) {
  const Mesh& mesh = plate_.mesh;
  const Eigen::Index size = mesh.size();
  const VectorXd& mean = plate_.laminate.mean;
  const int count = static_cast<int>(strains_.size());
  other_.setZero();
  for (int f = 0; f < mean.size(); ++f) other_ += mean[f] * fields.segment(f * size, size);
  for (int f = 0; f < count; ++f) {
    for (const int d : {0, 1}) {
      one_.setZero();
      mesh.add(1, mesh.in(d, &Side::slope), f == 0 ? other_.data() : &fields[f * size],
               one_.data());
      grid_.evaluate(one_.data(), kSlopeWaves[d], slopes_[f][d]);
      pulls_[f][d].setZero();
    }
    const Slopes &own = slopes_[f], &common = slopes_[0];
    // Between the plies, a slope is stiffer than their core, and would outrun the step. That small
    // strain therefore follows with a lag.
    const float kept = f == 0 ? 0 : 0.75F, half = f == 0 ? 0.5F : 1 - kept;
    for (const int d : {0, 1}) values_[d] = half * common[d].cwiseProduct(own[d]);
    values_[2] = half * (common[0].cwiseProduct(own[1]) + common[1].cwiseProduct(own[0]));
    for (const int c : {0, 1, 2}) {
      strains_[f][c] *= kept;
      grid_.add_integrals(values_[c], kStrainWaves[c], strains_[f][c].data());
    }
  }
  for (int f = 0; f < count; ++f) {
    f == 0 ? move() : strain_plies(f, fields, forces);
    for (const int c : {0, 1, 2}) grid_.evaluate(tensions_[c].data(), kStrainWaves[c], values_[c]);
    if (f == 0) tension_ = values_[0].cwiseMax(values_[1]).maxCoeff();
    add_pull(slopes_[f], pulls_[0]);
    if (f > 0) add_pull(slopes_[0], pulls_[f]);
  }
  other_.setZero();
  for (int f = 0; f < count; ++f) {
    for (const int d : {0, 1}) {
      one_.setZero();
      grid_.add_integrals(pulls_[f][d], kSlopeWaves[d], one_.data());
      mesh.add_transposed(-1, mesh.in(d, &Side::slope), one_.data(),
                          f == 0 ? other_.data() : &forces[f * size]);
    }
  }
  for (int f = 0; f < mean.size(); ++f) forces.segment(f * size, size) += mean[f] * other_;
}

VectorXd Membrane::shares(int layer) const {
  VectorXd shares = plate_.laminate.slices[layer].deflection - plate_.laminate.mean;
  shares[0] = 1;
  return shares.head(std::ssize(strains_));
}

double Membrane::energy() const {
  const Mesh& mesh = plate_.mesh;
  double squares = 0;
  for (const int d : {0, 1}) {
    squares += Rows<double>::Map(&speeds_[0][d * mesh.size()], mesh.rows(), mesh.columns())
                   .topLeftCorner(mesh.rows() - 2, mesh.columns() - 2)
                   .squaredNorm();
  }
  return energy_ + plate_.laminate.areal_mass() * squares / 2;
}

}  // namespace hailpinn
