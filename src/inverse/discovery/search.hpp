#pragma once

// The search for the law, on one rig.

#include "inverse/diagnosis/entrant.hpp"
#include "inverse/discovery/discover.hpp"

namespace hailpinn {

inline constexpr FitBudget kSearchBudget{
    .rounds = 3, .steps = 10, .function_tolerance = 1e-4, .restarts = false};

struct Contest {
  std::vector<Entrant> entrants;  // each set of terms that was fitted, and each rival
  LassoPath path;
  struct Start {
    Reading reading;
    Guess guess;
  } start;
};

// Problem::unknown is the library, and the entrants refer to the problem. `on` is a fit to the same
// records on the rig to take, or null for the rig as stated. Without `start`, all are tried.
// Throws Failure if every law runs away.
Contest search_laws(const Problem& problem, const IdentifyOptions& options, int runners_up,
                    const Attempt* on = nullptr, std::optional<Contest::Start> start = {});

}  // namespace hailpinn
