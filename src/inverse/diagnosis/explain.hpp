#pragma once

#include "inverse/diagnosis/entrant.hpp"

namespace hailpinn {

// The inquiry of identify(), which keeps the law that it was asked for.
class Explanation {
 public:
  // Moves the attempt to the rig that the records show. It refers to the problem.
  Explanation(const Problem& problem, Attempt& attempt, const IdentifyOptions& options);

  // They last as long as this does. The spikes are left to the caller.
  [[nodiscard]] Evidence evidence() const {
    return {{}, ranking_ ? &*ranking_ : nullptr, better_law_, better_misfit_};
  }

 private:
  void improve(const Problem& problem, Attempt& attempt, const IdentifyOptions& options);
  // Null if the law cannot be fitted on the rig that is found.
  const Attempt* inquire_into(const Problem& problem, const Attempt& own,
                              const IdentifyOptions& options);

  std::optional<Problem> part_, library_;
  std::optional<Ranking> ranking_;
  std::string better_law_;
  double better_misfit_ = 0;
};

}  // namespace hailpinn
