#include "panel/materials.hpp"
#include "tasks/common/panel_setup.hpp"
#include "tasks/common/result_rows.hpp"

namespace hailpinn {

KeyGroup panel_keys() {
  using enum Type;
  const auto names_of = [](const auto& items) {
    return column<std::string>(items, [](const auto& each) { return std::string(each.name); });
  };
  // clang-format off
  return {.keys = {
    {"panel.preset", choice, "A whole module, of stand-in numbers, which the other keys amend.", {}, {},
     names_of(modules())},
    {"panel.size", pair, "Along x and y, in m.", {}, {0.005, 20}},
    {"panel.layers.material", choice, "Of a layer, from the struck face. Its other keys amend it.", {},
     {}, names_of(materials())},
    {"panel.layers.thickness", number, "In m.", {}, {1e-6, 0.2}},
    {"panel.layers.young", number, "In Pa. With `prony`, the instantaneous modulus; without, the layer is "
     "elastic.", {}, {1e4, 2e12}},
    {"panel.layers.poisson", number, "Poisson's ratio.", {}, {0, 0.49999}},
    {"panel.layers.density", number, "In kg/m^3.", {}, {5, 25e3}},
    {"panel.layers.prony", pairs, "Each term's share of the modulus, and its relaxation time in s.", {},
     kPositive},
    {"panel.layers.wlf", numbers, "[reference in degrees Celsius, C1, C2], which shift those times."},
    {"panel.temperature", number, "In degrees Celsius.", 20.0, {-60, 120}},
    {"panel.edges", choices, "All, or those at x = 0, x = L, y = 0 and y = W. By default `frame` for a "
     "preset or with frame keys, else `free` with clamps or a backing, else `simply-supported`.", {}, {},
     {"simply-supported", "clamped", "free", "frame"}},
    {"panel.frame.bending", number, "EI of the frame, in N m^2.", kUsualFrame.bending, {0, 1e9, true}},
    {"panel.frame.torsion", number, "Its GJ, in N m^2.", kUsualFrame.torsion, {0, 1e9}},
    {"panel.frame.mass", number, "In kg/m.", kUsualFrame.mass, {0, 1e3}},
    {"panel.frame.mounts", pairs, "Points where the frame is pinned. Without them or clamps, at the "
     "quarters of the long sides."},
    {"panel.clamps.at", pair, "The middle of a pad, which is moved wholly on to the panel."},
    {"panel.clamps.size", pair, "Along x and y, in m. By default 0.08 along the nearest edge, and 0.012 "
     "across it.", {}, {1e-4, 20}},
    {"panel.clamps.stiffness", number, "Pressure per deflection, in N/m^3.", kUsualClampStiffness,
     {0, 1e18, true}},
    {"panel.backing", choice, "Stand-ins for polystyrene, alveolar polycarbonate and wood.", {}, {},
     column<std::string>(kBackings, [](const auto& each) { return std::string(each.first); })},
    {"panel.backing.stiffness", number, "Of any other backing, in N/m^3.", {}, {0, 1e14}},
    {"panel.deflection", choice, "Whether the deflection stretches the panel.", "large", {},
     {"large", "small"}},
    {"panel.patch_radius", number, "Of the disc that takes the force, in m. By default from the stone.",
     {}, kPositive},
    {"panel.law_of", choice, "What the law describes: the contact alone, or a whole panel with its give. By "
     "default the latter for the substrates, `zener` and saved laws other than of ice.", {}, {},
     {"contact", "panel"}},
    {"conditions.at", pairs, "Where a panel is struck, from a corner. By default its middle.", {}, {},
     {"map"}},
    {"conditions.angle", number, "Of the stone's path, in degrees from the panel's normal; 0 by default.",
     {}, {0, 89.9}},
    {"sensor.name", text, "Of a sensor on the panel. By default s1, s2 and so on."},
    {"sensor.kind", choice, "What it reads.", {}, {},
     {"strain_x", "strain_y", "deflection", "velocity", "acceleration"}},
    {"sensor.at", pair, "From a corner, in m."},
    {"sensor.layer", integer, "From 1, at the struck face.", int64_t{1}, {1, 100}},
    {"sensor.face", choice, "Of that layer.", "back", {}, {"front", "back"}},
    {"output.frames", integer, "Pictures of the deflection, for a single shot at a panel; 24 by default.",
     {}, {0, 1000}},
  }};
  // clang-format on
}

}  // namespace hailpinn
