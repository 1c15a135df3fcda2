#include "panel/stepper.hpp"

namespace hailpinn {

using Eigen::ArrayXd;
using Eigen::VectorXd;

Stepper::Stepper(const Plate& plate, PointGrid& grid, const Place& at)
    : plate_(plate),
      at_(at),
      alpha_(plate.panel.large ? -0.1 : 0),
      gamma_(0.5 - alpha_),
      beta_(gamma_ / 2 + 0.05) {
  if (plate.panel.large) membrane_.emplace(plate, grid);
  fields_ = before_ = response_ = pull_ = VectorXd::Zero(plate.size());
  // The membrane needs the shear strains predicted too, if the plies strain each other.
  const bool all = plate.panel.large && plate.laminate.tilts;
  predictor_ = speeds_ = accelerations_ = VectorXd::Zero(all ? plate.size() : plate.moving());
  disc_.resize(plate.mesh.size());
  const ArrayXd zero = ArrayXd::Zero(disc_.size());
  for (int c = 0; const Core& core : plate.laminate.cores) {
    for (auto& [field, springs] : plate.springs_of(c)) {
      if (!core.prony.empty())
        memories_.emplace_back(c, field * disc_.size(), std::move(springs), zero,
                               std::vector(core.prony.size(), zero));
    }
    ++c;
  }
}

double Stepper::shift(double step) const { return (1 - alpha_) / (beta_ * step * step); }

void Stepper::set_step(double step) {
  std::erase_if(by_step_,
                [&](const auto& each) { return each.first != step && each.first != step_; });
  step_ = step;
  radius_ = 0;
  if (membrane_) membrane_->set_step(step);
  if (!by_step_.contains(step)) {
    std::vector<double> factors;
    decltype(Equations::terms) terms;
    for (const Core& core : plate_.laminate.cores) {
      // Exact for a strain that is straight over the step.
      double& factor = factors.emplace_back(1);
      auto& own = terms.emplace_back();
      for (const auto& [share, time] : core.prony) {
        own.push_back({std::exp(-step / time), -std::expm1(-step / time) * time / step});
        factor -= share * (1 - own.back()[1]);
      }
    }
    by_step_.emplace(step, Equations{plate_.bending(shift(step), factors), factors, terms})
        .first->second.structure.factorise();
  }
  equations_ = &by_step_.at(step);
}

Give Stepper::predict(double step, double radius) {
  if (step != step_) set_step(step);
  if (radius != std::exchange(radius_, radius)) {
    plate_.mesh.disc(at_, radius, disc_.data());
    response_.setZero();
    response_.head(disc_.size()) = plate_.mesh.share() * disc_;
    equations_->structure.solve(response_);
  }
  before_.swap(fields_);
  predictor_ =
      before_.head(speeds_.size()) + step * (speeds_ + (0.5 - beta_) * step * accelerations_);
  speeds_ += (1 - gamma_) * step * accelerations_;
  fields_.setZero();
  if (membrane_) {
    pull_.setZero();
    membrane_->step(predictor_, pull_);
    fields_ = pull_;
  }
  inertia_ = shift(step) * predictor_ - alpha_ * accelerations_;
  plate_.add_momenta(1, inertia_.data(), fields_.data());
  for (const Memory& memory : memories_) {
    auto forces = fields_.segment(memory.first, disc_.size()).array();
    const auto& prony = plate_.laminate.cores[memory.core].prony;
    double carried = 0;
    for (size_t i = 0; const auto& [kept, gained] : equations_->terms[memory.core]) {
      forces -= prony[i].share * kept * memory.springs * memory.strains[i];
      carried += prony[i++].share * gained;
    }
    forces += carried * memory.springs * before_.segment(memory.first, disc_.size()).array();
  }
  equations_->structure.solve(fields_);

  const auto mean = [&](const VectorXd& all) { return disc_.dot(all.head(disc_.size())); };
  const double free = mean(fields_), compliance = mean(response_), rate = gamma_ / (beta_ * step);
  return {free, mean(speeds_) + rate * (free - mean(predictor_)), compliance, rate * compliance};
}

void Stepper::remember() {
  for (Memory& memory : memories_) {
    const auto now = fields_.segment(memory.first, disc_.size()).array();
    const ArrayXd change = now - before_.segment(memory.first, disc_.size()).array();
    const auto& prony = plate_.laminate.cores[memory.core].prony;
    ArrayXd force = stored_share(prony, 0) * now;
    for (size_t i = 0; const auto& [kept, gained] : equations_->terms[memory.core]) {
      memory.strains[i] = kept * memory.strains[i] + gained * change;
      force += prony[i].share * memory.strains[i];
      ++i;
    }
    force *= memory.springs;
    core_work_ += ((force + memory.force) * change).sum() / 2;
    memory.force.swap(force);
  }
}

void Stepper::finish(double force) {
  if (force != 0) fields_ += force * response_;
  accelerations_ = (fields_.head(speeds_.size()) - predictor_) * (1 / (beta_ * step_ * step_));
  speeds_ += gamma_ * step_ * accelerations_;
  remember();
  deflection_ = disc_.dot(fields_.head(disc_.size()));
  work_ += (force + force_) / 2 * (deflection_ - disc_.dot(before_.head(disc_.size())));
  force_ = force;
}

// For a wave of any length, 4 mass / step^2 + (4 beta - 2 gamma) D k^4 must outweigh tension x k^2.
double Stepper::longest_step() const {
  const Laminate& laminate = plate_.laminate;
  constexpr double kSafety = 0.7;
  return kSafety * 4 *
         std::sqrt((4 * beta_ - 2 * gamma_) * laminate.ply_bending * laminate.areal_mass()) /
         (membrane_ ? std::max(membrane_->tension(), 0.0) : 0);
}

// The elastic energy of bending is half the work of the forces that it balances.
double Stepper::energy() const {
  VectorXd momenta = VectorXd::Zero(speeds_.size()), balanced = pull_;
  plate_.add_momenta(1, speeds_.data(), momenta.data());
  plate_.add_momenta(1, inertia_.data(), balanced.data());
  plate_.add_momenta(-shift(step_), fields_.data(), balanced.data());
  double twice = momenta.dot(speeds_) + balanced.dot(fields_);
  for (const Memory& memory : memories_)
    twice -= memory.force.matrix().dot(fields_.segment(memory.first, disc_.size()));
  return force_ * deflection_ / 2 +
         (twice / 2 + core_work_ + (membrane_ ? membrane_->energy() : 0)) / plate_.mesh.share();
}

}  // namespace hailpinn
