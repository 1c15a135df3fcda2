#pragma once

// What the two forward models of shooting share. One is for the bare oscillator, and the other for
// all that a typed law and a rig can add, at about twice the cost.

#include "inverse/setup.hpp"

namespace hailpinn {

// One initial value problem of a fit: from a knot to the next, or to the end of the record.
struct Leg {
  Knot start;
  double end;
  bool by_onset, by_u, by_v;  // what the two lanes of the start are derivatives by
  double tolerance;           // the error allowed in a step, as a share of the motion
  bool hasty = false;         // see Motion
};

class ShootingModel : public ForwardModel {
 public:
  // Of the estimate, only what a calibration lacks counts, such as the times of the knots.
  ShootingModel(std::shared_ptr<const Setup> setup, const Estimate& estimate, double tightness);

  [[nodiscard]] RecordLayout layout(size_t r, const FittedRecord& record) const override;
  [[nodiscard]] std::string failure_message() const override;
  [[nodiscard]] std::vector<SystematicError> systematic_errors(
      const Calibration& at) const override;

  [[nodiscard]] Estimate estimate(const Calibration& at) const;

 protected:
  [[nodiscard]] Motion motion(size_t r, const FittedRecord& record) const;
  // Of a constraint that ties a knot to this many samples before it, over the state's size.
  [[nodiscard]] static double tie(double tightness, const Track& track, const Motion& motion,
                                  int count) {
    return tightness * std::sqrt(count) / noise_share(track, motion);
  }

  std::shared_ptr<const Setup> setup_;
  std::vector<Motion> motions_;
  bool own_gains_;
  std::vector<std::vector<Segment>> segments_;  // by track; the last of each has one constraint
  double tightness_;
};

std::vector<Leg> legs_of(const System& system, const Track& track, const Motion& motion);

}  // namespace hailpinn
