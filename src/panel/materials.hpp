#pragma once

// Named materials and whole modules. docs/panel.md says which numbers are stand-ins.

#include <span>

#include "panel/panel.hpp"

namespace hailpinn {

// Williams, Landel and Ferry's shift of relaxation times with the temperature, in degrees Celsius.
struct TemperatureShift {
  double reference = 20, c1 = 0, c2 = 1;

  // What the times are multiplied by. It stays finite below the glassy end of the formula.
  [[nodiscard]] double at(double temperature) const;
};

struct Material {
  std::string_view name;
  Layer layer;  // with no thickness, and at the reference temperature
  TemperatureShift shift;
};

std::span<const Material> materials();

struct Module {
  std::string_view name;
  Place size;
  std::vector<std::pair<std::string_view, double>> layers;  // materials and thicknesses
};

// All are framed.
std::span<const Module> modules();

// An aluminium section of 35 mm, with no mounts.
inline const EdgeFrame kUsualFrame{.bending = 1300, .torsion = 200, .mass = 0.35};
// Rubber on both faces.
inline constexpr double kUsualClampStiffness = 5e9;
// Expanded polystyrene, alveolar polycarbonate and wood.
inline constexpr std::array<std::pair<std::string_view, double>, 3> kBackings{
    {{"soft", 1e8}, {"medium", 2e9}, {"hard", 2.5e10}}};

}  // namespace hailpinn
