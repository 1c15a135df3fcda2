#include "inverse/discovery/search.hpp"

#include <bit>
#include <map>
#include <set>

#include "base/interrupt.hpp"
#include "estimation/linearised.hpp"
#include "inverse/discovery/description_length.hpp"
#include "inverse/discovery/proposals.hpp"

namespace hailpinn {
namespace {

constexpr TermSet kConst = 1U << kConstTerm;
// Somewhat more than two terms, since each rival is one more chance to fit the noise.
constexpr double kRivalNameBits = 8;

class Search {
 public:
  Search(const Problem& problem, Reading reading, const Guess& guess,
         const IdentifyOptions& options, int runners_up, const Attempt* on)
      : problem_(&problem),
        options_(options),
        shown_(runners_up + 1),
        whole_(problem, reading, on ? on->setup.findings : problem.assumed, guess),
        description_(whole_, options.correlated) {
    if (on) rig_ = rig_as_in(whole_, on->setup, on->fit.estimate);
    for (const Unknown& each : whole_.unknown) {
      if (each.term == kLoadTerm || each.lower > 0 || each.upper < 0 || each.sd > 0)
        kept_ |= 1U << each.term;
    }
    for (const Track& track : whole_.tracks) {
      const Trace& lead = track.traces[0];
      const bool shown = lead.channel == Channel::displacement;
      anchored_ |= !track.u0_free || (shown && !lead.offset_free);
      spring_offsets_ += shown && lead.offset_free && track.u0_free;
    }
    Setup offered = whole_;
    const bool driven = problem.diagnose && whole_.tracks[0].load && !sprung(kept_);
    if (const auto needed = driven ? terms_without_spring(whole_, kept_) : std::nullopt)
      std::erase_if(offered.unknown,
                    [&](const Unknown& each) { return !contains(*needed, each.term); });
    Proposals proposals = propose(offered, kept_);
    library_ = std::move(proposals.library);
    path_ = std::move(proposals.path);
    // The weak form is biased by its sketches, so it only says where to begin.
    constexpr size_t kFewestStarts = 2, kMostStarts = 4;
    for (const TermSet set : proposals.sets) {
      if (!fits_.empty() && tried_.size() >= (best().suspect() ? kMostStarts : kFewestStarts))
        break;
      const TermSet start = redundant(set) ? set & ~kConst : set;
      if (start != 0 && !tried_.contains(start)) fit_afresh(start);
    }
    if (fits_.empty()) {
      throw Failure(
          "every law that the records suggest runs away: check system.contact, and the "
          "terms of system.unknown");
    }
    climb();
    // From a fit that leaves much, the linearisation sees little. The usual laws may do better.
    for (const Prevalence rarest : {Prevalence::usual, Prevalence::common}) {
      TermSet set = kept_;
      for (const Unknown& each : library_) {
        if (kTerms[each.term].prevalence <= rarest) set |= 1U << each.term;
      }
      if (set == 0 || !best().suspect()) break;
      fit_afresh(set);
      climb();
    }
    // The winner is fitted in earnest, which can only add to its lead.
    Fitted& winner = fits_.at(ranking()[0]);
    Attempt& attempt = winner.attempt;
    attempt.fit = refine(attempt.setup, attempt.fit.estimate, &attempt.history);
    winner.deviance =
        std::min(winner.deviance, description_.weigh(attempt.setup, attempt.fit.estimate));
  }

  [[nodiscard]] const Attempt& best() const { return fits_.at(ranking()[0]).attempt; }

  // By the other's measure.
  [[nodiscard]] bool is_shorter_than(const Search& other) const {
    const TermSet winner = ranking()[0];
    return other.bits(winner, fits_.at(winner).deviance) < other.bits(other.ranking()[0]) - 1;
  }

  [[nodiscard]] const Setup& whole() const { return whole_; }
  [[nodiscard]] const LassoPath& path() const { return path_; }

  std::vector<Entrant> entrants() && {
    std::vector<Entrant> all;
    for (auto& [set, fitted] : fits_) {
      std::string name = law_name(fitted.attempt.setup);
      all.push_back({std::move(fitted.attempt), std::move(name), -1, name_bits(set)});
    }
    return all;
  }

 private:
  struct Fitted {
    Attempt attempt;
    double deviance;
  };

  [[nodiscard]] double bits(TermSet set, double deviance) const {
    const int numbers = std::popcount(set) + (sprung(set) ? spring_offsets_ : 0);
    return description_.residual_bits(deviance) + numbers * description_.number_bits() +
           name_bits(set);
  }
  [[nodiscard]] double bits(TermSet set) const { return bits(set, fits_.at(set).deviance); }

