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
    std::cout << (&file == arguments.files().data() ? "" : "\n")
              << (read_identity(file) ? describe_results(file, describe_deeponets(file) +
                                                                   describe_load_models(file))
                                      : describe(read_table(file)));
  }
  return kAllOk;
}

}  // namespace hailpinn
