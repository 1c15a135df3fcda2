#pragma once

// The one rule for every kind of model. A case is accepted if its error is within the tolerance.
// Outside the range of training, that error must also be one that still holds there, unless the
// caller asks to extrapolate. To go beyond what the law was measured on is only warned of.

#include "predict/predict.hpp"

namespace hailpinn {

inline constexpr std::array<std::pair<const char*, double Summary::*>, 5> kSummaryColumns{
    {{"contact_time", &Summary::contact_time},
     {"peak_displacement", &Summary::peak_displacement},
     {"peak_deceleration", &Summary::peak_deceleration},
     {"peak_force", &Summary::peak_force},
     {"restitution", &Summary::restitution}}};

// The times of each curve.
struct Grid {
  explicit Grid(const PredictOptions& options);

  [[nodiscard]] double time(int i, double end) const {
    return times.empty() ? grid_time(end, i, points) : times[i];
  }

  int points;
  std::optional<double> duration;  // the last of any given times
  std::span<const double> times;
};

// These and Grid throw InputError. The first is for a model that has only curves and summaries.
bool wants_summaries(const PredictOptions& options);
void check_speed(double v0, bool impact);

// What is known of the accuracy of one case.
struct Evidence {
  double error = NAN;   // relative L2; NaN if none is known
  std::string outside;  // how the case lies outside the range of training, if it does
  // As the residual of the very law that was learned does, and an error on records does not.
  bool holds_outside = true;
  std::string_view source = "the residual gives an estimated error of";
};

class Policy {
 public:
  // A model without a tolerance of its own is held to twice its estimate, and to the usable limit.
  // Throws InputError. `options` must outlive it.
  Policy(const PredictOptions& options, std::optional<double> own, double estimate);

  [[nodiscard]] double tolerance() const { return options_.tolerance.value_or(own_); }
  [[nodiscard]] double own_tolerance() const { return own_; }

  [[nodiscard]] bool accepts(double error) const {
    return error <= tolerance() && std::isfinite(error);
  }
  [[nodiscard]] bool accepts(const Evidence& evidence) const {
    return accepts(evidence.error) && !unproven(evidence);
  }
  // The message for a case that is not accepted.
  [[nodiscard]] std::string refusal(std::string_view which, const Evidence& evidence,
                                    std::string_view remedy) const;

  void warn(const std::string& warning) const;
  void warn_if_beyond(const MeasuredLaw& law, double peak_displacement, double speed,
                      std::string_view what) const;

 private:
  [[nodiscard]] bool unproven(const Evidence& evidence) const {
    return !evidence.outside.empty() && !evidence.holds_outside && !options_.extrapolate;
  }

  const PredictOptions& options_;
  double own_;
};

}  // namespace hailpinn
