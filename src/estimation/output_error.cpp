#include "estimation/output_error.hpp"

#include <numeric>

#include "kernels/block_normal.hpp"

namespace hailpinn {

using Eigen::VectorXd;

OutputError::OutputError(Calibration start) : JointProblem(std::move(start)) {
  int row = 0, state = 0;
  for (size_t r = 0; const FittedRecord& record : at_.records) {
    places_.push_back({at_.model->layout(r, record), int(layout_.blocks.size()), row, state});
    for (const auto& [first, count, states, link, constraints] : places_[r].segments) {
      const int rows = count * static_cast<int>(record.sensors.size()) + constraints;
      layout_.blocks.push_back({rows, states, link, shared_of(r)});
      row += rows;
      state += states;
    }
    ++r;
  }
  places_.push_back({{}, int(layout_.blocks.size()), row, state});
  Block priors;
  for (int j = 0; j < at_.size(); ++j) {
    if (at_.parameters[j].prior) priors.shared.push_back(j);
  }
  priors.rows = std::ssize(priors.shared);
  if (priors.rows > 0) layout_.blocks.push_back(std::move(priors));
  share();
  for (size_t r = 0; const FittedRecord& record : at_.records)
    std::ranges::copy(record.states, unknowns.begin() + places_[r++].state);
}

void OutputError::read(const VectorXd& x) {
  read_shared(x);
  for (size_t r = 0; FittedRecord& record : at_.records)
    std::copy_n(x.begin() + places_[r++].state, record.states.size(), record.states.begin());
}

// From the model's signals to rows.
void OutputError::weigh(size_t r, double* rows, std::span<Rows<double>> jacobians) const {
  for (size_t b = 0; const Segment& segment : places_[r].segments) {
    for (int c = 0; const Sensor& sensor : at_.records[r].sensors) {
      const double* measured = sensor.measured.data() + segment.first;
      const double weight = 1 / sensor.noise, offset = sensor.offset;
      const int count = segment.count, first_row = c * count;
      double* part = rows + first_row;
#pragma omp simd
      for (int i = 0; i < count; ++i)
        part[i] = std::isnan(measured[i]) ? 0 : weight * (part[i] - (measured[i] - offset));
      if (!jacobians.empty()) {
        Rows<double>& jacobian = jacobians[b];
        const int column = offset_column(r, c), shared = segment.states + segment.link;
        const Eigen::Index stride = jacobian.cols();
        double* line = jacobian.data() + first_row * stride;
        for (int i = 0; i < count; ++i, line += stride) {
          const double factor = std::isnan(measured[i]) ? 0 : weight;
          for (int j = 0; j < stride; j += kLanes<double>) store(line + j, factor * load(line + j));
          if (column >= 0) line[shared + column] = factor;
        }
      }
      for (const auto& [blinded, sample] : places_[r].blind) {
        const int i = sample - segment.first;
        if (blinded != c || i < 0 || i >= count) continue;
        part[i] = 0;
        if (!jacobians.empty()) jacobians[b].row(first_row + i).setZero();
      }
      ++c;
    }
    rows += layout_.blocks[places_[r].block + b++].rows;
  }
}

void OutputError::evaluate(const VectorXd& x, VectorXd& rows, std::span<Rows<double>> jacobians) {
  read(x);
  for (int i = 0, j = 0; const Parameter& parameter : at_.parameters) {
    const double value = at_.values[j++];
    if (!parameter.prior) continue;
    if (!jacobians.empty()) jacobians.back()(i, i) = 1 / parameter.prior->sd;
    rows[places_.back().row + i++] = (value - parameter.prior->mean) / parameter.prior->sd;
  }
  for (size_t r = 0; r < at_.records.size(); ++r) {
    const Place &place = places_[r], &next = places_[r + 1];
    const std::span outputs(rows.data() + place.row, rows.data() + next.row);
    const auto own =
        jacobians.empty() ? jacobians : jacobians.subspan(place.block, next.block - place.block);
    if (!at_.model->evaluate(at_.values, r, at_.records[r], outputs, own)) {
      rows.setConstant(kInfinity);
      break;
    }
    weigh(r, outputs.data(), own);
  }
  if (!jacobians.empty()) return;
  last_x_ = x;
  last_rows_ = rows;
}

const Calibration& OutputError::calibration() {
  read(unknowns);
  return at_;
}

VectorXd OutputError::rows() {
  if (last_x_.size() > 0 && last_x_ == unknowns) return last_rows_;
  VectorXd result(layout_.rows());
  evaluate(unknowns, result, {});
  return result;
}

// A parameter that hardly shows asks for vast steps, and damping all unknowns alike to stop that
// would bring the rest to a halt.
void OutputError::damp_by_scales() {
  BlockNormal normal(layout_);
  VectorXd rows(layout_.rows());
  evaluate(unknowns, rows, normal.jacobians());
  normal.form_grams();
  damping_scale_ = 1e-10 * normal.diagonal();
  for (int j = 0; j < at_.size(); ++j)
    damping_scale_[parameter_index(j)] += std::pow(at_.parameters[j].scale.value_or(kInfinity), -2);
}

std::vector<double> OutputError::series(const VectorXd& rows, size_t record, size_t sensor) const {
  std::vector<double> result(at_.records[record].time.size());
  const Place& place = places_[record];
  for (int b = place.block, row = place.row; const Segment& segment : place.segments) {
    std::copy_n(rows.data() + row + sensor * segment.count, segment.count,
                result.data() + segment.first);
    row += layout_.blocks[b++].rows;
  }
  return result;
}

void OutputError::set_series(VectorXd& rows, size_t record, size_t sensor, Values series) const {
  const Place& place = places_[record];
  for (int b = place.block, row = place.row; const Segment& segment : place.segments) {
    double* part = rows.data() + row + sensor * segment.count;
    for (int i = segment.first; i < segment.first + segment.count; ++i)
      *part++ = uses(record, sensor, i) ? series[i] : 0;
    row += layout_.blocks[b++].rows;
  }
}

std::vector<double> OutputError::other_rows(const VectorXd& rows) const {
  std::vector<double> others;
  auto end = rows.begin();
  for (int b = 0; const Place& place : places_) {
    for (const Segment& segment : place.segments) {
      end += layout_.blocks[b++].rows;
      others.insert(others.end(), end - segment.constraints, end);
    }
  }
  others.insert(others.end(), end, rows.end());
  return others;
}

bool OutputError::uses(size_t record, size_t sensor, int sample) const {
  return !std::isnan(at_.records[record].sensors[sensor].measured[sample]) &&
         std::ranges::count(places_[record].blind, std::pair<int, int>(sensor, sample)) == 0;
}

int OutputError::used(size_t record, size_t sensor) const {
  const Values measured = at_.records[record].sensors[sensor].measured;
  int count = count_present(measured);
  for (const auto& [blinded, sample] : places_[record].blind)
    count -= blinded == static_cast<int>(sensor) && !std::isnan(measured[sample]);
  return count;
}

double OutputError::freedom(size_t record) const {
  const auto& sensors = at_.records[record].sensors;
  const auto own =
      places_[record].free_states + std::ranges::count_if(sensors, &Sensor::offset_free);
  return (static_cast<double>(own) + at_.size() / static_cast<double>(at_.records.size())) /
         static_cast<double>(sensors.size());
}

}  // namespace hailpinn
