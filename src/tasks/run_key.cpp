#include "tasks/run_key.hpp"

#include "base/format.hpp"
#include "store/envelope.hpp"

namespace hailpinn {
namespace {

// A file counts by what is read from it, and not by where it lies.
std::string content(const Settings& settings, const Key& key, const Value& value,
                    InputFiles& files) {
  if (key.name == "system.from")
    return files.law_fingerprint(std::get<std::string>(value),
                                 settings.find<int64_t>("system.run"));
  if (key.name == "train.start") return files.start(settings).fingerprint;
  std::string text;
  if (key.name == "assess.baselines") {
    for (const std::string& path : std::get<std::vector<std::string>>(value))
      text += files.law_fingerprint(path, settings.find<int64_t>("assess.run"));
    return text;
  }
  if (key.name == "record.file") {
    for (const std::string& path : files.matches(std::get<std::string>(value)))
      text += files.fingerprint(path);
    return text;
  }
  return key.type == Type::path ? files.fingerprint(std::get<std::string>(value)) : to_toml(value);
}

}  // namespace

RunKey run_key(const Settings& settings, InputFiles& files) {
  const SettingsUse& use = *settings.use;
  std::string text = std::to_string(kResultRevision);
  for (const std::string& table : use.tables) text += " " + table;
  for (const auto& [name, setting] : settings.given) {
    const Key& key = *find_key(name);
    const auto read = use.decisive.find(name);
    const bool decisive = read == use.decisive.end() ? setting.value != key.fallback : read->second;
    // Even as a default, "record.role" overrides "record.0.role".
    if (name.starts_with("record.") || (decisive && name != "name"))
      text += formatted("\n{}={}", name, content(settings, key, setting.value, files));
  }
  return checksum(text);
}

}  // namespace hailpinn
