#include <iostream>

#include "cli/arguments.hpp"
#include "records/table.hpp"
#include "saved/deeponet_arrays.hpp"
#include "saved/fourier_arrays.hpp"
#include "store/results_file.hpp"

namespace hailpinn {

int inspect_command(const Words& words) {
  Arguments arguments("hailpinn inspect FILE...");
  if (!arguments.parse(words, 10'000)) return kAllOk;
  for (const std::string& file : arguments.files()) {
    const auto models = read_identity(file) ? std::optional<ModelFile>(file) : std::nullopt;
    std::cout << (&file == arguments.files().data() ? "" : "\n")
              << (models ? describe_results(
                               file, describe_deeponets(*models) + describe_load_models(*models))
                         : describe(read_table(file)));
  }
  return kAllOk;
}

}  // namespace hailpinn
