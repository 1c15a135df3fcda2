#include "study/study.hpp"

#include "base/format.hpp"
#include "base/text.hpp"

namespace hailpinn {
namespace {

std::string assignment(std::string_view name, const std::string& value) {
  return formatted("\"{}\" = {}", name, value);
}

std::string list_text(const Settings& settings, const std::string& list) {
  std::vector<std::vector<std::string>> tables(settings.entries(list));
  for (const auto& [name, setting] : settings.given) {
    if (list_of(name) != list || unnumbered(name) == name) continue;
    tables[std::stoi(name.substr(list.size() + 1))].push_back(
        assignment(unnumbered(name).substr(list.size() + 1), to_toml(setting.value)));
  }
  return "[" + join_each(tables, [](const auto& keys) { return "{ " + join(keys) + " }"; }) + "]";
}

std::string assignments(const Settings& settings, std::string_view separator, size_t prefix = 0) {
  std::vector<std::string> lines;
  for (const auto& [name, setting] : settings.given) {
    if (!settings.whole.contains(std::string(list_of(name))) || unnumbered(name) == name)
      lines.push_back(assignment(name.substr(prefix), to_toml(setting.value)));
  }
  for (const std::string& list : settings.whole)
    lines.push_back(assignment(list.substr(prefix), list_text(settings, list)));
  return join(lines, separator);
}

std::string choice_text(const SweepAxis& axis, const Settings& patch) {
  if (patch.whole.contains(axis.name)) return list_text(patch, axis.name);
  if (const auto own = patch.given.find(axis.name); own != patch.given.end()) {
    return to_toml(own->second.value);
  }
  return "{ " + assignments(patch, ", ", axis.name == "case" ? 0 : axis.name.size() + 1) + " }";
}

bool follows(std::span<const SweepAxis> sweep, size_t a) {
  return a > 0 && a < sweep.size() && !sweep[a].group.empty() &&
         sweep[a].group == sweep[a - 1].group;
}

template <class Visit>
void for_each_choice(const Study& study, int64_t run, Visit visit) {
  int64_t stride = study.runs();
  for (size_t a = 0; a < study.sweep.size(); ++a) {
    const SweepAxis& axis = study.sweep[a];
    if (!follows(study.sweep, a)) stride /= std::ssize(axis.choices);
    visit(axis, axis.choices[run / stride % std::ssize(axis.choices)]);
  }
}

}  // namespace

double count_runs(std::span<const SweepAxis> sweep) {
  double count = 1;
  for (size_t a = 0; a < sweep.size(); ++a) {
    if (!follows(sweep, a)) count *= static_cast<double>(sweep[a].choices.size());
  }
  return count;
}

int64_t Study::runs() const { return static_cast<int64_t>(count_runs(sweep)); }

Settings Study::scenario(int64_t run) const {
  Settings settings = base;
  settings.use = std::make_shared<SettingsUse>();
  for_each_choice(*this, run, [&](const SweepAxis&, const SweepAxis::Choice& choice) {
    settings.apply(choice.patch);
  });
  return settings;
}

std::vector<Field> Study::swept(int64_t run) const {
  std::vector<Field> fields;
  for_each_choice(*this, run, [&](const SweepAxis& axis, const SweepAxis::Choice& choice) {
    fields.push_back({axis.name, choice.shown});
  });
  return fields;
}

std::string Study::resolved() const {
  Settings all = base;
  for (const Key& key : base.keys->all()) {
    // Some tables act by being there, so their defaults are written only if they are.
    const std::string table = key.name.substr(0, key.name.rfind('.') + 1);
    if (key.fallback && list_of(key.name).empty() && base.first_under(table)) {
      all.given.try_emplace(key.name, Setting{*key.fallback});
    }
  }
  std::string text = assignments(all, "\n") + (sweep.empty() ? "\n" : "\n\n[sweep]\n");
  for (size_t a = 0; a < sweep.size(); ++a) {
    const SweepAxis& axis = sweep[a];
    const auto shown = [&](const auto& choice) { return choice_text(axis, choice.patch); };
    // A sample is written out as the paired lists that were drawn.
    const bool after = follows(sweep, a), before = follows(sweep, a + 1);
    if (before && !after) text += formatted("paired_{} = {{ ", a);
    text += formatted("\"{}\" = [{}]{}", axis.name, join_each(axis.choices, shown),
                      before  ? ", "
                      : after ? " }\n"
                              : "\n");
  }
  return text;
}

}  // namespace hailpinn
