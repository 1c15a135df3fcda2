#pragma once

// A plate in time, by Bossak's form of Newmark's method. The membrane acts on the predictor, so
// each step is one solve with a matrix that stays.

#include "panel/membrane.hpp"
#include "panel/stone.hpp"

namespace hailpinn {

class Stepper {
 public:
  // It refers to both. The load's disc is centred `at` that place.
  Stepper(const Plate& plate, PointGrid& grid, const Place& at);

  // The first half of a step: all but the force on the disc.
  Give predict(double step, double radius);
  void finish(double force);

  [[nodiscard]] const Eigen::VectorXd& fields() const { return fields_; }
  [[nodiscard]] const std::optional<Membrane>& membrane() const { return membrane_; }
  [[nodiscard]] double deflection() const { return deflection_; }  // over the disc
  // Beyond it, the tension as it now is would make the method unstable.
  [[nodiscard]] double longest_step() const;
  // Of the whole panel: the work done on it, and what it holds or its cores have taken.
  [[nodiscard]] double work() const { return work_; }
  [[nodiscard]] double energy() const;

 private:
  // The past of one field of a viscoelastic core.
  struct Memory {
    int core;
    Eigen::Index first;
    Eigen::ArrayXd springs, force;
    std::vector<Eigen::ArrayXd> strains;  // by term: what has not yet relaxed
  };
  struct Equations {
    Structure structure;
    std::vector<double> factors;  // by core
    std::vector<std::vector<std::array<double, 2>>>
        terms;  // what each keeps of its strain, and of a change
  };

  [[nodiscard]] double shift(double step) const;
  void set_step(double step);
  void remember();

  const Plate& plate_;
  Place at_;
  // Under tension, waves that are too quick for the step would build up. Alpha damps them, and a
  // beta above its least value lets bending keep them stable.
  double alpha_, gamma_, beta_;
  std::optional<Membrane> membrane_;
  std::map<double, Equations> by_step_;
  Equations* equations_ = nullptr;
  std::vector<Memory> memories_;
  double step_ = 0, radius_ = 0, force_ = 0, deflection_ = 0, work_ = 0, core_work_ = 0;
  Eigen::VectorXd fields_, before_, predictor_, speeds_, accelerations_;
  Eigen::VectorXd inertia_;          // what the past adds to the step's forces, per mass
  Eigen::VectorXd pull_;             // of the membrane
  Eigen::VectorXd disc_, response_;  // to a unit force on it
};

}  // namespace hailpinn
