#include "base/error.hpp"
#include "saved/models.hpp"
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

SavedLoadModel ModelFile::load_model(std::optional<int64_t> wanted) const {
  const int64_t run = choose(ModelKind::load_operator, wanted);
  auto arrays = read_group(path_, "fno", run);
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
    throw InputError(formatted("{}: the operator of run {} is damaged", path_.string(), run));
  }
  network.weights = Eigen::MatrixXd::Map(values.data(), size, layers).cast<float>();
  if (has_law) saved.model.law = (saved.law = read_law(path_, run)).system.law;
  return saved;
}

}  // namespace hailpinn
