#pragma once

// The effects of a rig that a study may have left out, and how a law is fitted with one of them.

#include "inverse/attempt.hpp"

namespace hailpinn {

// The setup's findings, each with one effect more that its records could have.
std::vector<Findings> suspects(const Setup& setup);

// The findings, each with one effect less, but for those that are given.
std::vector<Findings> acquittals(const Findings& findings, const Findings& given);

// But for the sizes of their doubts.
bool same_effects(Findings a, Findings b);

// Filters like that of a fit: of the next orders, of the other kind, and of a channel class.
std::vector<Findings> variants(const Attempt& attempt);

// Whether a flaw of the law could pass for what a fit has found of the rig.
bool may_be_the_law(const Attempt& attempt);

// With the doubts of the stated numbers as large as the fit finds them to be off.
Findings as_measured(const Attempt& attempt);

// The same law on another rig, from where its fit stands. `known` is a fit of other records on that
// rig. Throws Failure if the law runs away.
Attempt on_rig(const Attempt& attempt, const Findings& findings, const FitBudget& budget,
               const Attempt* known = nullptr);

// A trial, fitted to the end with its doubts as measured.
Attempt in_earnest(const Attempt& trial);

// The name of each finding, and a sentence on it.
std::vector<std::pair<std::string, std::string>> describe(const Setup& setup,
                                                          const Estimate& estimate);

// Whether a drift that was found is so large that it must be part of the motion.
bool drifts_too_far(const Setup& setup, const Estimate& estimate);

}  // namespace hailpinn
