#pragma once

#include <memory>

#include "base/record.hpp"
#include "estimation/series.hpp"
#include "physics/spline.hpp"

namespace hailpinn {

// A record's load between its samples, which are taken at these times. Null if it has none.
std::shared_ptr<const Spline> load_spline(Values time, const Record& record);

}  // namespace hailpinn
