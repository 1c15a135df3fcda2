#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace hailpinn::records {

// The first four are in the order of Channel. Angles count as displacements, torques as forces.
enum class Quantity { displacement, velocity, acceleration, force, time, rate, voltage, none };

std::string_view name_of(Quantity quantity);

struct Unit {
  Quantity quantity = Quantity::none;
  double factor = 1;  // to SI

  bool operator==(const Unit&) const = default;
};

// Empty for an unknown unit. No unit ("", "-") is Quantity::none.
std::optional<Unit> parse_unit(std::string_view text);

// A spelling that parse_unit reads as `factor` times `unit`.
std::string multiple_of(std::string_view unit, double factor);

struct Label {
  std::string stem, unit;
};

// Parts "X (mm)", "T [ms]", "v / m/s", "time_s" or "Force in kN".
Label split_label(std::string_view name);

}  // namespace hailpinn::records
