#pragma once

// An operator over force laws as the arrays of /deeponet.

#include <filesystem>

#include "operators/deeponet.hpp"
#include "store/result.hpp"

namespace hailpinn {

void add_deeponet(Result& result, const DeepOnet& model);

// These throw InputError. `run` may be absent if the file has only one such operator, and
// `option` is how the user gives it.
DeepOnet read_deeponet(const std::filesystem::path& file, std::optional<int64_t> run,
                       std::string_view option = "--run");
// Whether that run, or without one the file, has no other kind of model to predict with.
bool holds_deeponet(const std::filesystem::path& file, std::optional<int64_t> run);
// A line for each, for `hailpinn inspect`.
std::string describe_deeponets(const std::filesystem::path& file);

}  // namespace hailpinn
