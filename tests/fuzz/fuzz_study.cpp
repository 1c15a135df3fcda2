// Any bytes, as a study, must pass the checks of --dry-run or give an InputError.

#include <algorithm>
#include <cstdint>

#include "base/error.hpp"
#include "study/study.hpp"
#include "tasks/registry.hpp"

namespace hailpinn {
namespace {

bool names_only_files_here(const Settings& settings) {
  const auto here = [](const std::filesystem::path& path) {
    return path.parent_path() == std::filesystem::current_path();
  };
  return std::ranges::all_of(settings.given, [&](const auto& entry) {
    const Type type = settings.declared(entry.first).type;
    const Value& value = entry.second.value;
    if (type == Type::paths)
      return std::ranges::all_of(std::get<std::vector<std::string>>(value), here);
    return type != Type::path || here(std::get<std::string>(value));
  });
}

void check_study(std::string text) {
  static InputFiles files;
  const TaskRegistry& tasks = builtin_tasks();
  const Study study = parse_study(tasks.keys(), std::move(text), {"fuzzed.toml"});
  // A sample of a long sweep keeps each trial short.
  for (int64_t run = 0; run < study.runs(); run += 1 + study.runs() / 8) {
    const Settings settings = study.scenario(run);
    if (!names_only_files_here(settings)) return;
    tasks.plan(settings, files);
    tasks.run_key(settings, files);
  }
  try {
    if (parse_study(tasks.keys(), study.resolved(), {"resolved.toml"}).runs() != study.runs())
      throw InputError("it has other runs");
  } catch (const InputError& error) {
    if (study.runs() <= 1000)  // a longer one may pass the limit on size
      throw std::logic_error(std::string("the resolved study must read back: ") + error.what());
  }
}

}  // namespace
}  // namespace hailpinn

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  hailpinn::check_study({data, data + size});
  return 0;
} catch (const hailpinn::InputError&) {
  return 0;
}
