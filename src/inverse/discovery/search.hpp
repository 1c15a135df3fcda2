#pragma once

// The search for the law, on one rig.

#include <set>

#include "inverse/diagnosis/entrant.hpp"
#include "inverse/discovery/discover.hpp"

namespace hailpinn {

inline constexpr FitBudget kSearchBudget{
    .rounds = 3, .steps = 10, .function_tolerance = 1e-4, .restarts = false};

// Problem::unknown is the library. It refers to the problem, and so do its entrants.
class LawFinder {
 public:
  LawFinder(const Problem& problem, const IdentifyOptions& options, int runners_up)
      : problem_(&problem), options_(options), runners_up_(runners_up) {}

  // Each set of terms that was fitted, and each rival. `on` is a fit on the rig to take, or null
  // for the rig as stated. Unless `in_full`, rivals alone will do. Throws Failure if every law runs
  // away.
  std::vector<Entrant> find(const Attempt* on = nullptr, bool in_full = true);

  [[nodiscard]] const LassoPath& path() const { return path_; }

 private:
  std::vector<Entrant> find_terms(const Attempt* on);
  void add_rivals(const Attempt* on, std::vector<Entrant>& entrants);

  const Problem* problem_;
  IdentifyOptions options_;
  int runners_up_;
  std::optional<Setup> setup_;  // with the reading and the guess that the first search settled on
  std::set<int> hopeless_;      // rivals
  LassoPath path_;
};

}  // namespace hailpinn
