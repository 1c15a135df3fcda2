#pragma once

// New records against baselines: which one they are, and how far they have moved from it.

#include "inverse/identify.hpp"

namespace hailpinn {

struct Criteria {
  double level = 0.05;         // the share of healthy panels that raise an alarm
  double scatter = 0;          // between healthy panels, as a share of stiffness and of damping
  double loss = 0.05;          // of stiffness, that the verdict `healthy` must rule out
  double most_change = 0.5;    // of stiffness, beyond which it is another substrate
  bool hinted_lead_in = true;  // see Problem, as for the next two
  bool diagnose = false;
  double mass_tolerance = 0;
};

// Changes are shares of the baseline, with intervals at 1 - level.
struct Comparison {
  Interval stiffness;      // of all elastic terms together
  Interval damping;        // of all damping terms together, if the baseline has clear damping
  Interval added_damping;  // or else of the coefficient of v, in 1/s
  double shape = 0;        // how far the force curves differ once scaled alike, as a share
  double distance = 0;     // chi-squared of all differences
  double p_value = 1;      // of the three kinds of change together
  bool matches = false;    // it may be the same substrate
};

enum class Health { healthy, inconclusive, changed, degraded, unknown, failed };
inline constexpr std::array<std::string_view, 6> kHealthNames{"healthy",  "inconclusive", "changed",
                                                              "degraded", "unknown",      "failed"};

struct Diagnosis {
  Health health = Health::failed;
  int nearest = -1;                     // among the baselines
  std::vector<Comparison> comparisons;  // by baseline; `distance` is NaN where the fit failed
  std::string trouble;                  // why it failed
  Problem problem;                      // as it was fitted for the nearest baseline
  SavedFit fit;

  [[nodiscard]] bool alarm() const { return health > Health::inconclusive; }
};

// The law as it was fitted with the tolerances of its records.
MeasuredLaw as_baseline(MeasuredLaw law);

// The records, with the terms of the baseline to be fitted afresh.
Problem refit_problem(const MeasuredLaw& baseline, std::vector<Record> records);

// Fits the records together, once for each form of law among the baselines.
Diagnosis diagnose(std::span<const MeasuredLaw> baselines, const std::vector<Record>& records,
                   const Criteria& criteria, const IdentifyOptions& options);

}  // namespace hailpinn
