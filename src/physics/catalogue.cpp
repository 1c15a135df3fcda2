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

// No mechanism, but most of what a contact can do: a power of the depth that bends on the way to
// `depth` and goes straight on beyond it, a dent, and three kinds of damping.
FormulaText flexible() {
  const std::string share = "((u / u_max - dent) / (1 - dent))",
                    x = formatted("({} * u_max / depth)", share), y = formatted("min({}, 1)", x);
  const std::string bend =
      formatted("a0 * (log({0}) + 1 - {0}) + (1 - {0})^2 * (a1 + {0} * (a2 + {0} * a3))", y);
  return {
      formatted("if({0} > 0, k * exp(n * log({1}) + p * log({0}) + {2}) * (1 + c * v), 0)"
                " + (c0 + c1 * sqrt(u / depth)) * v",
                share, x, bend)};
}

using Starts = std::vector<NamedLaw::Numbers>;

double hertz(const ImpactSize& size) { return size.force / std::pow(size.depth, 1.5); }

// One start for each of three values of the parameter that may have several optima.
Starts for_each(std::array<double, 3> values, auto start) {
  return {start(values[0]), start(values[1]), start(values[2])};
}

}  // namespace

std::span<const NamedLaw> catalogue() {
  using Size = const ImpactSize&;
  using Numbers = NamedLaw::Numbers;
  static constexpr std::array kAny{-1e3, 1e3};
  static const std::vector<NamedLaw> all{
      {"hunt-crossley",
       {"k * u^n * (1 + c * v)"},
       [](Size x) { return Starts{{{"k", hertz(x)}, {"n", 1.5}, {"c", 0.3 / x.speed}}}; },
       {{"n", {0.2, 10}}}},
      {"kuwabara-kono",
       {"k * u^1.5 + c * sqrt(u) * v"},
       [](Size x) { return Starts{{{"k", hertz(x)}, {"c", 0.2 * hertz(x) * x.depth / x.speed}}}; }},
      {"tsuji",
       {"k * u^1.5 + alpha * sqrt(mass * k) * u^0.25 * v"},
       [](Size x) { return Starts{{{"k", hertz(x)}, {"alpha", 0.2}}}; }},
      {"thornton", thornton(),
       [](Size x) {
         return for_each({0.2, 0.6, 0.03}, [&](double yield) {
           return Numbers{{"k", hertz(x) / std::sqrt(yield) / (1.5 - 0.5 * yield)},
                          {"u_y", yield * x.depth}};
         });
       }},
      {"walton-braun",
       {"k * u_max - k / e^2 * (u_max - u)"},
       [](Size x) {
         return for_each({0.6, 0.9, 0.25},
                         [&](double e) { return Numbers{{"k", x.force / x.depth}, {"e", e}}; });
       },
       {{"e", {0.01, 1}}}},
      {"power-unloading",
       {"k * u_max^n * max((u / u_max - dent) / (1 - dent), 0)^m"},
       [](Size x) {
         return for_each({0.3, 0.7, 0.05}, [&](double dent) {
           return Numbers{{"k", hertz(x)}, {"n", 1.5}, {"dent", dent}, {"m", 1.5}};
         });
       },
       {{"n", {0.2, 10}}, {"dent", {0, 0.999}}, {"m", {0.2, 10}}}},
      {"exponential-pad",
       {"(k1 * u + k * (exp(u / d) - 1)) * (1 + c * v)"},
       [](Size x) {
         return for_each({3, 7, 1.2}, [&](double folds) {
           return Numbers{{"k1", 0.3 * x.force / x.depth},
                          {"k", 0.7 * x.force / std::expm1(folds)},
                          {"d", x.depth / folds},
                          {"c", 0.3 / x.speed}};
         });
       }},
      {"standard-linear-solid",
       {"k * u + z", {{"z", "k1 * v - z / tau"}}},
       [](Size x) {
         return for_each({0.7, 0.15, 3}, [&](double slowness) {
           return Numbers{{"k", 0.7 * x.force / x.depth},
                          {"k1", 0.5 * x.force / x.depth},
                          {"tau", slowness * x.depth / x.speed}};
         });
       }},
      {"fung",
       {"k * u^n + c / tau * (k * u^n - z)", {{"z", "(k * u^n - z) / tau"}}},
       [](Size x) {
         return for_each({0.6, 0.15, 2}, [&](double slowness) {
           const double tau = slowness * x.depth / x.speed;
           return Numbers{{"k", 0.7 * hertz(x)}, {"n", 1.5}, {"c", 0.6 * tau}, {"tau", tau}};
         });
       },
       {{"n", {0.2, 10}}}},
      {"zener",
       {"k * max(u - z, 0)^n", {{"z", "mobility * k * max(u - z, 0)^n"}}},
       [](Size x) {
         return for_each({0.25, 0.8, 0.05}, [&](double share) {
           return Numbers{
               {"k", (1 + share) * hertz(x)}, {"n", 1.5}, {"mobility", share * x.speed / x.force}};
         });
       },
       {{"n", {0.2, 10}}}},
      {"bilinear",
       {"(k * min(u, knee) + k1 * max(u - knee, 0)) * (1 + c * v)"},
       [](Size x) {
         return for_each({0.5, 0.25, 0.75}, [&](double share) {
           return Numbers{{"k", x.force / x.depth},
                          {"k1", 1.1 * x.force / x.depth},
                          {"knee", share * x.depth},
                          {"c", 0.3 / x.speed}};
         });
       }},
      {"flexible",
       flexible(),
       [](Size x) {
         return for_each({0, 0.3, 0.6}, [&](double dent) {
           return Numbers{{"k", x.force}, {"n", 1.5}, {"p", 0},  {"dent", dent},
                          {"a0", 0},      {"a1", 0},  {"a2", 0}, {"a3", 0},
                          {"c", 0},       {"c0", 0},  {"c1", 0}};
         });
       },
       {{"n", {0.1, 12}},
        {"p", {-5, 5}},
        {"dent", {0, 0.99}},
        {"a0", kAny},
        {"a1", kAny},
        {"a2", kAny},
        {"a3", kAny}},
       {{"depth", 0}},
       1,
       false,
       true},
      {"sun-lam", sun_lam(), [](Size) { return Starts(1); }, {}, {}, hailstone_mass(0.05), true},
      {"ice",
       ice(),
       [](Size) { return Starts{{{"strength", 3e6}}}; },
       {},
       {{"strength", 3e6}, {"modulus", 9e9}, {"density", hailstone_mass(1) * 6 / std::numbers::pi}},
       hailstone_mass(0.025),
       true},
  };
  return all;
}

const NamedLaw* find_in_catalogue(const FormulaText& text) {
  const auto all = catalogue();
  const auto found = std::ranges::find(all, text, &NamedLaw::text);
  return found == all.end() ? nullptr : &*found;
}

bool is_curve(const Formula* formula) {
  const NamedLaw* named = formula ? find_in_catalogue(formula->text) : nullptr;
  return named && named->is_curve;
}

}  // namespace hailpinn
