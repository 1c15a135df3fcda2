#pragma once

// The [sweep] table: lists, ranges, paired lists and samples.

#include "study/toml_values.hpp"

namespace hailpinn {

// Adds the axes of the entry `name` under [sweep], or with no name those of the whole table.
void collect_axes(const toml::node& node, const std::string& name, const Origin& origin,
                  Study& study);

}  // namespace hailpinn
