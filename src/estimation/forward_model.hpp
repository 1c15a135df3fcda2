#pragma once

// The two seams of estimation. Fitting, covariance, profiles, bootstrap, design and assessment know
// only a list of Parameters and a ForwardModel, and nothing of what those stand for.

#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>

#include "estimation/series.hpp"
#include "kernels/least_squares.hpp"

namespace hailpinn {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNotKnown = std::numeric_limits<double>::quiet_NaN();

// A number that all records share and that a fit seeks: a coefficient, an exponent, a modulus.
struct Parameter {
  struct Prior {
    double mean, sd;
  };

  std::string name;
  double lower = -kInfinity, upper = kInfinity;  // equal bounds hold it
  // The change over which the model stays about linear in it, which may be infinite. If any
  // parameter has one, a fit damps its steps by these scales, and otherwise by the Jacobian's.
  std::optional<double> scale;
  std::optional<Prior> prior;  // Gaussian; it counts as one more measurement
  // The model is nearer to linear in its logarithm, so steps and intervals are factors. It is not
  // 0.
  bool logarithmic = false;

  [[nodiscard]] double moved(double value, double by) const {
    return logarithmic ? value * std::exp(by / value) : value + by;
  }
};

// One signal of a record: measured = the model's signal + offset + noise.
struct Sensor {
  Values measured;  // at each time of the record; NaN where a sample is missing
  double size = 0;  // the RMS about the offset, roughly
  double offset = 0;
  bool offset_free = false;
  double noise = 0;  // its standard deviation
};

// One record, and all that is estimated of it alone.
struct FittedRecord {
  Values time;
  double step = 0;  // the usual one between samples
  std::vector<Sensor> sensors;
  std::vector<double> states;  // the model's own unknowns, such as a start; segment after segment
  // What is known of some states beforehand, by their index. The model makes a constraint of each.
  std::vector<std::pair<int, Parameter::Prior>> priors;
};

// Consecutive samples of a record that depend on the parameters and on a few states of their own.
// Most models have one segment a record. Multiple shooting has many, and ties them by constraints.
struct Segment {
  int first = 0, count = 0;  // samples
  int states = 0;
  int link = 0;         // how many of the next segment's states its constraints depend on
  int constraints = 0;  // values that should be 0, each divided by its standard deviation
};

struct RecordLayout {
  std::vector<Segment> segments;  // in order, and covering every sample
  int free_states = 0;            // how many states the samples have to pay for
  // Pairs of a sensor and a sample that the model cannot speak for, as beside a jump.
  std::vector<std::pair<int, int>> blind;
};

// Something that follows from a fit, such as a peak force.
struct DerivedQuantity {
  double value = 0;
  std::vector<double> gradient;  // by the states of the record's first segment, then the parameters
};

class ForwardModel;

// A model, the records that it is fitted to, and the present values of all that is sought. It
// refers to the records' samples, and is cheap to copy.
struct Calibration {
  std::shared_ptr<const ForwardModel> model;
  std::vector<Parameter> parameters;
  std::vector<double> values;  // of the parameters
  std::vector<FittedRecord> records;

  [[nodiscard]] int size() const { return static_cast<int>(values.size()); }
  // Changes the values, as far as their bounds allow.
  void move(const Eigen::VectorXd& by);
};

// An error in what a model was told, such as a clock's rate. It moves the optimum, but the records
// cannot show it, so it is added to the uncertainty and not fitted.
struct SystematicError {
  double step = 1;  // in standard deviations: small enough for central differences
  // The same fit, under a model with so many standard deviations of this error.
  std::function<Calibration(double deviations)> shifted;
  bool only_if_hidden = false;  // it counts only as far as the residual would not show it
};

// Turns parameters into the signals that sensors would read. It knows each record's conditions,
// such as its speed and load, by the record's index in the Calibration. It is never changed by a
// fit, and may be called from several threads.
class ForwardModel {
 public:
  virtual ~ForwardModel() = default;

  // Only `blind` may depend on the present states. It is asked once for each descent.
  [[nodiscard]] virtual RecordLayout layout(size_t index, const FittedRecord& record) const = 0;

  // Writes all `outputs` of one record, segment after segment. A segment's are its samples for each
  // sensor in turn, then its constraints. Signals are in the sensors' units and without offsets.
  //
  // `jacobians` is empty, or has a matrix for each segment with a row for each output. Its columns
  // are the segment's states, the linked ones, and all parameters; leave any further ones alone. An
  // entry that is ever written must be written in every call, and the others stay 0. A state with
  // a column of zeros is never moved.
  //
  // The parameters are within their bounds. Returns false where the model has no answer; the fit
  // then tries a shorter step. It may throw only Interrupted.
  virtual bool evaluate(Values parameters, size_t index, const FittedRecord& record,
                        std::span<double> outputs, std::span<Rows<double>> jacobians) const = 0;

  // For the user, if there is no answer even where a fit starts.
  [[nodiscard]] virtual std::string failure_message() const = 0;

  // As many for each record. They get intervals from the covariance and from the bootstrap.
  [[nodiscard]] virtual std::vector<DerivedQuantity> derive(Values /*parameters*/, size_t /*index*/,
                                                            const FittedRecord&) const {
    return {};
  }

  // They are independent of each other. The result may refer to `at`.
  [[nodiscard]] virtual std::vector<SystematicError> systematic_errors(
      const Calibration& /*at*/) const {
    return {};
  }
};

inline void Calibration::move(const Eigen::VectorXd& by) {
  for (int j = 0; j < size(); ++j)
    values[j] =
        std::clamp(parameters[j].moved(values[j], by[j]), parameters[j].lower, parameters[j].upper);
}

}  // namespace hailpinn
