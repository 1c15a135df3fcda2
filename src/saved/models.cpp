#include "saved/models.hpp"

#include "store/hdf5_input.hpp"

namespace hailpinn {
namespace {

// By ModelKind: an array that is a number in just the runs that hold one, and what users call it.
constexpr std::array kMarks{"models/u0", "deeponet/error_estimate", "fno/reach"};
constexpr std::array kNames{"model", "DeepONet", "Fourier operator"};

}  // namespace

ModelFile::ModelFile(std::filesystem::path path, std::string run_option)
    : path_(std::move(path)), run_option_(std::move(run_option)) {
  reading(path_, [&] {
    const HighFive::File file = open_results(path_);
    for (size_t kind = 0; kind < kMarks.size(); ++kind) runs_[kind] = runs_with(file, kMarks[kind]);
  });
}

std::span<const int64_t> ModelFile::runs(ModelKind kind, size_t most) const {
  const std::span all = runs_[static_cast<size_t>(kind)];
  return all.first(std::min(most, all.size()));
}

ModelKind ModelFile::kind(std::optional<int64_t> run, bool with_speeds) const {
  using enum ModelKind;
  for (const ModelKind each : {load_operator, law_operator}) {
    if (run && std::ranges::count(runs(each), *run) > 0) return each;
  }
  if (!run && !with_speeds && !runs(load_operator).empty()) return load_operator;
  return runs(surrogate).empty() && !runs(law_operator).empty() ? law_operator : surrogate;
}

int64_t ModelFile::choose(ModelKind kind, std::optional<int64_t> run) const {
  constexpr size_t kMostNamed = 20;
  const auto all = runs(kind);
  const char* name = kNames[static_cast<size_t>(kind)];
  if (all.empty()) throw InputError(formatted("{}: it holds no trained {}", path_.string(), name));
  if (run ? std::ranges::count(all, *run) > 0 : all.size() == 1) return run.value_or(all[0]);
  std::string some;
  for (const int64_t each : runs(kind, kMostNamed))
    some += formatted("{}{}", some.empty() ? "" : ", ", each);
  throw InputError(formatted(
      "{}: {}; choose one with {} from {}{}", path_.string(),
      run ? formatted("run {} has no {}", *run, name) : formatted("it holds several {}s", name),
      run_option_, some, all.size() > kMostNamed ? ", ..." : ""));
}

std::string ModelFile::describe() const {
  std::string text;
  for (const int64_t run : runs(ModelKind::law_operator, 20)) {
    const DeepOnet model = deeponet(run);
    text += formatted(
        "run {}: a DeepONet over force laws, with a branch of {} x {} and {} functions of time; "
        "worst estimated error {:.2g}, tolerance {:g}\n",
        run, model.branch.size() - 1, model.branch[0].rows(), model.trunk.functions(),
        model.error_estimate, model.tolerance);
  }
  for (const int64_t run : runs(ModelKind::load_operator, 10)) {
    const LoadModel model = load_model(run).model;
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
