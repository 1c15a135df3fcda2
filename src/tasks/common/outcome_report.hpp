#pragma once

// What a law's uncertainty, its measured range and the study's limits add to a result.

#include "decision/outcome.hpp"
#include "store/result.hpp"
#include "study/settings.hpp"

namespace hailpinn {

// A shot, with the law per the mass of its striker.
struct Strike {
  MeasuredLaw law;
  Shot shot;
};

class OutcomeReport {
 public:
  // Throws InputError.
  OutcomeReport(const Settings& settings, const Strike& example);

  // Whether there is more to say than the summaries do.
  [[nodiscard]] bool wanted(const MeasuredLaw& law) const;
  void add(Result& result, std::span<const Strike> strikes, std::span<const Summary> summaries,
           bool as_lists) const;

 private:
  std::array<std::optional<double>, kOutcomeNames.size()> limits_;
  Sampling sampling_;
  ShotDoubts doubts_;
  bool impact_;
};

}  // namespace hailpinn