  [[nodiscard]] std::vector<TermSet> ranking() const {
    std::vector<TermSet> sets;
    sets.reserve(fits_.size());
    for (const auto& each : fits_) sets.push_back(each.first);
    std::ranges::stable_sort(sets, {}, [&](TermSet set) { return bits(set); });
    return sets;
  }

  [[nodiscard]] bool sprung(TermSet set) const {
    for (Term term = 0; term < kTermCount; ++term) {
      if (restores(term) && (contains(set, term) || whole_.system.law.has(term))) return true;
    }
    return false;
  }

  // Where nothing fixes zero displacement, `const` would only move it, and give each law a host of
  // disguises. A Hertz contact shows where its zero is.
  [[nodiscard]] bool redundant(TermSet set) const {
    return (set & kConst & ~kept_) != 0 && !anchored_ && sprung(set) &&
           (set & kContactSprings) == 0;
  }

  // What is free in the records differs only between laws with and without a spring.
  Setup setup_of(TermSet set) {
    const auto others = [&](const Unknown& each) { return !contains(set, each.term); };
    if (!sprung(set) && !unsprung_) {
      Problem problem = *problem_;
      std::erase_if(problem.unknown, others);
      const auto owner = std::make_shared<Problem>(std::move(problem));
      unsprung_.emplace(*owner, whole_.reading, whole_.findings, whole_.guess).owner = owner;
    }
    Setup setup = sprung(set) ? whole_ : *unsprung_;
    setup.unknown = library_;
    std::erase_if(setup.unknown, others);
    return setup;
  }

  template <class Make>
  void record(TermSet set, Make make) {
    check_interrupt();
    tried_.insert(set);
    try {
      Attempt attempt = make();
      const double deviance = description_.weigh(attempt.setup, attempt.fit.estimate);
      if (!fits_.contains(set) || deviance < fits_.at(set).deviance)
        fits_.insert_or_assign(set, Fitted{std::move(attempt), deviance});
    } catch (const Failure&) {
      return;  // this law runs away
    }
  }

  void fit_afresh(TermSet set) {
    const auto by = [&](Method method) {
      return Attempt(setup_of(set), method, options_, kSearchBudget,
                     fits_.empty() || !rig_.empty() ? Values(rig_) : best().fit.estimate.rig);
    };
    record(set, [&] {
      try {
        return by(Method::shooting);
      } catch (const Failure&) {
        if (!whole_.bare) throw;
        return by(Method::pinn);
      }
    });
  }

  struct Promise {
    double bits;
    TermSet set;
    std::vector<double> coefficients;  // by term of the library
  };

  // The best of all sets of terms, as the linearised fit foresees them, by branch and bound.
  // Those before `next` are settled, and `forecast` leaves the others free.
  void foresee(const Linearised& nearby, double deviance, std::vector<double>& held, size_t next,
               TermSet set, const Linearised::Forecast& forecast,
               std::vector<Promise>& best) const {
    const double least = bits(set, deviance + description_.deviance_change(forecast.rise));
    if (best.size() == wanted() && !(least < best.back().bits)) return;
    if (next == library_.size()) {
      for (size_t j = 0; j < next; ++j) {
        // On a bound of 0, it is the law without that term.
        const double value = forecast.values[j];
        if (value != 0 && std::clamp(value, library_[j].lower, library_[j].upper) == 0) return;
      }
      if (set == 0 || redundant(set) || !std::isfinite(least)) return;
      best.insert(std::ranges::upper_bound(best, least, {}, &Promise::bits),
                  {least, set, forecast.values});
      best.resize(std::min(best.size(), wanted()));
      return;
    }
    if (!contains(kept_, library_[next].term)) {
      held[next] = 0;
      foresee(nearby, deviance, held, next + 1, set, nearby.hold(held), best);
      held[next] = Linearised::kFree;
    }
    foresee(nearby, deviance, held, next + 1, set | 1U << library_[next].term, forecast, best);
  }

  [[nodiscard]] size_t wanted() const { return std::max<size_t>(shown_, 5); }

