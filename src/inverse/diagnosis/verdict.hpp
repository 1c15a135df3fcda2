#pragma once

// Whether a fit may be used: it explains its records, and physics allows it.

#include "base/error.hpp"
#include "estimation/misfit.hpp"
#include "inverse/identification.hpp"

namespace hailpinn {

// What a unilateral law does, over the motions of the records, that no contact can.
struct Breach {
  bool pulls = false;
  bool drives = false;  // it gives out energy

  [[nodiscard]] bool any() const { return pulls || drives; }
};
Breach breach_of(const Setup& setup, const Estimate& estimate);

// The share by which a peak may be off for what the fit leaves unexplained.
double doubt_of_misfit(const Setup& setup, const Misfit& misfit);

// Why no contact could have given the pulses of the records, with their masses and speeds; or "".
std::string impossible_impulse(const Setup& setup);

// The result of fit(). If that fails, an impossible impulse is given as the cause.
auto naming_impulse(const Problem& problem, auto fit) {
  try {
    return fit();
  } catch (const Failure&) {
    const std::string cause = impossible_impulse(Setup(problem, Reading::generous));
    if (cause.empty()) throw;
    throw Failure(cause);
  }
}

// Sets `adequate`, with the causes first among the notes. An inadequate fit determines nothing.
void judge(const Setup& setup, const Misfit& misfit, Identification& result);

}  // namespace hailpinn
