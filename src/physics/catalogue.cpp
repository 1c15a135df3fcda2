#include "physics/catalogue.hpp"

#include <numbers>

#include "base/format.hpp"
#include "physics/presets.hpp"

namespace hailpinn {
namespace {

// Hertz up to u_y, then a straight line. It unloads along a Hertz curve of a larger radius, which
// keeps the contact radius that it had.
FormulaText thornton() {
  const std::string peak = "k * if(u_max < u_y, u_max^1.5, sqrt(u_y) * (1.5 * u_max - 0.5 * u_y))";
  return {formatted("{0} * max(1 - (u_max - u) * k * sqrt(u_max) / ({0}), 0)^1.5", peak)};
}

// Fitted to 50 mm spheres at 7.9 to 29.1 m/s.
FormulaText sun_lam() {
  return {
      formatted("(2200 * v0 + 170269) * u^{0} * (1 + (0.2 * {0} + 1.3) * (1 - {1}) / {1} * v / v0)",
                "(0.010 * v0 + 1.263)", "(0.049 - 0.001 * v0)")};
}

// The crushed disc bears the strength, and unloads along a Hertz curve. The target also stops the
// debris, and only the intact part is slowed.
FormulaText ice() {
  const std::string radius = formatted("({} * mass / density)^(1/3)", 0.75 / std::numbers::pi);
  const std::string area =
      formatted("{1} * min(u_max, {0}) * (2 * {0} - min(u_max, {0}))", radius, std::numbers::pi);
  const std::string hertz = formatted("(4/3 * modulus * sqrt({}))", radius);
  const std::string solid =
      formatted("{0} * max((strength * {1} / {0})^(2/3) - (u_max - u), 0)^1.5", hertz, area);
  return {formatted("{} + if(u < u_max, 0, density * {} * max(v, 0)^2)", solid, area),
          {},
          formatted("{0} / (1 - (u_max / {1})^2 * (3 - u_max / {1}) / 4)", solid, radius)};
}

}  // namespace

std::span<const NamedLaw> catalogue() {
  static const std::vector<NamedLaw> all{
      {"hunt-crossley", {"k * u^n * (1 + c * v)"}},
      {"kuwabara-kono", {"k * u^1.5 + c * sqrt(u) * v"}},
      {"tsuji", {"k * u^1.5 + alpha * sqrt(mass * k) * u^0.25 * v"}},
      {"thornton", thornton()},
      {"walton-braun", {"k * u_max - k / e^2 * (u_max - u)"}},
      {"power-unloading", {"k * u_max^n * max((u / u_max - dent) / (1 - dent), 0)^m"}},
      {"exponential-pad", {"(k1 * u + k * (exp(u / d) - 1)) * (1 + c * v)"}},
      {"standard-linear-solid", {"k * u + z", {{"z", "k1 * v - z / tau"}}}},
      {"sun-lam", sun_lam(), {}, hailstone_mass(0.05)},
      {"ice",
       ice(),
       {{"strength", 3e6}, {"modulus", 9e9}, {"density", hailstone_mass(1) * 6 / std::numbers::pi}},
       hailstone_mass(0.025)},
  };
  return all;
}

}  // namespace hailpinn
