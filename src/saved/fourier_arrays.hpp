#pragma once

// An operator over loads as the arrays of /fno.

#include "operators/load_prediction.hpp"
#include "saved/law_arrays.hpp"

namespace hailpinn {

// Its law is saved apart, by add_law().
void add_load_model(Result& result, const LoadModel& model);

std::vector<int64_t> runs_with_load_model(const std::filesystem::path& file);

struct SavedLoadModel {
  LoadModel model;
  MeasuredLaw law;  // if the model has one
};

// `run` may be absent if the file has only one. Throws InputError.
SavedLoadModel read_load_model(const std::filesystem::path& file, std::optional<int64_t> run);

// For `inspect`: a line for each of the first few.
std::string describe_load_models(const std::filesystem::path& file);

}  // namespace hailpinn
