#pragma once

// A trained model as the arrays of /models.

#include "forward/model.hpp"
#include "saved/law_arrays.hpp"
#include "saved/model_file.hpp"

namespace hailpinn {

struct SavedModel {
  Model model;
  double error_estimate = 0;
  std::optional<double> tolerance;
  MeasuredLaw law;            // that it was trained on
  double tested_error = NAN;  // against the reference solver; read from its run
};

void add_model(Result& result, const SavedModel& saved);

// `run` may be absent if the file has only one model. Throws InputError.
SavedModel read_model(const ModelFile& models, std::optional<int64_t> run);

}  // namespace hailpinn
