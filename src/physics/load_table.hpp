#pragma once

// What a table of load means between its rows. A spline through a few corners overshoots many times
// over, and straight lines lose a fifth of a sine that has four samples a cycle.

#include <optional>

#include "physics/spline.hpp"

namespace hailpinn {

enum class Interpolation { automatic, cubic, linear };

// Two readings whose responses differ by no more than this share give one answer.
inline constexpr double kReadingTolerance = 0.01;

// `automatic` is a spline wherever the rows show a sampled signal, and straight lines elsewhere.
Spline join_rows(std::vector<double> times, std::vector<double> values, Interpolation how);

// The same rows with a spline also where they could be either; nothing if that changes little.
std::optional<Spline> other_reading(const Spline& automatic);

}  // namespace hailpinn
