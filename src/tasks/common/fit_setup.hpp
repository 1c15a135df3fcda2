#pragma once

// From the keys of [[record]] and [synthetic] to a problem, for the tasks that fit a law.

#include "inverse/identify.hpp"
#include "inverse/synthetic.hpp"
#include "tasks/task.hpp"

namespace hailpinn {

KeyGroup fit_keys();

// What a study asks to have identified.
struct IdentifyJob {
  Problem problem;  // of a synthetic study, without its records: making them is computing
  std::optional<Truth> truth;
  Synthetic synthetic;
};

struct JobKind {
  bool discovers = false;  // Problem::unknown are only candidates
  bool copies = false;     // the caller reads the keys that repeat and change synthetic records
};

// Throws InputError.
IdentifyJob read_identify_job(const Settings& settings, InputFiles& files, JobKind kind = {});

// That of uncertainty.WHAT for the number at this key, or 0 if the study gives it an sd.
double tolerance(const Settings& settings, std::string_view what, const std::string& key);

struct StatedRecords {
  std::vector<Record> records;
  std::vector<std::string> keys;  // that name their files
};
StatedRecords read_stated_records(const Settings& settings, InputFiles& files);

// For tasks that fit many times over. They shoot, which ends at the same estimate sooner than the
// networks and falls back on them.
IdentifyOptions read_fit_options(const Settings& settings);

}  // namespace hailpinn
