#pragma once

#include "estimation/joint_problem.hpp"

namespace hailpinn {

// The least-squares problem of a forward model. Each sample gives the row (model - measured) /
// noise, and each constraint and prior one more. A block is a segment, and its own unknowns are the
// states. Where the model has no answer, the rows are infinite.
class OutputError final : public JointProblem {
 public:
  explicit OutputError(Calibration start);

  void evaluate(const Eigen::VectorXd& x, Eigen::VectorXd& rows,
                std::span<Rows<double>> jacobians) override;

  // At the present unknowns.
  const Calibration& calibration();
  Eigen::VectorXd rows();

  // Has the damping of a descent fall on the parameters by their scales, and hardly on the rest.
  void damp_by_scales();

  // One sensor's part of a vector of rows, by sample. It is 0 where a sample is not used.
  [[nodiscard]] std::vector<double> series(const Eigen::VectorXd& rows, size_t record,
                                           size_t sensor) const;
  // The way back, which leaves the other rows as they are.
  void set_series(Eigen::VectorXd& rows, size_t record, size_t sensor, Values series) const;
  // The rows that are not samples: the constraints, then the priors.
  [[nodiscard]] std::vector<double> other_rows(const Eigen::VectorXd& rows) const;
  [[nodiscard]] bool uses(size_t record, size_t sensor, int sample) const;
  [[nodiscard]] int used(size_t record, size_t sensor) const;
  // The unknowns that one sensor has to pay for, on average.
  [[nodiscard]] double freedom(size_t record) const;
  [[nodiscard]] int state_index(size_t record) const { return places_[record].state; }

 private:
  struct Place : RecordLayout {
    int block, row, state;  // the record's first
  };

  void read(const Eigen::VectorXd& x);
  void weigh(size_t record, double* rows, std::span<Rows<double>> jacobians) const;

  std::vector<Place> places_;           // by record, and one more for the priors
  Eigen::VectorXd last_x_, last_rows_;  // a descent mostly ends where it last evaluated
};

}  // namespace hailpinn
