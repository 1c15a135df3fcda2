#pragma once

#include "store/results_file.hpp"
#include "tasks/input_files.hpp"

namespace hailpinn {

// Raise this when the same settings come to mean another result, as when a default or a task's
// fields change. No run of an earlier revision is then reused.
inline constexpr int kResultRevision = 2;

// A checksum of all that decides a run's result: the numbers in its input files, and each setting
// that made the job another than it would be without it. The scenario must have been planned.
RunKey run_key(const Settings& settings, InputFiles& files);

}  // namespace hailpinn
