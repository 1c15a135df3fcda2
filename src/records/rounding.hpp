#pragma once

// What the digits of a time say of its true value.

#include <optional>
#include <span>
#include <string_view>

#include "records/table.hpp"

namespace hailpinn::records {

// Of a number with either decimal mark.
Digits digits_of(std::string_view number);

// Whether a step or a rate is one that somebody would set, and so is exact however few its digits.
bool is_round_step(std::string_view number);
bool is_round_rate(std::string_view number);

// The values that round to what a file shows. Each is as likely as any other.
struct Bracket {
  double low = 0, high = 0;

  // Of a value with this standard deviation, as a share of it.
  static Bracket about(double value, double doubt);

  double middle() const { return (low + high) / 2; }
  double doubt() const;
  bool holds(double value) const { return low <= value && value <= high; }
};

// The slopes of all lines that pass each value, one a step, within its margin. Empty if there
// is no such line.
std::optional<Bracket> slopes_through(std::span<const double> values,
                                      std::span<const float> margins);

}  // namespace hailpinn::records
