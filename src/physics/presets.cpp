#include "physics/presets.hpp"

#include <stdexcept>
#include <vector>

namespace hailpinn {
namespace {

constexpr double kStoneMass = 7.53e-3, kStoneDiameter = 25e-3;

// The substrates' coefficients are stand-ins, not measurements.
Preset substrate(std::string_view name, double u, double u2, double u3, double u4, double window) {
  const Law law{{"u", u}, {"u2", u2}, {"u3", u3}, {"u4", u4}};
  return {name, {law, Contact::unilateral, {}, kStoneMass}, 0, 6, window};
}

// `forces` are in newtons.
Preset release(std::string_view name, const Law& forces, double mass, double u0, double window) {
  return {name, with_striker({forces, Contact::bonded, {}, 1.0}, mass), u0, 0, window};
}

}  // namespace

std::span<const Preset> presets() {
  static const std::vector<Preset> all{
      substrate("soft", 1.6e5, 1.8e8, 3e10, 2e12, 2.4e-3),
      substrate("medium", 3.8e5, 2e9, 8e11, 1.5e14, 1.08e-3),
      substrate("hard", 8.9e5, 2.2e10, 2e13, 9e15, 4.8e-4),
      release("duffing", {{"v", 50}, {"u", 1e4}, {"u3", 2e6}}, 1, 1, 0.2),
      release("belt-mass", {{"v", 600}, {"v_abs_v", 450}, {"u", 3.56e5}, {"u3", 6.85e7}}, 15.45,
              0.01, 0.5),
  };
  return all;
}

const Preset& preset(std::string_view name) {
  const auto all = presets();
  const auto found = std::ranges::find(all, name, &Preset::name);
  if (found == all.end()) throw std::invalid_argument("no such preset");
  return *found;
}

double hailstone_mass(double diameter) {
  return kStoneMass * std::pow(diameter / kStoneDiameter, 3);
}

System with_striker(System system, double mass) {
  const double gravity = system.gravity;
  system.set_gravity(0);
  for (double& coefficient : system.law.coefficients) {
    coefficient = coefficient * (system.mass.value() / mass);
  }
  system.set_gravity(gravity);
  system.mass = mass;
  return system;
}

}  // namespace hailpinn
