#pragma once

#include <filesystem>
#include <functional>

#include "physics/measured_law.hpp"

namespace hailpinn {

// The laws that are put to a DeepONet: one, or any number that stream past.
struct LawSet {
  // `v0` is the law's own speed, or NaN.
  using Sink = std::function<void(int64_t number, const Law& law, double v0)>;

  // The one law, or what all have in common: the contact, the mass and the measured range.
  MeasuredLaw base;
  // For many. It is called once or more, and gives the same laws each time.
  std::function<void(const Sink&)> each;
  bool own_speeds = false;  // a bad one throws InputError only when its turn comes

  // These vary the terms of `base`, by coefficients times `scale`. They check every law at once,
  // and throw InputError. A table is read piece by piece, so memory does not grow with it.
  void use_table(const std::filesystem::path& file, double scale = 1);
  void use_replicates(const std::filesystem::path& file, std::optional<int64_t> run,
                      double scale = 1);
};

}  // namespace hailpinn
