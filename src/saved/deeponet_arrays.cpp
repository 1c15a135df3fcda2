#include "base/error.hpp"
#include "base/format.hpp"
#include "saved/models.hpp"
#include "saved/scalar_arrays.hpp"
#include "store/results_file.hpp"

namespace hailpinn {
namespace {

struct Sizes {
  int inputs = 0, width = 0, depth = 0, functions = 0, trunk_units = 0;

  [[nodiscard]] int outputs_of(int layer) const { return layer == depth ? functions : width; }
  [[nodiscard]] int inputs_of(int layer) const { return layer == 0 ? inputs : width; }
};

// The names are part of the file format.
template <class Operator, class Visit>
void deeponet_scalars(Operator& model, Sizes& sizes, Visit visit) {
  visit("error_estimate", model.error_estimate, "1");
  visit("tolerance", model.tolerance, "1");
  visit("inputs", sizes.inputs, "");
  visit("width", sizes.width, "");
  visit("depth", sizes.depth, "");
  visit("functions", sizes.functions, "");
  visit("trunk_units", sizes.trunk_units, "");
}

template <class Matrix>
std::vector<double> flat(const Matrix& matrix) {
  return {matrix.data(), matrix.data() + matrix.size()};
}

}  // namespace

void add_deeponet(Result& result, const DeepOnet& model) {
  Sizes sizes{static_cast<int>(model.whitening.rows()), static_cast<int>(model.branch[0].rows()),
              static_cast<int>(model.branch.size()) - 1, model.trunk.functions(),
              model.trunk.units()};
  deeponet_scalars(model, sizes, scalar_writer(result, "deeponet"));
  const auto add = [&](std::string_view name, std::vector<double> values) {
    result.add_series(formatted("deeponet/{}", name), formatted("{}_entry", name),
                      std::move(values), "1");
  };
  std::vector<double> branch;
  for (const Eigen::MatrixXf& layer : model.branch)
    branch.insert(branch.end(), layer.data(), layer.data() + layer.size());
  add("sensors", flat(sensor_places()));
  add("whitening", flat(model.whitening));
  add("branch", std::move(branch));
  add("trunk_hidden", flat(model.trunk.hidden));
  add("trunk_outputs", flat(model.trunk.outputs));
}

DeepOnet ModelFile::deeponet(std::optional<int64_t> wanted) const {
  const int64_t run = choose(ModelKind::law_operator, wanted);
  auto arrays = read_group(path_, "deeponet", run);
  DeepOnet model;
  Sizes sizes;
  deeponet_scalars(model, sizes, scalar_reader(arrays));
  const auto require = [&](bool sound) {
    if (!sound)
      throw InputError(formatted("{}: the DeepONet of run {} is damaged", path_.string(), run));
  };
  // Takes the next matrix off the front of an array.
  std::map<std::string, size_t> taken;
  const auto take = [&](const std::string& name, int rows, int columns) {
    const std::vector<double>& values = arrays[name].values;
    const size_t first = taken[name], end = taken[name] += static_cast<size_t>(rows) * columns;
    require(first < end && end <= values.size());
    const Eigen::Map<const Eigen::MatrixXd> matrix(&values[first], rows, columns);
    require(matrix.allFinite());
    return matrix;
  };
  model.whitening = take("whitening", sizes.inputs, kReadings + 1);
  model.trunk = {take("trunk_hidden", 2 * sizes.trunk_units, 1),
                 take("trunk_outputs", sizes.trunk_units + 1, sizes.functions)};
  for (int l = 0; l <= sizes.depth; ++l) {
    model.branch.emplace_back(
        take("branch", sizes.outputs_of(l), sizes.inputs_of(l) + 1).cast<float>());
  }
  for (const auto& [name, size] : taken) require(size == arrays[name].values.size());
  require(sizes.depth > 0 && model.tolerance > 0);
  return model;
}

}  // namespace hailpinn
