#pragma once

// Where the fit of a typed law sets out. Its parameters need not enter linearly, so the regression
// on the weak form has a start itself, and more than one optimum.

#include "inverse/setup.hpp"

namespace hailpinn {

// Values for the setup's unknowns, one set after another. The first is from what was stated, or
// from the catalogue. Only if more are asked for does it search around that. It refers to the
// setup.
class TypedStarts {
 public:
  TypedStarts(const Setup& setup, uint64_t seed);

  // Each differs from those before. Nothing after the last.
  std::optional<std::vector<double>> next();

 private:
  void search();

  const Setup& setup_;
  uint64_t seed_;
  std::vector<std::vector<double>> rough_, waiting_, given_;
  bool searched_ = false;
};

// Parameters as a user might guess them: off by up to 5 times, and an exponent by up to half.
void misjudge(System& system, std::span<const Unknown> unknown, uint64_t seed, uint64_t index);

}  // namespace hailpinn
