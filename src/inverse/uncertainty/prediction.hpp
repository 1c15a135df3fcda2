#pragma once

#include "inverse/identification.hpp"

namespace hailpinn {

// Runs the fitted law over a test record, from the start state that its first samples give.
// The RMSE is infinite if the law runs away.
RecordResult predict_record(const Setup& setup, const Estimate& fit, const Record& record);

}  // namespace hailpinn
