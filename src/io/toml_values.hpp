#pragma once

// From TOML nodes to checked settings.

// The library asserts, or lets the compiler assume, what bad input such as "[=" disproves. Its
// parser goes on to refuse that input, so both are turned off.
#pragma push_macro("NDEBUG")
#undef NDEBUG
#define TOML_ASSERT(claim) static_assert(true)
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")

#include "io/study.hpp"

namespace hailpinn {

std::string place_of(const toml::node& node, const Origin& origin);
[[noreturn]] void refuse_at(const toml::node& node, const Origin& origin, std::string_view rule);

// A table's entries in the order typed, with lower-case dotted names under `prefix`.
std::vector<std::pair<std::string, const toml::node*>> entries(const toml::table& table,
                                                               const std::string& prefix);

// Adds the value of the key `name`, or all that the table of that name holds.
void collect(const toml::node& node, const std::string& name, const Origin& origin, Settings& into);

}  // namespace hailpinn
