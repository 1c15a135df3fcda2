#include "base/error.hpp"
#include "cli/arguments.hpp"
#include "cli/console.hpp"

namespace hailpinn {

int merge_command(const Words& words) {
  Arguments arguments("hailpinn merge PART.h5... -o FILE.h5");
  auto add = arguments.add();
  add("output,o", value("FILE.h5"), "the runs of all parts");
  add("json", "print one JSON object per run, in place of the table");
  add("overwrite", "drop the runs in the file that are not of this study");
  if (!arguments.parse(words, 100'000)) return kAllOk;
  const auto output = arguments.find<std::string>("output");
  if (!output) throw InputError("merge needs -o FILE.h5");
  const Journal::Options options{*output, arguments.has("overwrite")};
  Console console(options, arguments.has("json"));
  return merge_results(arguments.files(), options, console);
}

}  // namespace hailpinn
