#pragma once

// From system.unknown, system.bounds and [discover] to what a fit seeks. All throw InputError.

#include "inverse/problem.hpp"
#include "study/settings.hpp"

namespace hailpinn {

// What system.unknown names or, without it, what the law leaves open.
std::vector<Term> sought_numbers(const Settings& settings, const System& system, bool synthetic);

// These, and every number that is stated with an uncertainty.
std::vector<Unknown> unknowns_of(const Settings& settings, const System& system,
                                 std::vector<Term> terms, bool synthetic);

// The catalogue, where it applies, and the user's candidates.
std::vector<Rival> read_rivals(const Settings& settings, const Problem& problem);

// Refuses bounds on anything that is not sought.
void check_bounds(const Settings& settings, const Problem& problem);

// The laws of the catalogue that suit the system's contact and mass.
std::vector<Rival> named_rivals(const System& system);

}  // namespace hailpinn
