#pragma once

// An operator over force laws as the arrays of /deeponet.

#include "operators/deeponet.hpp"
#include "saved/model_file.hpp"
#include "store/result.hpp"

namespace hailpinn {

void add_deeponet(Result& result, const DeepOnet& model);

// These throw InputError. `run` may be absent if the file has only one such operator.
DeepOnet read_deeponet(const ModelFile& models, std::optional<int64_t> run);
// A line for each, for `hailpinn inspect`.
std::string describe_deeponets(const ModelFile& models);

}  // namespace hailpinn
