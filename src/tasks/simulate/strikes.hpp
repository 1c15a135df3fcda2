#pragma once

#include "tasks/common/outcome_report.hpp"

namespace hailpinn {

// The stones of [hail], or else the speeds of [conditions]. Throws InputError.
std::vector<Strike> read_strikes(const Settings& settings, const MeasuredLaw& law);

}  // namespace hailpinn
