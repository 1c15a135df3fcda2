#pragma once

#include "inverse/setup.hpp"

namespace hailpinn {

// Before first contact, a sensor on the target reads zero, and one that follows the striker shows
// it in flight. Accelerometers and load cells read zero either way.

// Guesses the instant of first contact, the offsets that a lead-in shows, and the half cycle.
// Returns whether the record leaves it in doubt that there is a lead-in; `reading` then decides.
// With `decisive`, for fits that cost more, a long lead-in before a pulse leaves none.
bool find_first_contact(Track& track, Reading reading, bool decisive, const Guess& guess);

// Whether a record that starts at u = 0 stays still for a while before it moves.
bool starts_at_rest(const Track& track);

}  // namespace hailpinn
