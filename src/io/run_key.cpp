#include "io/run_key.hpp"
#include "base/format.hpp"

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
  // These tables act by being there, even if they state only defaults.
  std::string text =
      formatted("{} {} {}", kResultRevision, settings.first_under("load.").has_value(),
                settings.first_under("synthetic.").has_value());
  for (const auto& [name, setting] : settings.given) {
    const Key& key = *find_key(name);
    const std::string value = content(settings, key, setting.value, files);
    // To state a default changes nothing, except that "record.role" overrides "record.0.role".
    const bool idle =
        key.fallback && !name.starts_with("record.") && value == to_toml(*key.fallback);
    if (!idle && name != "name") text += formatted("\n{}={}", name, value);
  }
  return checksum(text);
}

}  // namespace hailpinn
