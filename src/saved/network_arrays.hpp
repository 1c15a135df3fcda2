#pragma once

// The network of a learned law, as arrays of /law.

#include <map>
#include <memory>

#include "physics/force_network.hpp"
#include "store/result.hpp"

namespace hailpinn {

void add_network(Result& result, const ForceNetwork& network);

// Null if the law has none. Throws InputError, which begins with `place`, if it is damaged.
std::shared_ptr<const ForceNetwork> read_network(std::map<std::string, Array>& law,
                                                 const std::string& place);

}  // namespace hailpinn
