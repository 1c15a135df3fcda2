#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "cli/commands.hpp"
#include "store/module.hpp"

namespace hailpinn {

// The report is the Python package in postproc/, which also reads the options.
int report_command(const Words& words) {
  const std::filesystem::path package = beside_program("postproc");
  if (!is_directory(package))
    throw InputError("cannot load a part of hailpinn: there is no " + package.string());
  const std::string script =
      "import sys; sys.path.insert(0, sys.argv.pop(1)); "
      "from hailpinn.cli import main; sys.exit(main())";
  // -P keeps a numpy.py in the user's folder from being imported.
  Words command{HAILPINN_PYTHON, "-P", "-c", script, package};
  command.insert(command.end(), words.begin(), words.end());
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  execv(arguments[0], arguments.data());
  throw std::system_error(errno, std::generic_category(), "cannot start " + command[0]);
}

}  // namespace hailpinn
