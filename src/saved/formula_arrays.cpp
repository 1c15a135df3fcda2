#include "saved/formula_arrays.hpp"

#include "base/format.hpp"
#include "formula/compile.hpp"
#include "store/results_file.hpp"

namespace hailpinn {
namespace {

// The axes have the labels of all runs in the file, and NaN for those that this run lacks.
std::map<std::string, double> by_label(const std::filesystem::path& file, const std::string& axis,
                                       const Array& array) {
  std::map<std::string, double> found;
  if (array.values.empty()) return found;
  const std::vector<std::string> labels = read_labels(file, axis);
  for (size_t i = 0; i < std::min(labels.size(), array.values.size()); ++i) {
    if (!std::isnan(array.values[i])) found[labels[i]] = array.values[i];
  }
  return found;
}

}  // namespace

std::vector<std::string> lines_of(const Formula& formula) {
  const auto& [force, states, braking] = formula.text;
  std::vector<std::string> lines{"force = " + force};
  if (!braking.empty()) lines.push_back("braking = " + braking);
  for (const auto& [name, rate] : states) lines.push_back(formatted("{}' = {}", name, rate));
  return lines;
}

void add_formula(Result& result, const System& system) {
  const std::vector<std::string> lines = lines_of(*system.formula);
  result.arrays.push_back(
      {"law/typed", {{"equation", lines.size(), lines}}, std::vector(lines.size(), 1.0), "1"});
  const auto& names = system.formula->parameters;
  result.arrays.push_back(
      {"law/parameters", {{"parameter", names.size(), names}}, system.parameters, "SI"});
}

void read_formula(const std::filesystem::path& file, std::map<std::string, Array>& law,
                  System& system) {
  std::vector<std::string> lines;
  for (const auto& [line, mark] : by_label(file, "law/equation", law["typed"]))
    lines.push_back(line);
  compile_lines(file, lines, by_label(file, "law/parameter", law["parameters"]), system);
}

void compile_lines(const std::filesystem::path& file, std::span<const std::string> lines,
                   const std::map<std::string, double>& values, System& system) {
  FormulaText text;
  for (const std::string& line : lines) {
    const size_t cut = std::min(line.find(" = "), line.size());
    const std::string left = line.substr(0, cut);
    (left.ends_with('\'') ? text.states[left.substr(0, cut - 1)]
     : left == "force"    ? text.force
                          : text.braking) = line.substr(std::min(cut + 3, line.size()));
  }
  if (text == FormulaText{}) return;
  std::set<std::string> names;
  for (const auto& [name, value] : values) names.insert(name);
  try {
    system.formula = compile(text, names);
  } catch (const FormulaError& error) {
    throw InputError(formatted("{}: its typed law is damaged: {}", file.string(), error.what()));
  }
  for (const std::string& name : system.formula->parameters)
    system.parameters.push_back(values.at(name));
}

}  // namespace hailpinn
