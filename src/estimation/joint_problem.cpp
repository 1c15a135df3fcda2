#include "estimation/joint_problem.hpp"

#include <numeric>

namespace hailpinn {

JointProblem::JointProblem(Calibration start) : at_(std::move(start)) {
  layout_.shared = at_.size();
  for (const FittedRecord& record : at_.records) {
    first_offset_.push_back(layout_.shared);
    layout_.shared += std::ranges::count_if(record.sensors, &Sensor::offset_free);
  }
  first_offset_.push_back(layout_.shared);
}

std::vector<int> JointProblem::shared_of(size_t record) const {
  std::vector<int> shared(at_.size() + first_offset_[record + 1] - first_offset_[record]);
  std::iota(shared.begin(), shared.begin() + at_.size(), 0);
  std::iota(shared.begin() + at_.size(), shared.end(), first_offset_[record]);
  return shared;
}

int JointProblem::offset_column(size_t record, size_t sensor) const {
  const std::span sensors = at_.records[record].sensors;
  if (!sensors[sensor].offset_free) return -1;
  return at_.size() + std::ranges::count_if(sensors.first(sensor), &Sensor::offset_free);
}

int JointProblem::offset_index(size_t record, size_t sensor) const {
  const int column = offset_column(record, sensor);
  return column < 0 ? -1 : first_shared_ + first_offset_[record] + column - at_.size();
}

void JointProblem::share() {
  unknowns.setZero(layout_.unknowns());
  first_shared_ = layout_.unknowns() - layout_.shared;
  auto next = std::ranges::copy(at_.values, unknowns.begin() + first_shared_).out;
  for (const FittedRecord& record : at_.records) {
    for (const Sensor& sensor : record.sensors) {
      if (sensor.offset_free) *next++ = sensor.offset;
    }
  }
  for (int j = 0; j < at_.size(); ++j) {
    if (at_.parameters[j].logarithmic) logarithmic_.push_back(parameter_index(j));
  }
  const auto bounded = [](const Parameter& each) {
    return each.lower > -kInfinity || each.upper < kInfinity;
  };
  if (std::ranges::none_of(at_.parameters, bounded)) return;
  lower_.setConstant(layout_.shared, -kInfinity);
  upper_.setConstant(layout_.shared, kInfinity);
  std::ranges::transform(at_.parameters, lower_.begin(), &Parameter::lower);
  std::ranges::transform(at_.parameters, upper_.begin(), &Parameter::upper);
}

void JointProblem::read_shared(const Eigen::VectorXd& x) {
  const double* next = x.data() + first_shared_;
  for (double& value : at_.values) value = *next++;
  for (FittedRecord& record : at_.records) {
    for (Sensor& sensor : record.sensors) {
      if (sensor.offset_free) sensor.offset = *next++;
    }
  }
}

Outcome JointProblem::descend(MarquardtOptions options, History::Stage stage, History* history) {
  options.max_extrapolated_gain = 100;  // ten standard deviations
  return levenberg_marquardt(*this, options, [&](const Progress& progress) {
    const auto first = unknowns.begin() + first_shared_;
    if (history) history->steps.push_back({stage, progress.cost, {first, first + at_.size()}});
    return std::isfinite(progress.cost) ? Verdict::go_on : Verdict::stop;
  });
}

}  // namespace hailpinn
