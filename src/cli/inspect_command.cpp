#include <iostream>

#include "cli/arguments.hpp"
#include "records/table.hpp"
#include "saved/models.hpp"
#include "store/results_file.hpp"

namespace hailpinn {

int inspect_command(const Words& words) {
  Arguments arguments("hailpinn inspect FILE...");
  if (!arguments.parse(words, 10'000)) return kAllOk;
  for (const std::string& file : arguments.files()) {
    std::cout << (&file == arguments.files().data() ? "" : "\n")
              << (read_identity(file) ? describe_results(file, ModelFile(file).describe())
                                      : describe(read_table(file)));
  }
  return kAllOk;
}

}  // namespace hailpinn
