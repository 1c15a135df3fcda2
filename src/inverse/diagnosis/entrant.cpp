#include "inverse/diagnosis/entrant.hpp"

#include <numbers>

#include "base/text.hpp"
#include "inverse/diagnosis/verdict.hpp"
#include "physics/catalogue.hpp"

namespace hailpinn {
namespace {

// An effect of the rig has to be clear: odds of 60 to 1 on top of what its numbers cost.
constexpr double kEffectBits = 6, kUnphysicalBits = 20;
constexpr double kLeastMisfit = 3e-4;

double count_numbers(const Setup& setup) {
  const Findings& found = setup.findings;
  // The prior of a stated number pays for part of it.
  double numbers = setup.terms() + kModeParts * found.modes + (found.filter.order > 0) +
                   (found.calibration > 0) + found.gravity + found.load_noise;
  for (const Track& track : setup.tracks) {
    numbers += track.u0_free + track.onset_free + 0.5 * (found.speeds > 0);
    for (const Trace& trace : track.traces)
      numbers += trace.offset_free + 0.5 * found.drift + 0.5 * (found.gains > 0);
  }
  return numbers;
}

int count_effects(const Findings& found) {
  return found.gravity + found.drift + found.load_noise + (found.filter.order > 0) + found.modes +
         (found.calibration > 0) + (found.speeds > 0) + (found.gains > 0);
}

}  // namespace

std::string law_name(const Setup& setup) {
  if (const auto& formula = setup.system.formula) {
    const NamedLaw* named = find_in_catalogue(formula->text);
    return named ? std::string(named->name) : formula->text.force;
  }
  return join_each(
      setup.unknown, [](const Unknown& each) { return kTerms[each.term].name; }, " + ");
}

bool is_settled(const Attempt& attempt) {
  return attempt.misfit().share < kLeastMisfit &&
         !breach_of(attempt.setup, attempt.fit.estimate).any();
}

double Ranking::Place::misfit() const {
  if (!known_misfit) known_misfit = attempt.misfit().share;
  return *known_misfit;
}

bool Ranking::Place::settled() const { return !unphysical && misfit() < kLeastMisfit; }

void Ranking::enter(Entrant entrant) {
  const Setup& setup = entrant.attempt.setup;
  const Fit& fit = entrant.attempt.fit;
  const double deviance = description_.weigh(setup, fit.estimate) + fit.prior_deviance;
  const auto same = std::ranges::find_if(standing_, [&](const auto& each) {
    return each->law == entrant.law && each->name_bits == entrant.name_bits &&
           each->findings() == entrant.findings();
  });
  if (same != standing_.end()) {
    // The later one has had more steps.
    if (!(deviance < (*same)->deviance + 0.5 * fit.converged)) return;
    replaced_.push_back(*same);
    standing_.erase(same);
  }
  const bool unphysical = breach_of(setup, fit.estimate).any();
  const double numbers = count_numbers(setup);
  standing_.push_back(std::make_shared<Place>(std::move(entrant), deviance, numbers, unphysical));
}

void Ranking::enter_all(std::vector<Entrant> entrants) {
  // Only the closest fit so far has its residual examined.
  std::ranges::stable_sort(entrants, {},
                           [](const Entrant& each) { return each.attempt.fit.deviance; });
  for (Entrant& each : entrants) enter(std::move(each));
}

double Ranking::bits(const Place& place) const {
  return description_.residual_bits(place.deviance) + place.numbers * description_.number_bits() +
         place.name_bits + kEffectBits * count_effects(place.findings()) +
         kUnphysicalBits * place.unphysical;
}

double Ranking::akaike(const Place& place) const {
  return 2 * std::numbers::ln2 * description_.residual_bits(place.deviance) + 2 * place.numbers;
}

std::vector<const Ranking::Place*> Ranking::places(const Findings* rig) const {
  std::vector<const Place*> all;
  for (const auto& each : standing_) {
    if (!rig || each->findings() == *rig) all.push_back(each.get());
  }
  std::ranges::stable_sort(all, {}, [&](const Place* each) { return bits(*each); });
  return all;
}

}  // namespace hailpinn
