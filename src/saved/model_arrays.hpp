#pragma once

// A trained model as the arrays of /models.

#include <filesystem>

#include "forward/model.hpp"
#include "saved/law_arrays.hpp"

namespace hailpinn {

struct SavedModel {
  Model model;
  double error_estimate = 0;
  std::optional<double> tolerance;
  MeasuredLaw law;            // that it was trained on
  double tested_error = NAN;  // against the reference solver; read from its run
};

// The run asked for, or the only one, among those that have `array`. Throws InputError.
int64_t choose_run(const std::filesystem::path& file, std::optional<int64_t> run,
                   const std::string& array, std::string_view kind,
                   std::string_view option = "--run");

void add_model(Result& result, const SavedModel& saved);

// `run` may be absent if the file has only one model. Throws InputError.
SavedModel read_model(const std::filesystem::path& file, std::optional<int64_t> run);

}  // namespace hailpinn
