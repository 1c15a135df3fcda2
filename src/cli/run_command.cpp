#include "cli/arguments.hpp"

namespace hailpinn {

int run_command(const Words& words) {
  Arguments arguments("hailpinn run STUDY.toml [options]");
  add_campaign_options(arguments, "the results; by default STUDY.h5 in the current folder");
  if (!arguments.parse(words, 1)) return kAllOk;
  const std::filesystem::path file = arguments.files()[0];
  return launch(arguments, file.filename().replace_extension(".h5"), [&](const Words& overrides) {
    return read_study(builtin_tasks().keys(), file, overrides);
  });
}

}  // namespace hailpinn
