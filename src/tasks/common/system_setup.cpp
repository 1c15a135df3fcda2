#include "tasks/common/system_setup.hpp"

#include "base/format.hpp"
#include "physics/presets.hpp"
#include "physics/scales.hpp"
#include "tasks/common/formula_setup.hpp"
#include "tasks/common/load_setup.hpp"
#include "tasks/common/result_rows.hpp"

namespace hailpinn {
namespace {

const Preset* chosen_preset(const Settings& settings) {
  const auto name = settings.find<std::string>("system.preset");
  return name && !named_law(settings) ? &preset(*name) : nullptr;
}

Contact read_contact(const Settings& settings, const System& system, const Unstated& unstated,
                     bool loaded) {
  const auto one_sided = [&](Term term) {
    return !unstated.candidates && kTerms[term].parity == Parity::one_sided;
  };
  const bool evident =
      settings.has("system.preset") || settings.has("system.from") || loaded ||
      !(system.law.has(Parity::one_sided) || std::ranges::any_of(unstated.terms, one_sided));
  if (!evident && !settings.has("system.contact")) {
    settings.refuse("system.contact",
                    "must be given for a law with even powers or Hertz terms: \"unilateral\" for "
                    "an impact, or \"bonded\" if the law acts for ever");
  }
  const std::string implied = system.unilateral() ? "unilateral" : "bonded";
  return settings.get("system.contact", implied) == "unilateral" ? Contact::unilateral
                                                                 : Contact::bonded;
}

// What the other keys of [system] add to or override.
MeasuredLaw base_law(const Settings& settings, InputFiles& files, const Unstated& unstated) {
  const Preset* known = chosen_preset(settings);
  const auto file = settings.find<std::string>("system.from");
  const auto run = settings.find<int64_t>("system.run");
  if (!file) {
    if (run) settings.refuse("system.run", "needs system.from, the results file");
    if (const NamedLaw* named = named_law(settings))
      return {{.contact = Contact::unilateral, .mass = unstated.mass.value_or(named->mass)}};
    if (!known && !unstated.fits && !settings.first_under("system.terms.") &&
        !settings.has("system.force"))
      settings.refuse("system.preset",
                      "is missing; give it, or system.terms, system.force or system.from");
    return {known ? known->system : System{}};
  }
  if (settings.has("system.preset"))
    settings.refuse("system.from", "cannot be given with system.preset");
  const auto& laws = *at_key(settings, "system.from", [&] { return &files.laws(*file, run); });
  if (laws.size() > 1) {
    settings.refuse("system.from",
                    formatted("holds {} laws; choose one with system.run", laws.size()));
  }
  const auto saved_mass = laws[0].law.system.mass, mass = settings.find<double>("system.mass");
  if (saved_mass && mass && saved_mass != mass) {
    settings.refuse("system.mass", formatted("differs from the {} kg that the saved law is per; "
                                             "give another striker as conditions.mass",
                                             *saved_mass));
  }
  if (mass && !saved_mass && laws[0].law.system.formula) {
    settings.refuse(
        "system.mass",
        "cannot be given to a typed law that was fitted without one; fit it with the mass");
  }
  return laws[0].law;
}

// The alternatives meet the same conditions. A study that changes the law has none.
void update_alternatives(const Settings& settings, MeasuredLaw& measured) {
  const System& system = measured.system;
  bool changed = settings.first_under("system.terms.") || settings.has("system.force") ||
                 settings.first_under("system.parameters.");
  for (MeasuredLaw& each : measured.alternatives) {
    changed |= each.system.contact != system.contact ||
               (each.system.formula && each.system.mass != system.mass) ||
               (system.law.has(kLoadTerm) && !each.system.law.has(kLoadTerm));
    if (!system.law.has(kLoadTerm)) each.fix(kLoadTerm, 0);
    each.system.mass = system.mass;
    each.system.load = system.load;
    each.system.law.sign_width = system.law.sign_width;
    each.system.set_gravity(system.gravity);
  }
  if (changed) measured.stand_alone();
}

}  // namespace

MeasuredLaw with_stated_striker(const Settings& settings, MeasuredLaw law) {
  const auto mass = settings.find<double>("conditions.mass");
  const auto diameter = settings.find<double>("conditions.diameter");
  if (mass && diameter)
    settings.refuse("conditions.diameter", "cannot be given with conditions.mass");
  if (!mass && !diameter) return law;
  if (!law.system.mass) {
    settings.refuse(mass ? "conditions.mass" : "conditions.diameter",
                    "needs system.mass, the mass that the terms are per");
  }
  return with_striker(std::move(law), mass ? *mass : hailstone_mass(*diameter));
}

MeasuredLaw read_measured_law(const Settings& settings, InputFiles& files,
                              const Unstated& unstated) {
  MeasuredLaw measured = base_law(settings, files, unstated);
  System& system = measured.system;
  Law& law = system.law;
  system.mass = settings.find("system.mass", system.mass ? system.mass : unstated.mass);
  // The candidates of discovery have the states and the parameters to themselves.
  if (!unstated.candidates || !settings.first_under("discover.candidates.") ||
      settings.has("system.force") || named_law(settings))
    read_typed_law(settings, measured, unstated.fits);
  double gravity = settings.get("system.gravity", system.gravity);
  system.set_gravity(0);
  if (const auto reach = settings.find<double>("system.measured_to")) {
    measured.u_low = 0;
    measured.u_high = reach;
  }
  system.load = read_load(settings, files);
  const bool loaded = unstated.load || system.load.shape != Load::Shape::none;
  if (!loaded) measured.fix(kLoadTerm, 0);
  if (loaded && !law.has(kLoadTerm)) measured.fix(kLoadTerm, 1 / system.mass.value_or(1));
  for (Term term = 0; term < kTermCount; ++term) {
    const std::string key = formatted("system.terms.{}", kTerms[term].name);
    // To state an estimate takes its uncertainty away, even at the same value.
    const bool certain = !is_learned(term) && std::ranges::count(measured.terms, term) == 0;
    const auto stated =
        certain ? settings.get(key, law.coefficients[term]) : settings.find<double>(key);
    if (is_learned(term) && stated.value_or(0) < 0) settings.refuse(key, "must be at least 0");
    if (is_learned(term) && stated.value_or(0) > 0 && !law.has_units(term))
      settings.refuse(key, "needs system.from, a results file in which that term was learned");
    if (stated) measured.fix(term, *stated);
    if (!is_learned(term) && settings.sd(key) > 0) measured.doubt(term, settings.sd(key));
  }
  if (law.has(kLoadTerm) && !loaded)
    settings.refuse("system.terms.load", "needs a load: add a [load] table");
  law.sign_width = settings.get<double>("system.sign_width", law.sign_width);
  BoucWen& loop = law.hysteresis;
  for (const auto& [name, constant] :
       {std::pair{"a", &loop.a}, {"beta", &loop.beta}, {"gamma", &loop.gamma}, {"n", &loop.n}}) {
    *constant = settings.get(formatted("system.bouc_wen.{}", name), *constant);
  }
  system.contact = read_contact(settings, system, unstated, loaded);
  if (loaded && system.unilateral()) {
    settings.refuse("system.contact", "must be \"bonded\" when there is a load");
  }
  // A contact cannot pull, so a constant that drives the striker in is its weight.
  if (double& constant = law.coefficients[kConstTerm];
      system.unilateral() && constant < 0 && settings.has("system.terms.const"))
    gravity -= std::exchange(constant, 0);
  system.set_gravity(gravity);
  update_alternatives(settings, measured);
  return with_stated_striker(settings, std::move(measured));
}

MeasuredLaw read_operator_law(const Settings& settings, InputFiles& files,
                              const Unstated& unstated) {
  // Before a named law is asked for its parameters, or its contact is found not to suit a load.
  const auto check = [&](const char* key, bool typed, bool heavy) {
    if (typed || heavy)
      settings.refuse(key, formatted("gives {}, which an operator cannot take",
                                     typed ? "a typed or named law" : "gravity"));
  };
  check("system.preset", named_law(settings) != nullptr, false);
  check("system.force", settings.has("system.force"), false);
  if (settings.has("system.from"))
    check("system.from", base_law(settings, files, unstated).system.formula != nullptr, false);
  check("system.gravity", false, settings.get("system.gravity", 0.0) != 0);
  MeasuredLaw law = read_measured_law(settings, files, unstated);
  check(settings.has("system.from") ? "system.from" : "system.terms.const", false,
        law.system.gravity != 0);
  return law;
}

Family read_family(const Settings& settings, const System& system, bool as_range) {
  const Preset* known = chosen_preset(settings);
  Family family;
  family.u0 = settings.get<double>("conditions.u0", known ? known->u0 : 0);
  const Value* speeds = settings.value("conditions.v0");
  if (const auto* range = speeds && as_range ? std::get_if<Range>(speeds) : nullptr) {
    std::tie(family.low, family.high) = std::tie(range->from, range->to);
  } else {
    family.listed = speeds ? settings.numbers("conditions.v0") : std::vector{known ? known->v0 : 0};
    if (!speeds && as_range && known && known->system.unilateral()) family.listed = {2, 3, 4, 6};
    family.low = std::ranges::min(family.listed);
    family.high = std::ranges::max(family.listed);
  }
  const bool windowed = known && !system.unilateral();
  family.duration = settings.find<double>("conditions.duration",
                                          windowed ? std::optional(known->window) : std::nullopt);
  if (!system.unilateral()) {
    if (!family.duration) settings.missing("conditions.duration");
    check_load(settings, with_sign_width(system, settings, family), family.shot(family.slowest()));
  } else if (as_range && system.gravity != 0 && family.duration) {
    settings.refuse("conditions.duration",
                    "cannot be given in training under gravity: the model ends at separation");
  } else if (family.u0 < 0) {
    settings.refuse("conditions.u0",
                    "must be at least 0 for unilateral contact, which begins at u = 0");
  } else if (family.u0 == 0 && family.low <= 0) {
    settings.refuse("conditions.v0", "must be above 0 for an impact");
  }
  return family;
}

bool lacks_sign_width(const Settings& settings, const Law& law) {
  // A saved law keeps the width that it was fitted with.
  const bool saved = settings.has("system.from") && !settings.has("system.terms.sign_v");
  return law.has(kSignTerm) && !settings.has("system.sign_width") && !saved;
}

System with_sign_width(System system, const Settings& settings, const Family& family) {
  if (lacks_sign_width(settings, system.law)) {
    const Shot slowest = family.shot(family.slowest());
    system.law.sign_width = kSignWidthShare * natural_scales(system, slowest).speed;
  }
  return system;
}

std::string force_units(const System& system) { return system.mass ? "N" : "N/kg"; }

void add_curves(Result& result, const System& system, const std::string& group,
                const std::string& suffix, const std::vector<std::vector<Sample>>& curves) {
  const auto add = [&](const char* name, double Sample::* member, const std::string& units) {
    Array array{group + "/" + name + suffix,
                {{"speed", curves.size()}, {"point", curves[0].size()}},
                {},
                units};
    for (const auto& curve : curves) {
      for (const Sample& sample : curve) array.values.push_back(sample.*member);
    }
    result.arrays.push_back(std::move(array));
  };
  if (suffix.empty()) add("t", &Sample::t, "s");
  add("u", &Sample::u, "m");
  add("v", &Sample::v, "m/s");
  add("a", &Sample::a, "m/s^2");
  add("force", &Sample::force, force_units(system));
}

void add_summaries(Result& result, const System& system, const std::vector<Summary>& summaries,
                   bool as_lists) {
  const auto add = [&](const char* name, double Summary::* member, const std::string& units) {
    add_numbers(result, name, column(summaries, member), units, as_lists);
  };
  add("contact_time", &Summary::contact_time, "s");
  add("peak_displacement", &Summary::peak_displacement, "m");
  add("peak_deceleration", &Summary::peak_deceleration, "m/s^2");
  add("peak_force", &Summary::peak_force, force_units(system));
  add("restitution", &Summary::restitution, "1");
}

int curve_points(const Settings& settings, size_t curves) {
  constexpr size_t kMostSamples = 5'000'000;
  const auto points = settings.get<int64_t>("output.points");
  if (points * curves > kMostSamples) {
    settings.refuse("output.points",
                    formatted("times the number of speeds may be at most {}", kMostSamples));
  }
  return static_cast<int>(points);
}

}  // namespace hailpinn
