#pragma once

// What the TOML library cannot be trusted to refuse. These throw InputError.

#include "study/toml_values.hpp"

namespace hailpinn {

// It recurses over dotted keys without a limit, and does not explain a stray letter beyond ASCII.
void check_before_parsing(std::string_view text, const std::string& source);

// The full name of each key repeats those of all its tables.
void refuse_long_names(const toml::node& node, const Origin& origin, size_t length = 0);

}  // namespace hailpinn
