#include "saved/fourier_arrays.hpp"

#include "base/error.hpp"
#include "saved/scalar_arrays.hpp"
#include "store/results_file.hpp"

namespace hailpinn {
namespace {

// The names are part of the file format.
template <class Saved, class Visit>
void load_model_scalars(Saved& model, bool& has_law, Visit visit) {
  auto& network = model.network;
  visit("tolerance", model.tolerance, "1");
  visit("error", model.error, "1");
  visit("has_law", has_law, "");
  visit("stiffness", network.oscillator.stiffness, "1/s^2");
  visit("damping", network.oscillator.damping, "1/s");
  visit("gain", network.oscillator.gain, "1/kg");
  visit("push", network.oscillator.push, "m/s^2");
  visit("reach", network.reach, "m");
  visit("step", network.step, "s");
  visit("load_scale", network.load_scale, "1/N");
  visit("measured", network.measured, "");
  visit("band", network.band, "Hz");
  visit("width", network.layout.width, "");
  visit("filters", network.layout.filters, "");
}

}  // namespace

void add_load_model(Result& result, const LoadModel& model) {
  bool has_law = model.law.has_value();
  load_model_scalars(model, has_law, scalar_writer(result, "fno"));
  const Eigen::MatrixXf& weights = model.network.weights;
  Array array{"fno/weights",
              {{"layer", static_cast<size_t>(weights.cols())},
               {"weight", static_cast<size_t>(weights.rows())}}};
  array.values.assign(weights.data(), weights.data() + weights.size());
  result.arrays.push_back(std::move(array));
}

SavedLoadModel read_load_model(const ModelFile& models, std::optional<int64_t> wanted) {
  const std::filesystem::path& file = models.path();
  const int64_t run = models.choose(ModelKind::load_operator, wanted);
  auto arrays = read_group(file, "fno", run);
  SavedLoadModel saved;
  bool has_law = false;
  load_model_scalars(saved.model, has_law, scalar_reader(arrays));
  FourierOperator& network = saved.model.network;
  const auto& values = arrays["weights"].values;
  const auto positive = [](double value) { return value > 0 && std::isfinite(value); };
  const int64_t size = network.layout.size(),
                layers = std::ssize(values) / std::max<int64_t>(size, 1);
  if (network.layout.width < 1 || network.layout.filters < 1 || layers < 1 ||
      layers * size != std::ssize(values) || !positive(network.reach) || !positive(network.step) ||
      !positive(network.oscillator.stiffness) || !positive(network.oscillator.damping)) {
    throw InputError(formatted("{}: the operator of run {} is damaged", file.string(), run));
  }
  network.weights = Eigen::MatrixXd::Map(values.data(), size, layers).cast<float>();
  if (has_law) saved.model.law = (saved.law = read_law(file, run)).system.law;
  return saved;
}

std::string describe_load_models(const ModelFile& models) {
  constexpr size_t kMostShown = 10;
  std::string text;
  for (const int64_t run : models.runs(ModelKind::load_operator, kMostShown)) {
    const LoadModel model = read_load_model(models, run).model;
    const FourierOperator& network = model.network;
    text += formatted(
        "run {}: an operator over loads, of {} layers, learned from {} at {:.4g} samples a second, "
        "over a reach of {:.3g} m, with an error of {:.2g}; {}\n",
        run, network.weights.cols(), network.measured ? "records" : "a law", 1 / network.step,
        network.reach, model.error,
        model.law ? "predict checks its residual" : "it has no equation to check a residual by");
  }
  return text;
}

}  // namespace hailpinn
