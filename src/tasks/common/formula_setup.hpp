#pragma once

#include "physics/catalogue.hpp"
#include "physics/system.hpp"
#include "study/settings.hpp"

namespace hailpinn {

// The one that system.preset names, or null.
const NamedLaw* named_law(const Settings& settings);

// Applies that, system.force, system.states and system.parameters to a system, which may have the
// typed law of a results file. Throws InputError.
void read_typed_law(const Settings& settings, System& system);

}  // namespace hailpinn
