#pragma once

#include "estimation/fit.hpp"
#include "inverse/shooting/shooting.hpp"

namespace hailpinn {

struct Fit : FitSummary {
  Estimate estimate;
};

// From a method's estimate to the most likely one, by shooting over all the data. Knots are
// dropped for as long as the motion between them stays stable. Throws Failure if the law runs away.
Fit refine(const Setup& setup, Estimate start, History* history, const FitBudget& budget = {});

// The last part of that: fits and estimates the noise levels in turn, with the knots as they are.
Fit polish(const Setup& setup, Estimate start, History* history, const FitBudget& budget = {});

}  // namespace hailpinn
