#include "tasks/common/unknown_setup.hpp"

#include "base/text.hpp"
#include "formula/compile.hpp"
#include "tasks/common/formula_setup.hpp"
#include "tasks/common/result_rows.hpp"

namespace hailpinn {
namespace {

using Names = std::vector<std::string>;

std::string key_of(const System& system, Term term) {
  return formatted("system.{}.{}", is_typed(term) ? "parameters" : "terms", system.name(term));
}

// "U_2" can only mean "u2", unless the typed law has a parameter of that name.
Term find_number(const System& system, const std::string& word) {
  Term found = system.find(word);
  for (Term term = 0; term < kTermCount && found < 0; ++term) {
    if (plain_word(kTerms[term].name) == plain_word(word)) found = term;
  }
  return found;
}

// With its bounds and its prior.
Unknown stated_unknown(const Settings& settings, const System& system, Term term) {
  Unknown unknown =
      is_typed(term) && !settings.has("system.force") ? typed_unknown(system, term) : Unknown{term};
  if (is_learned(term)) return unknown;
  if (const auto bounds = settings.find<Range>(formatted("system.bounds.{}", system.name(term))))
    std::tie(unknown.lower, unknown.upper) = std::tie(bounds->from, bounds->to);
  unknown.sd = settings.sd(key_of(system, term));
  if (unknown.sd > 0) unknown.mean = settings.number(key_of(system, term));
  return unknown;
}

}  // namespace

std::vector<Term> sought_numbers(const Settings& settings, const System& system, bool synthetic) {
  std::vector<Term> terms;
  Names known;
  for (Term term = 0; term < system.numbers(); ++term) known.emplace_back(system.name(term));
  if (const auto words = settings.find<Names>("system.unknown")) {
    for (const std::string& word : *words) {
      if (terms.emplace_back(find_number(system, word)) >= 0) continue;
      settings.refuse("system.unknown",
                      formatted("must be a list from {}, not \"{:.60}\"; did you mean \"{}\"?",
                                join(known), word, nearest(word, known)));
    }
    return terms;
  }
  const NamedLaw* named = system.formula && !settings.has("system.force")
                              ? find_in_catalogue(system.formula->text)
                              : nullptr;
  System weightless = system;
  weightless.set_gravity(0);
  for (Term term = 0; term < system.numbers(); ++term) {
    const bool open =
        !is_typed(term) ? synthetic && weightless.law.has(term)
        : named ? named->seeks(known[term]) && (synthetic || !settings.has(key_of(system, term)))
                : true;
    if (open) terms.push_back(term);
  }
  if (terms.empty())
    settings.refuse("system.unknown", "is missing; it must be a list from " + join(known));
  return terms;
}

std::vector<Unknown> unknowns_of(const Settings& settings, const System& system,
                                 std::vector<Term> terms, bool synthetic) {
  for (Term term = 0; term < system.numbers(); ++term) {
    const std::string key = key_of(system, term);
    const bool sought = std::ranges::count(terms, term) > 0,
               doubted = !is_learned(term) && settings.sd(key) > 0;
    if (doubted && !sought) terms.push_back(term);
    if (sought && !doubted && !is_typed(term) && !synthetic && settings.has(key))
      settings.refuse(key, "fixes a term of system.unknown, which needs no starting value");
    if (std::isnan(system.number(term)) && !sought)
      settings.refuse(key, "is missing; give it, or name it in system.unknown");
  }
  return column<Unknown>(terms, [&](Term term) { return stated_unknown(settings, system, term); });
}

std::vector<Rival> named_rivals(const System& system) {
  std::vector<Rival> rivals;
  for (const NamedLaw& named : catalogue()) {
    if (!system.unilateral() || (named.needs_mass && !system.mass)) continue;
    System typed{.formula = compile(named.text, std::nullopt)};
    std::vector<Unknown> unknown;
    for (const std::string& name : typed.formula->parameters) {
      typed.parameters.push_back(named.defaults.contains(name) ? named.defaults.at(name) : NAN);
      if (named.seeks(name)) unknown.push_back(typed_unknown(typed, typed.numbers() - 1));
    }
    rivals.emplace_back(std::string(named.name), typed.formula, typed.parameters, unknown);
  }
  return rivals;
}

std::vector<Rival> read_rivals(const Settings& settings, const Problem& problem) {
  std::vector<Rival> rivals;
  if (settings.get("discover.catalogue", !settings.has("system.unknown")))
    rivals = named_rivals(problem.system);
  constexpr std::string_view kCandidates = "discover.candidates.";
  for (const auto& [key, setting] : settings.given) {
    if (!key.starts_with(kCandidates)) continue;
    const System typed = read_expression(settings, key);
    Rival& rival =
        rivals.emplace_back(key.substr(kCandidates.size()), typed.formula, typed.parameters);
    for (Term term = kTermCount; term < typed.numbers(); ++term)
      rival.unknown.push_back(stated_unknown(settings, typed, term));
  }
  std::vector<Unknown> kept;
  std::ranges::copy_if(problem.unknown, std::back_inserter(kept),
                       [](const Unknown& each) { return each.term == kLoadTerm || each.sd > 0; });
  for (Rival& rival : rivals) rival.unknown.insert(rival.unknown.begin(), kept.begin(), kept.end());
  return rivals;
}

void check_bounds(const Settings& settings, const Problem& problem) {
  constexpr std::string_view kBounds = "system.bounds.";
  for (const auto& [key, setting] : settings.given) {
    if (!key.starts_with(kBounds)) continue;
    const std::string name = key.substr(kBounds.size());
    const auto has = [&](const Rival& rival) {
      return std::ranges::count(rival.formula->parameters, name) > 0;
    };
    const Term term = problem.system.find(name);
    if ((term < 0 || is_learned(term) || !problem.seeks(term)) &&
        std::ranges::none_of(problem.rivals, has))
      settings.refuse(key, "bounds a term that is not in system.unknown");
  }
}

}  // namespace hailpinn