  // Fits the laws that promise most, as seen from one that is fitted, until one of them is better.
  void look_around(TermSet centre) {
    const Fitted from = fits_.at(centre);
    const System system = from.attempt.setup.at(from.attempt.fit.estimate.coefficients);
    Setup wide = from.attempt.setup;
    wide.unknown = library_;
    Estimate estimate = description_.blurred(from.attempt.fit.estimate);
    estimate.coefficients = values_in(system, library_);
    const Linearised nearby(by_shooting(wide, estimate));
    std::vector<double> held(library_.size() + wide.rig.size(), Linearised::kFree);
    std::vector<Promise> promises;
    foresee(nearby, from.deviance, held, 0, 0, nearby.hold(held), promises);

    const bool has_const = std::ranges::count(library_, kConstTerm, &Unknown::term) > 0;
    for (Promise& promise : promises) {
      // The forecast has a spring's offset push, which without the spring is the part of `const`.
      if (has_const && !anchored_ && sprung(centre) && !sprung(promise.set)) promise.set |= kConst;
      // A law that should win is worth a second try, since the first may have met a false optimum.
      const bool hopeful = promise.set != centre && promise.bits < bits(centre) - 2;
      if (tried_.contains(promise.set) && !hopeful) continue;
      estimate = from.attempt.fit.estimate;
      estimate.coefficients.clear();
      for (size_t j = 0; const Unknown& each : library_) {
        const double value = std::clamp(promise.coefficients[j++], each.lower, each.upper);
        if (contains(promise.set, each.term)) estimate.coefficients.push_back(value);
      }
      if (sprung(promise.set) == sprung(centre))
        record(promise.set,
               [&] { return Attempt(setup_of(promise.set), estimate, kSearchBudget); });
      if (!fits_.contains(promise.set) || (hopeful && bits(promise.set) > bits(centre)))
        fit_afresh(promise.set);
      if (ranking()[0] != centre) return;
    }
  }

  void climb() {
    while (centres_.insert(ranking()[0]).second) look_around(ranking()[0]);
  }

  const Problem* problem_;
  IdentifyOptions options_;
  size_t shown_;
  Setup whole_;
  std::optional<Setup> unsprung_;
  DescriptionLength description_;
  std::vector<Unknown> library_;
  TermSet kept_ = 0;
  bool anchored_ = false;   // some record fixes zero displacement
  int spring_offsets_ = 0;  // those that only a law with a spring estimates
  std::map<TermSet, Fitted> fits_;
  std::set<TermSet> tried_, centres_;
  std::vector<double> rig_;  // where its parameters start, if that is known
  LassoPath path_;
};

}  // namespace

std::vector<Entrant> LawFinder::find_terms(const Attempt* on) {
  const auto search = [&](Reading reading, const Guess& guess) {
    return Search(*problem_, reading, guess, options_, runners_up_, on);
  };
  const auto best_guess = [&](Reading reading) {
    Search best = choose([&] { return search(reading, {}); }, [](const Search&) { return false; },
                         [&] { return search(reading, {.restitution = 0.7}); },
                         [](const Search&, const Search&) { return true; });
    for (const Guess& guess : best.best().setup.other_guesses()) {
      try {
        Search other = search(reading, guess);
        if (other.is_shorter_than(best)) best = std::move(other);
      } catch (const Failure&) {
        continue;  // every law runs away from there
      }
    }
    return best;
  };
  Search best = setup_ ? search(setup_->reading, setup_->guess)
                       : choose([&] { return best_guess(Reading::plain); },
                                [](const Search& plain) { return plain.best().setup.doubts > 0; },
                                [&] { return best_guess(Reading::generous); },
                                [](const Search& generous, const Search& plain) {
                                  return earns_its_unknowns(generous.best(), plain.best());
                                });
  setup_ = best.whole();
  path_ = best.path();
  return std::move(best).entrants();
}

void LawFinder::add_rivals(const Attempt* on, std::vector<Entrant>& entrants) {
  // Of the signals. No effect of the rig makes up for so much, if another law leaves far less.
  constexpr double kHopeless = 0.15;
  const Setup setup = on ? setup_->with(on->setup.findings) : *setup_;
  const auto closest = [&]() -> const Attempt& {
    return std::ranges::min_element(entrants, {},
                                    [](const Entrant& each) { return each.attempt.fit.deviance; })
        ->attempt;
  };
  const std::vector<double> rig =
      on ? rig_as_in(setup, on->setup, on->fit.estimate) : closest().fit.estimate.rig;
  const auto fit = [&](int rival, const FitBudget& budget) {
    check_interrupt();
    try {
      const Rival& law = problem_->rivals[rival];
      entrants.push_back({Attempt(setup.under(law), Method::shooting, options_, budget, rig),
                          law.name, rival, kRivalNameBits});
    } catch (const Failure&) {
      return;  // this law runs away
    }
  };
  for (int rival = 0; rival < std::ssize(problem_->rivals); ++rival) {
    if (!hopeless_.contains(rival)) fit(rival, kSearchBudget);
  }
  const auto left = [](const Attempt& each) {
    return noise_share(each.setup.tracks[0], each.fit.estimate.motions[0]);
  };
  for (const Entrant& each : entrants) {
    if (each.rival >= 0 && left(each.attempt) > std::max(kHopeless, 3 * left(closest())))
      hopeless_.insert(each.rival);
  }
}

std::vector<Entrant> LawFinder::find(const Attempt* on, bool in_full) {
  std::vector<Entrant> entrants;
  if (in_full || !setup_ || !setup_->system.unilateral() || problem_->rivals.empty())
    entrants = find_terms(on);
  add_rivals(on, entrants);
  return entrants;
}

}  // namespace hailpinn
