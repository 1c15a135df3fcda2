#pragma once

// Prediction with a trained model of any kind, for any front end. Read the model through a
// ModelFile, once, and call predict() as often as needed:
//
//   predict(ModelFile("study.h5").surrogate(), listed_speeds({3, 5}), {.points = 50}, sink);
//
// All numbers are in SI. A call prints nothing, changes none of its inputs and keeps no reference
// to them, and uses the sink and the logger only from its own thread. It ends in one of four ways:
//
// - It returns. Every case was accepted, as predict/policy.hpp lays down, and is in the sink.
// - InputError. The request is malformed, and the sink has not begun.
// - Failure. A case was refused, and the message says why and what would help. The sink has not
//   begun, unless there are many laws: then it has all the rows, and a refused case has no curve,
//   a summary of NaN, and no part in an interval.
// - Interrupted, from check_interrupt(), or whatever the caller's own functions throw. The rows so
//   far are whole and right.

#include "physics/load_table.hpp"
#include "predict/law_set.hpp"
#include "saved/models.hpp"

namespace hailpinn {

// Takes the answer, a table of numbers. Rows are not kept, so memory does not grow with them.
class RowSink {
 public:
  virtual ~RowSink() = default;

  // Once, before any row. The first `integers` columns hold whole numbers.
  virtual void begin(const std::vector<std::string>& columns, size_t integers) = 0;
  // A value for each column, valid only during the call. Cases come in the order of the request.
  virtual void row(std::span<const double> values) = 0;
};

// The last two are a DeepONet's: its curves without their correction, and for each speed the spread
// of the summaries over many laws.
enum class PredictOutput { curves, summaries, raw_curves, intervals };

struct PredictOptions {
  PredictOutput output = PredictOutput::curves;
  // Even times of a curve. By default 200, or for a load its own times.
  std::optional<int> points;
  // By default that of training or of the load, or else until separation.
  std::optional<double> duration;
  std::vector<double> times;  // in place of both

  std::optional<double> tolerance;  // on the relative L2 error; by default the model's own
  bool extrapolate = false;         // accept a load beyond the records that were learned

  // Takes a line for each doubt about an answer that was accepted. It may be empty.
  std::function<void(const std::string& warning)> logger;
  std::string option_prefix;  // that messages put before the name of an option
};

// Passes on all the speeds, in batches of any size. It is called once or more, and gives the same
// speeds each time. Empty: the model's or the laws' own.
using Speeds = std::function<void(const std::function<void(std::span<const double>)>&)>;

inline Speeds listed_speeds(std::vector<double> speeds) {
  return [all = std::move(speeds)](const auto& use) { use(all); };
}

struct LoadHistory {
  std::vector<double> times, forces;  // two or more, at increasing times
  double origin = 0;                  // added to those times, which so keep their digits
  Interpolation interpolation = Interpolation::automatic;
  std::string name = "the load";  // in messages
};

// Curves are v0, t, u, v, a and force. Summaries are v0 and the members of Summary.
void predict(const SavedModel& saved, const Speeds& speeds, const PredictOptions& options,
             RowSink& sink);

// Each law at each speed. The columns are the same, after `law` if there are many, and a summary
// ends with error_estimate. Intervals are laws, refused, v0, and then each summary's median with
// its _sd, _low and _high.
void predict(const DeepOnet& model, const LawSet& laws, const Speeds& speeds,
             const PredictOptions& options, RowSink& sink);

// From rest. The curve is t, load, u and v, and with an equation a and force. The summary is
// peak_displacement, rms_displacement and error_estimate.
void predict(const SavedLoadModel& saved, const LoadHistory& load, const PredictOptions& options,
             RowSink& sink);

}  // namespace hailpinn
