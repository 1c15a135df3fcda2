#pragma once

// Where the fit of a typed law sets out. Its parameters need not enter linearly, so the regression
// on the weak form has a start itself, and more than one optimum.

#include "inverse/setup.hpp"

namespace hailpinn {

// Values for the setup's unknowns, one set after another: from what was stated, from the catalogue,
// and from random ones around those. It refers to the setup.
class TypedStarts {
 public:
  TypedStarts(const Setup& setup, uint64_t seed);

  // Each differs from those before. Nothing after the last.
  std::optional<std::vector<double>> next();

 private:
  const Setup& setup_;
  std::vector<std::vector<double>> rough_, given_;
  size_t used_ = 0;
};

// Parameters as a user might guess them: off by up to 5 times, and an exponent by up to half.
void misjudge(System& system, std::span<const Unknown> unknown, uint64_t seed, uint64_t index);

}  // namespace hailpinn
