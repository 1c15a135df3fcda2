#pragma once

// An operator over loads as the arrays of /fno.

#include "operators/load_prediction.hpp"
#include "saved/law_arrays.hpp"
#include "saved/model_file.hpp"

namespace hailpinn {

// Its law is saved apart, by add_law().
void add_load_model(Result& result, const LoadModel& model);

struct SavedLoadModel {
  LoadModel model;
  MeasuredLaw law;  // if the model has one
};

// `run` may be absent if the file has only one. Throws InputError.
SavedLoadModel read_load_model(const ModelFile& models, std::optional<int64_t> run);

// For `inspect`: a line for each of the first few.
std::string describe_load_models(const ModelFile& models);

}  // namespace hailpinn
