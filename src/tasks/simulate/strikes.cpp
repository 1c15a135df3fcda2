#include "tasks/simulate/strikes.hpp"

#include "decision/hail.hpp"
#include "physics/presets.hpp"
#include "tasks/common/result_rows.hpp"

namespace hailpinn {
namespace {

// It is the same whatever else is listed.
Strike strike_at(double v0, const Settings& settings, MeasuredLaw law, const Family& family) {
  law.system = with_sign_width(law.system, settings, {family.u0, v0, v0, family.duration, {v0}});
  return {std::move(law), family.shot(v0)};
}

std::vector<Strike> listed_speeds(const Settings& settings, const MeasuredLaw& law) {
  const Family family = read_family(settings, law.system, false);
  return column<Strike>(family.listed,
                        [&](double v0) { return strike_at(v0, settings, law, family); });
}

std::vector<Strike> hailstones(const Settings& settings, const MeasuredLaw& law) {
  if (!settings.has("hail.diameter")) settings.missing("hail.diameter");
  for (const auto& [key, setting] : settings.given) {
    const bool of_panel =
        key == "conditions.at" || key == "conditions.angle" || key == "conditions.duration";
    if (key.starts_with("conditions.") && !(of_panel && settings.first_under("panel.")))
      settings.refuse(key, "cannot be given with [hail], which sets the stone and its speed");
  }
  if (!law.system.mass)
    settings.refuse("hail.diameter", "needs system.mass, the mass that the terms are per");
  if (!law.system.unilateral())
    settings.refuse("hail.diameter", "needs system.contact = \"unilateral\"");
  std::vector<Strike> strikes;
  for (const double diameter : settings.numbers("hail.diameter")) {
    const double v0 = settings.get<std::string>("hail.speed") == "iec"
                          ? iec_speed(diameter)
                          : terminal_speed(diameter, settings.number("hail.drag"),
                                           settings.number("hail.air_density"));
    strikes.push_back(strike_at(v0, settings, with_striker(law, hailstone_mass(diameter)), {}));
  }
  return strikes;
}

}  // namespace

std::vector<Strike> read_strikes(const Settings& settings, const MeasuredLaw& law) {
  return settings.first_under("hail.") ? hailstones(settings, law) : listed_speeds(settings, law);
}

}  // namespace hailpinn
