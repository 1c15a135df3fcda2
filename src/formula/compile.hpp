#pragma once

#include <memory>
#include <optional>
#include <set>

#include "base/error.hpp"
#include "physics/formula.hpp"

namespace hailpinn {

// What is wrong with one part of a typed law, to follow the name of that part.
struct FormulaError : InputError {
  FormulaError(std::string state, const std::string& why)
      : InputError(why), state(std::move(state)) {}
  std::string state;  // empty for the force
};

// Whether the language has a meaning of its own for it. `v0` and `mass` yield to the user's names.
bool is_reserved_name(std::string_view name);

// Other names must be among `parameters`, or with none are taken for parameters. A law is compiled
// once in a process, however often it is asked for. Throws FormulaError.
std::shared_ptr<const Formula> compile(const FormulaText& text,
                                       const std::optional<std::set<std::string>>& parameters);

}  // namespace hailpinn
