#pragma once

#include "inverse/attempt.hpp"

namespace hailpinn {

// A problem without the spikes of its records, if it asks for a diagnosis. It refers to the
// problem.
class Despiked {
 public:
  explicit Despiked(const Problem& problem);

  // Removes those that only the residual of a fit shows. If there are any, the fit is stale.
  bool remove_after(const Attempt& attempt);

  const Problem& operator*() const { return copy_ ? *copy_ : given_; }
  const Problem* operator->() const { return &**this; }
  [[nodiscard]] const std::vector<Spike>& spikes() const { return spikes_; }

 private:
  bool remove(const std::vector<Spike>& spikes);

  const Problem& given_;
  std::optional<Problem> copy_;
  std::vector<Spike> spikes_;
};

}  // namespace hailpinn
