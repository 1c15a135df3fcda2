#pragma once

#include "forward/train.hpp"
#include "tasks/input_files.hpp"

namespace hailpinn {

// From the keys of [train] and [data] to a job. Throws InputError.
TrainingJob read_training_job(const Settings& settings, InputFiles& files);

}  // namespace hailpinn
