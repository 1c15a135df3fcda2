#include "panel/materials.hpp"

#include <cmath>
#include <utility>

namespace hailpinn {
namespace {

Material glass(std::string_view name) { return {name, {0, 70e9, 0.22, 2500, {}, true}}; }

// From its shear modulus in MPa: the instantaneous one, and what is left as each time has passed.
Material polymer(std::string_view name, double density, double modulus,
                 std::initializer_list<std::pair<double, double>> left, TemperatureShift shift) {
  constexpr double kPoisson = 0.49;
  Layer layer{0, 2e6 * (1 + kPoisson) * modulus, kPoisson, density};
  for (double before = modulus; const auto& [time, after] : left)
    layer.prony.push_back({(std::exchange(before, after) - after) / modulus, time});
  return {name, layer, shift};
}

}  // namespace

double TemperatureShift::at(double temperature) const {
  const double warmer = temperature - reference;
  return std::pow(10, std::min(-c1 * warmer / std::max(c2 + warmer, 1e-9), 30.0));
}

std::span<const Material> materials() {
  static const std::vector<Material> all{
      glass("annealed-glass"),
      glass("heat-strengthened-glass"),
      glass("tempered-glass"),
      polymer("eva", 950, 200,
              {{1e-10, 90},
               {1e-8, 35},
               {1e-6, 16},
               {3e-5, 11},
               {1e-3, 8},
               {3e-2, 6},
               {1, 4.5},
               {1e2, 3},
               {1e5, 1.5}},
              {20, 25, 180}),
      polymer("poe", 880, 150,
              {{1e-12, 60},
               {1e-10, 22},
               {1e-8, 11},
               {1e-6, 8},
               {3e-5, 6.5},
               {1e-3, 5.5},
               {3e-2, 4.5},
               {1, 3.5},
               {1e4, 1.5}},
              {20, 22, 200}),
      polymer("pvb", 1070, 450,
              {{1e-6, 340},
               {1e-5, 250},
               {1e-4, 160},
               {1e-3, 80},
               {1e-2, 28},
               {0.1, 7},
               {1, 1.8},
               {1e2, 0.5},
               {1e5, 0.15}},
              {20, 13, 75}),
      {"backsheet", {0, 2.8e9, 0.35, 1400}},
  };
  return all;
}

std::span<const Module> modules() {
  static const std::vector<Module> all{
      {"glass-backsheet",
       {1.7, 1.1},
       {{"tempered-glass", 3.2e-3}, {"eva", 1e-3}, {"backsheet", 0.35e-3}}},
      {"glass-glass",
       {1.7, 1.1},
       {{"heat-strengthened-glass", 2e-3}, {"poe", 1e-3}, {"heat-strengthened-glass", 2e-3}}},
  };
  return all;
}

}  // namespace hailpinn
