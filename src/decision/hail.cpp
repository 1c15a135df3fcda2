#include "decision/hail.hpp"

#include <numbers>

#include "physics/presets.hpp"

namespace hailpinn {

double iec_speed(double diameter) {
  struct Row {
    double diameter, speed;
  };
  static constexpr std::array<Row, 6> kRows{
      {{0.025, 23.0}, {0.035, 27.2}, {0.045, 30.7}, {0.055, 33.9}, {0.065, 36.7}, {0.075, 39.5}}};
  const auto* above = std::ranges::upper_bound(kRows, diameter, {}, &Row::diameter);
  const Row& from = above == kRows.begin() ? *above : above[-1];
  const bool between = above != kRows.begin() && above != kRows.end();
  const double power =
      between ? std::log(above->speed / from.speed) / std::log(above->diameter / from.diameter)
              : 0.5;
  return from.speed * std::pow(diameter / from.diameter, power);
}

double terminal_speed(double diameter, double drag_coefficient, double air_density) {
  const double area = std::numbers::pi * diameter * diameter / 4;
  return std::sqrt(2 * hailstone_mass(diameter) * kGravity /
                   (air_density * drag_coefficient * area));
}

}  // namespace hailpinn
