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

  // Whether a parameter has left the sign of its start.
  [[nodiscard]] bool flipped(Values fitted) const;
  // Whether one has done that, run far off, or never moved. False optima lie there.
  [[nodiscard]] bool strayed(Values fitted) const;
  // The unknowns, with bounds that keep them from straying.
  [[nodiscard]] std::vector<Unknown> fenced() const;
  // Starts with no regression: first those that keep what has not strayed in a fit.
  std::vector<std::vector<double>> around(Values fitted);

 private:
  void vary();
  void search();

  const Setup& setup_;
  uint64_t seed_;
  std::vector<std::vector<double>> rough_, waiting_, given_;
  size_t varied_ = 0;  // how many of rough_ vary() has left
  bool searched_ = false;
};

// Parameters as a user might guess them: off by up to 5 times, and an exponent by up to half.
void misjudge(System& system, std::span<const Unknown> unknown, uint64_t seed, uint64_t index);

}  // namespace hailpinn
