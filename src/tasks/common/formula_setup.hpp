#pragma once

#include "physics/catalogue.hpp"
#include "physics/measured_law.hpp"
#include "study/settings.hpp"

namespace hailpinn {

// The one that system.preset names, or null.
const NamedLaw* named_law(const Settings& settings);

// Applies that, system.force, system.states and system.parameters to a system, which may have the
// typed law of a results file. With `fits`, a named law's parameter that has no value is left as
// NaN. Throws InputError.
void read_typed_law(const Settings& settings, MeasuredLaw& law, bool fits);

// The expression at this key, with those of system.states that it needs, and the values of its
// parameters from system.parameters. Throws InputError.
System read_expression(const Settings& settings, const std::string& key);

}  // namespace hailpinn
