#include "tasks/registry.hpp"

#include "base/format.hpp"
#include "store/envelope.hpp"

namespace hailpinn {

// Each NAME has its NAME_task() in tasks/NAME/task.cpp.
#define HAILPINN_TASKS(X) X(simulate) X(train) X(identify) X(discover) X(design) X(assess)

#define HAILPINN_DECLARE(name) Task name##_task();
#define HAILPINN_CALL(name) name##_task(),
HAILPINN_TASKS(HAILPINN_DECLARE)

const TaskRegistry& builtin_tasks() {
  static const TaskRegistry registry({HAILPINN_TASKS(HAILPINN_CALL)});
  return registry;
}

TaskRegistry::TaskRegistry(std::vector<Task> tasks) : tasks_(std::move(tasks)) {
  Key choice{"task", Type::choice, "What to do. Required."};
  for (const Task& task : tasks_) choice.choices.push_back(task.name);
  keys_.add(std::move(choice));
  keys_.add({"seed", Type::integer, "Of the weights and of any noise.", int64_t{1}, kNotNegative});
  keys_.add({"name", Type::text, "A label for a `[[sweep.case]]`."});
  std::set<KeyGroup (*)()> seen;
  for (const Task& task : tasks_) {
    for (const auto declare : task.keys) {
      if (!seen.insert(declare).second) continue;
      KeyGroup group = declare();
      for (Key& key : group.keys) keys_.add(std::move(key));
      fingerprints_.merge(group.fingerprints);
    }
  }
}

const Task* TaskRegistry::find(std::string_view name) const {
  const auto found = std::ranges::find(tasks_, name, &Task::name);
  return found == tasks_.end() ? nullptr : &*found;
}

std::unique_ptr<Plan> TaskRegistry::plan(const Settings& settings, InputFiles& files) const {
  const Task& task = *find(settings.get<std::string>("task"));
  // It would be another model that the task took the records or the law for.
  if (const auto key = task.takes_panel ? std::nullopt : settings.first_under("panel."))
    settings.refuse(*key,
                    formatted("is for the task \"simulate\": \"{}\" takes no panel", task.name));
  return task.plan(settings, files);
}

RunKey TaskRegistry::run_key(const Settings& settings, InputFiles& files) const {
  // A file counts by what is read from it, and not by where it lies.
  const auto content = [&](const Key& key, const Value& value) {
    if (fingerprints_.contains(key.name)) return fingerprints_.at(key.name)(settings, value, files);
    return key.type == Type::path ? files.fingerprint(std::get<std::string>(value))
                                  : to_toml(value);
  };
  const SettingsUse& use = *settings.use;
  std::string text = std::to_string(kResultRevision);
  for (const std::string& table : use.tables) text += " " + table;
  for (const std::string& list : settings.whole) text += " " + list;
  for (const auto& [name, setting] : settings.given) {
    const Key& key = settings.declared(name);
    const auto read = use.decisive.find(name);
    const bool decisive = read == use.decisive.end() ? setting.value != key.fallback : read->second;
    // Even as a default, "record.role" overrides "record.0.role".
    if (!list_of(name).empty() || (decisive && name != "name"))
      text += formatted("\n{}={}", name, content(key, setting.value));
  }
  return checksum(text);
}

}  // namespace hailpinn
