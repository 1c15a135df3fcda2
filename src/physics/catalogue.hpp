#pragma once

// Named laws of unilateral contact, in the language of typed laws.

#include <span>

#include "physics/formula.hpp"

namespace hailpinn {

struct NamedLaw {
  std::string_view name;
  FormulaText text;
  std::map<std::string, double> defaults;  // of the parameters that have one
  double mass = 1;
};

std::span<const NamedLaw> catalogue();

}  // namespace hailpinn
