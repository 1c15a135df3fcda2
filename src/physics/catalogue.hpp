#pragma once

// Named laws of unilateral contact, in the language of typed laws.

#include <span>

#include "physics/formula.hpp"

namespace hailpinn {

// What a record shows of an impact before any law is fitted: its peaks, in SI.
struct ImpactSize {
  double force, depth, speed;
};

struct NamedLaw {
  using Numbers = std::map<std::string, double>;

  std::string_view name;
  FormulaText text;
  // Where a fit may set out, the likeliest first. Each names the parameters that a fit seeks.
  std::vector<Numbers> (*starts)(const ImpactSize&);
  std::map<std::string, std::array<double, 2>> bounds;  // of those that are not merely positive
  Numbers defaults;                                     // of the parameters that have one
  double mass = 1;
  bool needs_mass = false;  // its force cannot be taken per unit mass
  bool is_curve = false;    // it has no mechanism, and only follows the records

  [[nodiscard]] bool seeks(std::string_view parameter) const {
    return starts({1, 1, 1})[0].contains(std::string(parameter));
  }
};

std::span<const NamedLaw> catalogue();

// The entry that has this text, or null.
const NamedLaw* find_in_catalogue(const FormulaText& text);

// Whether a formula, which may be null, is that of an entry with no mechanism.
bool is_curve(const Formula* formula);

}  // namespace hailpinn
