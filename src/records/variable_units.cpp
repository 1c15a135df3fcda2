#include "records/variable_units.hpp"

#include "base/format.hpp"
#include "records/cells.hpp"
#include "records/columns.hpp"

namespace hailpinn::records {
namespace {

// What is left of a key without its word for "unit": "dt" of dt_units, and "" of UnitString.
std::optional<std::string> subject_of(std::string_view name) {
  const std::string key = key_of(name);
  for (const std::string_view word :
       {"unitdescription", "unitstring", "unitsstring", "unitstr", "unitlabel", "unitslabel",
        "unitname", "unitsymbol", "units", "unit", "uom", "einheit"}) {
    if (key.ends_with(word)) return key.substr(0, key.size() - word.size());
    if (key.starts_with(word)) return key.substr(word.size());
  }
  return key == "eu" ? std::optional("") : std::nullopt;
}

bool is_about_values(const std::string& subject) {
  return one_of(subject, {"", "y", "vertical", "ni", "data", "value", "signal", "engineering",
                          "eng", "physical"});
}

bool is_about_time(const std::string& subject) {
  return one_of(subject, {"x", "wfx", "horizontal"}) || quantity_of_name(subject) == Quantity::time;
}

// Facts that say nothing are passed over.
const Fact* find_unit(std::span<const Fact> facts, const std::string& owner, auto suits) {
  const auto found = std::ranges::find_if(facts, [&](const Fact& fact) {
    if (fact.owner != owner || (fact.texts.size() == 1 && fact.texts[0].empty())) return false;
    const auto subject = subject_of(fact.key);
    return subject && suits(*subject, fact);
  });
  return found == facts.end() ? nullptr : &*found;
}

bool holds_time_unit(const Fact& fact) {
  const auto unit = parse_unit(unit_in(fact));
  return unit && unit->quantity == Quantity::time;
}

}  // namespace

bool is_unit_key(std::string_view key) { return subject_of(key).has_value(); }

const Fact* own_unit(std::span<const Fact> facts, const std::string& name) {
  if (const Fact *fact = find_unit(
          facts, name, [](const auto& subject, const Fact&) { return is_about_values(subject); })) {
    return fact;
  }
  const std::string leaf = key_of(leaf_of(name)), stem = key_of(split_label(leaf_of(name)).stem);
  const auto names_it = [&](const std::string& subject, const Fact&) {
    return !subject.empty() && (subject == leaf || subject == stem);
  };
  for (std::string owner = name; !owner.empty();) {
    owner = group_of(owner);
    if (const Fact* fact = find_unit(facts, owner, names_it)) return fact;
    // A struct of units, as in units.x = 'mm'.
    for (const Fact& fact : facts) {
      if (group_of(fact.owner) == owner && subject_of(leaf_of(fact.owner)) == "" &&
          names_it(key_of(fact.key), fact)) {
        return &fact;
      }
    }
  }
  return nullptr;
}

const Fact* shared_unit(std::span<const Fact> facts, const std::string& name, bool time) {
  const auto suits = [&](const std::string& subject, const Fact& fact) {
    if (!time) return is_about_values(subject) && !holds_time_unit(fact);
    // x_units is the unit of the time axis, unless it is that of a displacement x.
    if (subject == "x") {
      const auto unit = parse_unit(unit_in(fact));
      if (unit && unit->quantity == Quantity::displacement) return false;
    }
    return is_about_time(subject) ||
           (subject.empty() && (holds_time_unit(fact) || fact.texts.size() != 1));
  };
  for (std::string owner = name; !owner.empty();) {
    owner = group_of(owner);
    if (const Fact* fact = find_unit(facts, owner, suits)) return fact;
  }
  return nullptr;
}

std::string unit_in(const Fact& fact, size_t channel, size_t channels) {
  if (fact.texts.size() == 1) return fact.texts[0];
  if (fact.texts.size() == channels) return fact.texts[channel];
  if (fact.numbers.size() == 1) return formatted("{}", fact.numbers[0]);
  return "unclear, in " + member_of(fact.owner, fact.key);
}

}  // namespace hailpinn::records
