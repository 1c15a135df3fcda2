#pragma once

// Trained models as the arrays of /models, /deeponet and /fno. Whatever reads throws InputError.

#include "forward/model.hpp"
#include "operators/deeponet.hpp"
#include "operators/load_prediction.hpp"
#include "saved/law_arrays.hpp"

namespace hailpinn {

struct SavedModel {
  Model model;
  double error_estimate = 0;
  std::optional<double> tolerance;
  MeasuredLaw law;            // that it was trained on
  double tested_error = NAN;  // against the reference solver; read from its run
};

struct SavedLoadModel {
  LoadModel model;
  MeasuredLaw law;  // if the model has one
};

void add_model(Result& result, const SavedModel& saved);
void add_deeponet(Result& result, const DeepOnet& model);
// Its law is saved apart, by add_law().
void add_load_model(Result& result, const LoadModel& model);

enum class ModelKind { surrogate, law_operator, load_operator };

// Which runs of a results file hold which kind of trained model.
class ModelFile {
 public:
  // Opens the file once. `run_option` is how the user chooses a run.
  explicit ModelFile(std::filesystem::path path, std::string run_option = "run");

  // That of the run, or else the likeliest of the file's. An operator over loads takes no speeds.
  [[nodiscard]] ModelKind kind(std::optional<int64_t> run, bool with_speeds) const;
  // The run may be absent if the file has only one of that kind.
  [[nodiscard]] SavedModel surrogate(std::optional<int64_t> wanted = {}) const;
  [[nodiscard]] DeepOnet deeponet(std::optional<int64_t> wanted = {}) const;
  [[nodiscard]] SavedLoadModel load_model(std::optional<int64_t> wanted = {}) const;
  // A line for each of the first few operators.
  [[nodiscard]] std::string describe() const;

 private:
  [[nodiscard]] std::span<const int64_t> runs(ModelKind kind, size_t most = -1) const;
  [[nodiscard]] int64_t choose(ModelKind kind, std::optional<int64_t> run) const;

  std::filesystem::path path_;
  std::string run_option_;
  std::array<std::vector<int64_t>, 3> runs_;
};

}  // namespace hailpinn
