#include "saved/law_arrays.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "saved/alternative_arrays.hpp"
#include "saved/formula_arrays.hpp"
#include "saved/scalar_arrays.hpp"
#include "store/results_file.hpp"

namespace hailpinn {
namespace {

// The names are part of the file format, and so are the numbers of the enumerations.
template <class System, class Visit>
void law_scalars(System& system, Visit visit) {
  visit("unilateral", system.contact, "");
  visit("mass", system.mass, "kg");
  visit("gravity", system.gravity, "m/s^2");
  visit("sign_width", system.law.sign_width, "m/s");
  visit("bouc_wen_a", system.law.hysteresis.a, "");
  visit("bouc_wen_beta", system.law.hysteresis.beta, "1/m^n");
  visit("bouc_wen_gamma", system.law.hysteresis.gamma, "1/m^n");
  visit("bouc_wen_n", system.law.hysteresis.n, "");
  for (Term term = 0; term < kTermCount; ++term) {
    visit(kTerms[term].name, system.law.coefficients[term], kTerms[term].units);
  }
}

template <class Measured, class Visit>
void measurement_scalars(Measured& law, Visit visit) {
  visit("measured_low", law.u_low, "m");
  visit("measured_high", law.u_high, "m");
  visit("degrees_of_freedom", law.degrees_of_freedom, "1");
  visit("adequate", law.adequate, "");
  visit("fastest", law.fastest, "m/s");
  visit("lightest", law.lightest, "kg");
  visit("heaviest", law.heaviest, "kg");
  visit("misfit", law.misfit, "1");
}

template <class Measured, class Visit>
void rig_scalars(Measured& law, Visit visit) {
  visit("tolerance", law.tolerance, "1");
  visit("filter_kind", law.filter.kind, "");
  visit("filter_order", law.filter.order, "");
  visit("filter_cutoff", law.filter.cutoff, "Hz");
  visit("filter_cutoff_sd", law.filter.cutoff_sd, "Hz");
  visit("filter_phaseless", law.filter.phaseless, "");
  visit("ringing", law.ringing, "");
}

template <class Network, class Visit>
void network_scalars(Network& network, Visit visit) {
  visit("network_odd", network.odd, "");
  visit("network_low", network.low, "m");
  visit("network_high", network.high, "m");
  visit("network_fastest", network.fastest, "m/s");
}

void add_network(Result& result, const ForceNetwork& network) {
  network_scalars(network, scalar_writer(result, "law"));
  const Axis units{"unit", network.units.size()};
  Array kinds{"law/network_kind", {units}, {}, "0 spring, 1 bend, 2 dashpot, 3 step, 4 power"};
  Array weights{"law/network_weights", {units, {"weight", 3}}, {}, "SI"};
  for (const ForceNetwork::Unit& unit : network.units) {
    kinds.values.push_back(static_cast<int>(unit.kind));
    weights.values.insert(weights.values.end(), unit.weights.begin(), unit.weights.end());
  }
  result.arrays.push_back(std::move(kinds));
  result.arrays.push_back(std::move(weights));
}

// Null if the law has none.
std::shared_ptr<const ForceNetwork> read_network(std::map<std::string, Array>& law,
                                                 const std::string& place) {
  const auto &kinds = law["network_kind"].values, &weights = law["network_weights"].values;
  if (kinds.empty()) return nullptr;
  ForceNetwork network;
  network_scalars(network, scalar_reader(law));
  bool sound = weights.size() == 3 * kinds.size() &&
               std::ranges::all_of(weights, [](double x) { return std::isfinite(x); });
  for (size_t k = 0; sound && k < kinds.size(); ++k) {
    const double* own = &weights[3 * k];
    sound = kinds[k] >= 0 && kinds[k] <= static_cast<int>(ForceNetwork::Kind::power) && own[2] != 0;
    if (!sound) break;
    network.units.push_back({static_cast<ForceNetwork::Kind>(kinds[k]), {own[0], own[1], own[2]}});
    sound = !network.units.back().damps() || own[0] >= 0;
  }
  if (!sound) throw InputError(place + ": its network is damaged");
  return std::make_shared<ForceNetwork>(std::move(network));
}

// The axes have the terms of all runs in the file, and NaN for those that this run lacks.
void read_covariance(const std::filesystem::path& file, int64_t run, MeasuredLaw& law) {
  const std::vector<std::string> names = read_labels(file, "covariance/term");
  if (names.empty()) return;
  const Array all = read_group(file, "covariance", run)["covariance"];
  const size_t size = all.values.empty() || all.axes.empty() ? 0 : all.axes[0].size;
  if (size > names.size() || all.values.size() != size * size)
    throw InputError(formatted("{}: the covariance of run {} is damaged", file.string(), run));
  std::vector<size_t> kept;
  for (size_t i = 0; i < size; ++i) {
    if (std::isnan(all.values[i * size + i]) || law.system.find(names[i]) < 0) continue;
    kept.push_back(i);
    law.terms.push_back(law.system.find(names[i]));
  }
  for (const size_t i : kept) {
    for (const size_t j : kept) law.covariance.push_back(all.values[i * size + j]);
  }
}

}  // namespace

void add_law(Result& result, const System& system) {
  law_scalars(system, scalar_writer(result, "law"));
  if (system.law.network) add_network(result, *system.law.network);
  if (system.formula) add_formula(result, system);
}

void add_measurement(Result& result, const MeasuredLaw& law) {
  if (!law.measured()) return;
  measurement_scalars(law, scalar_writer(result, "law"));
  if (law.misfit) rig_scalars(law, scalar_writer(result, "law"));
  add_alternatives(result, law);
  Axis terms{"term", law.terms.size()};
  for (const Term term : law.terms) terms.labels.emplace_back(law.system.name(term));
  result.arrays.push_back({"covariance/covariance",
                           {terms, {"other_term", terms.size, terms.labels}},
                           law.covariance,
                           "the product of the two coefficients'"});
}

MeasuredLaw read_law(const std::filesystem::path& file, int64_t run) {
  auto arrays = read_group(file, "law", run);
  MeasuredLaw law;
  law_scalars(law.system, scalar_reader(arrays));
  law.system.law.network = read_network(arrays, formatted("{}, run {}", file.string(), run));
  read_formula(file, arrays, law.system);
  measurement_scalars(law, scalar_reader(arrays));
  if (law.misfit) rig_scalars(law, scalar_reader(arrays));
  const auto finite = [](double x) { return std::isfinite(x); };
  const System& system = law.system;
  if (arrays["sign_width"].values.empty() || !(system.law.sign_width > 0) ||
      !std::ranges::all_of(system.law.coefficients, finite) || !finite(system.gravity) ||
      system.contact > Contact::unilateral || !(system.mass.value_or(1) > 0) ||
      law.filter.order > kMostFilterOrder || law.ringing > kMostModes) {
    throw InputError(formatted("{}: the law of run {} is damaged", file.string(), run));
  }
  if (law.measured()) read_covariance(file, run, law);
  if (law.misfit) read_alternatives(file, run, law);
  return law;
}

std::vector<int64_t> runs_with_law(const std::filesystem::path& file, std::optional<int64_t> run) {
  std::vector<int64_t> runs = runs_with(file, "law/sign_width");
  if (run) {
    if (std::ranges::count(runs, *run) > 0) return {*run};
    throw InputError(formatted("{}: it has no run {} with a law", file.string(), *run));
  }
  if (runs.empty()) throw InputError(file.string() + ": it holds no law");
  std::vector<int64_t> measured = runs_with(file, "law/measured_high");
  return measured.empty() ? runs : measured;
}

}  // namespace hailpinn
