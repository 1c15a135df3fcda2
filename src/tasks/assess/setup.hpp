#pragma once

#include "decision/comparison.hpp"
#include "tasks/common/fit_setup.hpp"

namespace hailpinn {

// Synthetic records, of which some are from a changed law.
struct SyntheticBatch {
  Truth healthy;  // with one shot per record
  System changed_system;
  std::vector<double> changed;  // 0 or 1, by record
  Synthetic sensors;

  [[nodiscard]] std::vector<Record> make(uint64_t seed) const;
};

// What a study asks to have assessed.
struct AssessJob {
  enum class Fit { all, flagged, none };

  std::vector<Record> records;
  std::optional<SyntheticBatch> synthetic;  // in their place
  std::vector<std::string> names;           // of the baselines
  std::vector<MeasuredLaw> baselines;       // per the mass of the records' striker
  System system;                            // its contact and mass are those of the records
  Criteria criteria;
  IdentifyOptions options;
  Fit fit = Fit::all;
  double triage_level = 0;
  bool together = false, curves = true;
};

KeyGroup assess_keys();

// Throws InputError.
AssessJob read_assess_job(const Settings& settings, InputFiles& files);

}  // namespace hailpinn
