#include "saved/alternative_arrays.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "saved/formula_arrays.hpp"
#include "store/results_file.hpp"

namespace hailpinn {
namespace {

using Labels = std::vector<std::string>;

constexpr std::string_view kParameter = "parameters.";

// A parameter may have the name of a term.
std::string label_of(const System& system, Term term) {
  return formatted("{}{}", is_typed(term) ? kParameter : "terms.", system.name(term));
}

size_t place_in(Labels& labels, const std::string& label) {
  const size_t place = std::ranges::find(labels, label) - labels.begin();
  if (place == labels.size()) labels.push_back(label);
  return place;
}

// NaN beyond its axes, which end with the last label that this run has.
double entry(const Array& array, std::initializer_list<size_t> indices) {
  if (array.axes.size() != indices.size()) return NAN;
  size_t place = 0;
  for (auto axis = array.axes.begin(); const size_t index : indices) {
    if (index >= axis->size) return NAN;
    place = place * axis++->size + index;
  }
  return place < array.values.size() ? array.values[place] : NAN;
}

}  // namespace

void add_alternatives(Result& result, const MeasuredLaw& law) {
  if (law.alternatives.empty()) return;
  Labels numbers, equations;
  std::map<std::array<size_t, 3>, double> values, covariances, typed;
  std::vector<double> weights, misfits, degrees;
  for (size_t a = 0; const MeasuredLaw& each : law.alternatives) {
    System system = each.system;
    system.set_gravity(0);
    const auto place = [&](Term term) { return place_in(numbers, label_of(system, term)); };
    for (Term term = 0; term < system.numbers(); ++term) {
      if (is_typed(term) || system.law.has(term)) values[{a, place(term)}] = system.number(term);
    }
    for (size_t i = 0; const Term row : each.terms) {
      for (const Term column : each.terms)
        covariances[{a, place(row), place(column)}] = each.covariance[i++];
    }
    for (const std::string& line : system.formula ? lines_of(*system.formula) : Labels{})
      typed[{a, place_in(equations, line)}] = 1;
    weights.push_back(each.weight);
    misfits.push_back(each.misfit.value_or(0));
    degrees.push_back(each.degrees_of_freedom);
    ++a;
  }
  const Axis laws{"alternative", weights.size()}, number{"number", numbers.size(), numbers};
  const auto add = [&](const char* name, std::vector<Axis> axes, const auto& entries,
                       const char* units) {
    const size_t depth = axes.size() > 2 ? axes[2].size : 1, width = axes[1].size;
    std::vector<double> all(laws.size * width * depth, NAN);
    for (const auto& [at, value] : entries) all[(at[0] * width + at[1]) * depth + at[2]] = value;
    if (!all.empty())
      result.arrays.push_back({formatted("alternatives/{}", name), std::move(axes), all, units});
  };
  add("value", {laws, number}, values, "SI");
  add("covariance", {laws, number, {"other_number", number.size, numbers}}, covariances, "SI");
  add("typed", {laws, {"equation", equations.size(), equations}}, typed, "1");
  result.add_series("alternatives/weight", "alternative", weights, "1");
  result.add_series("alternatives/misfit", "alternative", misfits, "1");
  result.add_series("alternatives/degrees_of_freedom", "alternative", degrees, "1");
}

void read_alternatives(const std::filesystem::path& file, int64_t run, MeasuredLaw& law) {
  const Labels numbers = read_labels(file, "alternatives/number");
  if (numbers.empty()) return;
  const Labels equations = read_labels(file, "alternatives/equation");
  auto arrays = read_group(file, "alternatives", run);
  for (size_t a = 0; !std::isnan(entry(arrays["weight"], {a})); ++a) {
    MeasuredLaw each{{{}, law.system.contact, {}, law.system.mass}};
    System& system = each.system;
    system.law.sign_width = law.system.law.sign_width;
    Labels lines;
    for (size_t e = 0; e < equations.size(); ++e) {
      if (!std::isnan(entry(arrays["typed"], {a, e}))) lines.push_back(equations[e]);
    }
    std::map<std::string, double> parameters;
    for (size_t i = 0; i < numbers.size(); ++i) {
      if (const double value = entry(arrays["value"], {a, i});
          numbers[i].starts_with(kParameter) && !std::isnan(value))
        parameters[numbers[i].substr(kParameter.size())] = value;
    }
    compile_lines(file, lines, parameters, system);
    std::vector<size_t> uncertain;
    for (Term term = 0; term < system.numbers(); ++term) {
      const size_t i = std::ranges::find(numbers, label_of(system, term)) - numbers.begin();
      if (const double value = entry(arrays["value"], {a, i}); !std::isnan(value))
        system.number(term) = value;
      if (std::isnan(entry(arrays["covariance"], {a, i, i}))) continue;
      each.terms.push_back(term);
      uncertain.push_back(i);
    }
    for (const size_t i : uncertain) {
      for (const size_t j : uncertain)
        each.covariance.push_back(entry(arrays["covariance"], {a, i, j}));
    }
    each.weight = entry(arrays["weight"], {a});
    each.misfit = entry(arrays["misfit"], {a});
    each.degrees_of_freedom = entry(arrays["degrees_of_freedom"], {a});
    if (!(each.weight > 0 && each.weight <= 1 && each.misfit >= 0 && each.degrees_of_freedom > 0) ||
        system.law.has(kPotentialTerm) || system.law.has(kDissipationTerm))
      throw InputError(formatted("{}: the alternatives of run {} are damaged", file.string(), run));
    system.set_gravity(law.system.gravity);
    law.alternatives.push_back(std::move(each));
  }
}

}  // namespace hailpinn
