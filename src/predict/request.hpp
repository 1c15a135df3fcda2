#pragma once

// What the three kinds of model read from a request in the same way. All throw InputError.

#include "forward/predictor.hpp"
#include "predict/predict.hpp"

namespace hailpinn {

inline constexpr std::array<std::pair<const char*, double Summary::*>, 5> kSummaryColumns{
    {{"contact_time", &Summary::contact_time},
     {"peak_displacement", &Summary::peak_displacement},
     {"peak_deceleration", &Summary::peak_deceleration},
     {"peak_force", &Summary::peak_force},
     {"restitution", &Summary::restitution}}};

// Given times set the duration.
Predictor::Grid grid_of(const PredictOptions& options);
// For a model that has only curves and summaries.
bool wants_summaries(const PredictOptions& options);
void check_speed(double v0, bool impact);
[[noreturn]] void ask_for_speeds(const PredictOptions& options);

}  // namespace hailpinn
