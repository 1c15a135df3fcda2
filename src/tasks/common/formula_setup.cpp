#include "tasks/common/formula_setup.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "formula/compile.hpp"

namespace hailpinn {
namespace {

const std::string kStates = "system.states.", kParameters = "system.parameters.";

std::vector<std::string> own_names(const Settings& settings, const std::string& table) {
  std::vector<std::string> names;
  for (const auto& [key, setting] : settings.given) {
    if (!key.starts_with(table)) continue;
    if (is_reserved_name(names.emplace_back(key.substr(table.size()))))
      settings.refuse(key, "has a name that expressions use for something else; choose another");
  }
  return names;
}

}  // namespace

const NamedLaw* named_law(const Settings& settings) {
  const auto all = catalogue();
  const auto found = std::ranges::find(
      all, settings.find<std::string>("system.preset").value_or(""), &NamedLaw::name);
  return found == all.end() ? nullptr : &*found;
}

void read_typed_law(const Settings& settings, System& system) {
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
    FormulaText text{*force};
    for (const std::string& name : states) {
      if (std::ranges::count(parameters, name) > 0)
        settings.refuse(kStates + name, "is a parameter too; choose another name");
      text.states[name] = settings.get<std::string>(kStates + name);
    }
    try {
      system.formula = compile(text, std::set(parameters.begin(), parameters.end()));
    } catch (const FormulaError& error) {
      settings.refuse(error.state.empty() ? "system.force" : kStates + error.state, error.what());
    }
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
    system.parameters.push_back(values.contains(name) ? settings.get(key, values[name])
                                                      : settings.number(key));
  }
  if (!system.mass) system.mass = 1;
}

}  // namespace hailpinn
