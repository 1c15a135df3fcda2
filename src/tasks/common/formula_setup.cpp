#include "tasks/common/formula_setup.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "formula/compile.hpp"
#include "formula/expression.hpp"

namespace hailpinn {
namespace {

const std::string kStates = "system.states.", kParameters = "system.parameters.";

std::vector<std::string> own_names(const Settings& settings, const std::string& table) {
  std::vector<std::string> names;
  for (const auto& [key, setting] : settings.given) {
    if (!key.starts_with(table) || key.find('.', table.size()) != key.npos) continue;
    if (is_reserved_name(names.emplace_back(key.substr(table.size()))))
      settings.refuse(key, "has a name that expressions use for something else; choose another");
  }
  return names;
}

std::shared_ptr<const Formula> compile_at(const Settings& settings, const std::string& key,
                                          const std::vector<std::string>& states) {
  const auto parameters = own_names(settings, kParameters);
  FormulaText text{settings.get<std::string>(key)};
  for (const std::string& name : states) {
    if (std::ranges::count(parameters, name) > 0)
      settings.refuse(kStates + name, "is a parameter too; choose another name");
    text.states[name] = settings.get<std::string>(kStates + name);
  }
  try {
    return compile(text, std::set(parameters.begin(), parameters.end()));
  } catch (const FormulaError& error) {
    settings.refuse(error.state.empty() ? key : kStates + error.state, error.what());
  }
}

}  // namespace

System read_expression(const Settings& settings, const std::string& key) {
  std::vector<std::string> needed, texts{settings.get<std::string>(key)};
  for (size_t i = 0; i < texts.size(); ++i) {
    for (const std::string& name : own_names(settings, kStates)) {
      if (std::ranges::count(needed, name) > 0 || !mentions(texts[i], name)) continue;
      texts.push_back(settings.get<std::string>(kStates + needed.emplace_back(name)));
    }
  }
  System system{.formula = compile_at(settings, key, needed)};
  for (const std::string& name : system.formula->parameters)
    system.parameters.push_back(settings.number(kParameters + name));
  return system;
}

const NamedLaw* named_law(const Settings& settings) {
  const auto all = catalogue();
  const auto found = std::ranges::find(
      all, settings.find<std::string>("system.preset").value_or(""), &NamedLaw::name);
  return found == all.end() ? nullptr : &*found;
}

void read_typed_law(const Settings& settings, MeasuredLaw& law, bool fits) {
  System& system = law.system;
  const NamedLaw* named = named_law(settings);
  const auto force = settings.find<std::string>("system.force");
  const auto states = own_names(settings, kStates), parameters = own_names(settings, kParameters);
  if (!force && !states.empty()) settings.refuse(kStates + states[0], "needs system.force");
  if (force && (named || system.formula)) {
    settings.refuse("system.force", formatted("cannot be given with the typed law of {}",
                                              named ? "system.preset" : "system.from"));
  }
  std::map<std::string, double> values;
  if (force) {
    system.formula = compile_at(settings, "system.force", states);
  } else if (named) {
    system.formula = compile(named->text, std::nullopt);
    values = named->defaults;
  } else if (system.formula) {
    for (size_t j = 0; const std::string& name : system.formula->parameters)
      values[name] = system.parameters[j++];
  } else if (!parameters.empty()) {
    settings.refuse(kParameters + parameters[0], "needs system.force, or a preset that has it");
  } else {
    return;
  }

  const std::vector<std::string>& used = system.formula->parameters;
  // A sweep over expressions may share one table. Elsewhere a misspelt name would leave a default.
  for (const std::string& name : parameters) {
    if (force || std::ranges::count(used, name) > 0) continue;
    settings.refuse(kParameters + name, formatted("is not of this law, which has {}",
                                                  used.empty() ? "no parameters" : join(used)));
  }
  system.parameters.clear();
  for (const std::string& name : used) {
    const std::string key = kParameters + name;
    const Term term = system.numbers();
    const bool estimated = std::ranges::count(law.terms, term) > 0;
    if (!values.contains(name)) {
      system.parameters.push_back(fits && !settings.has(key) ? NAN : settings.number(key));
    } else {
      // To state an estimate takes its uncertainty away, even at the same value.
      const bool stated = estimated && settings.has(key);
      system.parameters.push_back(settings.get(key, values[name]));
      if (stated) law.fix(term, system.parameters.back());
    }
    if (settings.sd(key) > 0) law.doubt(term, settings.sd(key));
  }
  if (!system.mass) system.mass = 1;
}

}  // namespace hailpinn
