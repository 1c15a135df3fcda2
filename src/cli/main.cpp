#include <malloc.h>

#include <filesystem>
#include <iostream>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/commands.hpp"

namespace hailpinn {
namespace {

constexpr std::string_view kUsage =
    R"(hailpinn: impact dynamics with physics-informed networks

  hailpinn run STUDY.toml          run a study, alone or under mpirun or srun
  hailpinn predict FILE.h5 --v0 5  curves from a trained model, as CSV
  hailpinn identify RECORD...      fit a law to records, with no study file
  hailpinn inspect FILE            what a record or a results file holds
  hailpinn report FILE.h5          the results as one HTML page
  hailpinn merge PART.h5... -o F   join the results of a job array
  hailpinn keys                    every key of a study file

Add --help after a command for its options.
)";

int print(std::string_view text) {
  std::cout << text;
  return kAllOk;
}

int dispatch(const std::string& name, const Words& words) {
  const std::map<std::string, int (*)(const Words&)> commands{
      {"run", run_command},
      {"predict", predict_command},
      {"identify", identify_command},
      {"inspect", inspect_command},
      {"report", report_command},
      {"merge", merge_command},
      {"keys", [](const Words&) { return print(builtin_tasks().keys().to_markdown()); }}};
  if (name == "--help" || name == "-h" || name == "help") return print(kUsage);
  if (name == "--version") return print("hailpinn " + std::string(code_version()) + "\n");
  if (commands.contains(name)) return commands.at(name)(words);
  Words names;
  for (const auto& [known, command] : commands) names.push_back(known);
  throw InputError("unknown command \"" + name + "\"; did you mean \"" + nearest(name, names) +
                   "\"?");
}

}  // namespace
}  // namespace hailpinn

int main(int argc, char** argv) {
  using namespace hailpinn;
  // Freed memory is kept for the next run. Fetching it from the kernel again took a third of a fit.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  if (argc < 2) {
    std::cerr << kUsage;
    return kBadInput;
  }
  try {
    const int status = dispatch(argv[1], Words(argv + 2, argv + argc));
    if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    std::cerr << "hailpinn: " + std::string(error.what()) + "\n";
    if (dynamic_cast<const StorageError*>(&error)) return kResumable;
    // A path that cannot be looked up. Failures to write are StorageErrors.
    if (dynamic_cast<const std::filesystem::filesystem_error*>(&error)) return kBadInput;
    return dynamic_cast<const InputError*>(&error) ? kBadInput : kSomeMissed;
  }
}
