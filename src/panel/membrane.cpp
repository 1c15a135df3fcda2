#include "panel/membrane.hpp"

namespace hailpinn {
namespace {

using Eigen::VectorXd;

constexpr std::array<Waves, 2> kSlopeWaves{
    {{Wave::cosine, Wave::sine}, {Wave::sine, Wave::cosine}}};

}  // namespace

Membrane::Membrane(const Plate& plate, PointGrid& grid)
    : plate_(plate), grid_(grid), product_(grid.zeros()) {
  mean_ = slope_ = VectorXd::Zero(plate.mesh.size());
  work_ = VectorXd::Zero(2 * mean_.size());
  movements_ = speeds_ = {work_, work_};
  strains_ = tensions_ = {mean_, mean_, mean_};
  slopes_.fill(product_);
  values_.fill(product_);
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

void Membrane::find_tensions() {
  const double along = plate_.laminate.membrane_along, across = plate_.laminate.membrane_across;
  tensions_[0] = along * strains_[0] + across * strains_[1];
  tensions_[1] = across * strains_[0] + along * strains_[1];
  tensions_[2] = (along - across) / 2 * strains_[2];
}

// From the strains of the slopes alone, to the whole strains.
void Membrane::move() {
  const Mesh& mesh = plate_.mesh;
  const double rate = 1.5 / step_, mass = plate_.laminate.areal_mass();
  for (auto* both : {&movements_, &speeds_}) {
    (*both)[1] = (4 * (*both)[0] - (*both)[1]) / 3;
    (*both)[0].swap((*both)[1]);
  }
  // The end values have no mass.
  work_.setZero();
  find_tensions();
  for (const int d : {0, 1}) {
    const Eigen::Index first = d * mesh.size();
    slope_ =
        rate * movements_[0].segment(first, mesh.size()) + speeds_[0].segment(first, mesh.size());
    mesh.add(mass * rate, mesh.in(0, &Side::value), slope_.data(), &work_[first]);
    mesh.add_transposed(-1, plate_.stretch(kMembrane, d).derivative, tensions_[d].data(),
                        &work_[first]);
    mesh.add_transposed(-1, plate_.shear(kMembrane, d).derivative, tensions_[2].data(),
                        &work_[first]);
  }
  structures_.at(step_).solve(work_);
  speeds_[0] = rate * (work_ - movements_[0]);
  movements_[0] = work_;
  for (const int d : {0, 1}) {
    const double* field = &work_[d * mesh.size()];
    mesh.add(1, plate_.stretch(kMembrane, d).derivative, field, strains_[d].data());
    mesh.add(1, plate_.shear(kMembrane, d).derivative, field, strains_[2].data());
  }
  find_tensions();
}

void Membrane::step(const VectorXd& deflections, VectorXd& forces) {
  const Mesh& mesh = plate_.mesh;
  const VectorXd& shares = plate_.laminate.mean;
  mean_.setZero();
  for (int f = 0; f < shares.size(); ++f)
    mean_ += shares[f] * deflections.segment(f * mesh.size(), mesh.size());
  for (const int d : {0, 1}) {
    slope_.setZero();
    mesh.add(1, mesh.in(d, &Side::slope), mean_.data(), slope_.data());
    grid_.evaluate(slope_.data(), kSlopeWaves[d], slopes_[d]);
  }
  for (const int c : {0, 1, 2}) {
    product_ = (c < 2 ? 0.5F : 1.0F) * slopes_[c % 2].cwiseProduct(slopes_[c > 0]);
    strains_[c].setZero();
    grid_.add_integrals(product_, kStrainWaves[c], strains_[c].data());
  }
  move();
  for (const int c : {0, 1, 2}) grid_.evaluate(tensions_[c].data(), kStrainWaves[c], values_[c]);
  tension_ = values_[0].cwiseMax(values_[1]).maxCoeff();
  mean_.setZero();
  for (const int d : {0, 1}) {
    product_ = values_[d].cwiseProduct(slopes_[d]) + values_[2].cwiseProduct(slopes_[1 - d]);
    slope_.setZero();
    grid_.add_integrals(product_, kSlopeWaves[d], slope_.data());
    mesh.add_transposed(-1, mesh.in(d, &Side::slope), slope_.data(), mean_.data());
  }
  for (int f = 0; f < shares.size(); ++f)
    forces.segment(f * mesh.size(), mesh.size()) += shares[f] * mean_;
}

double Membrane::energy() const {
  const Mesh& mesh = plate_.mesh;
  double twice = 0;
  for (const int c : {0, 1, 2}) twice += strains_[c].dot(tensions_[c]);
  for (const int d : {0, 1}) {
    twice += plate_.laminate.areal_mass() *
             Rows<double>::Map(&speeds_[0][d * mesh.size()], mesh.rows(), mesh.columns())
                 .topLeftCorner(mesh.rows() - 2, mesh.columns() - 2)
                 .squaredNorm();
  }
  return twice / 2;
}

}  // namespace hailpinn
