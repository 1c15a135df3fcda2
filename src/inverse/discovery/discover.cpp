#include "inverse/discovery/discover.hpp"

#include <ranges>

#include "base/format.hpp"
#include "base/stopwatch.hpp"
#include "inverse/diagnosis/despiked.hpp"
#include "inverse/diagnosis/inquiry.hpp"
#include "inverse/diagnosis/suspects.hpp"
#include "inverse/diagnosis/verdict.hpp"
#include "inverse/discovery/search.hpp"

namespace hailpinn {
namespace {

// The laws of one problem, and the one that is chosen.
struct Election {
  Contest contest;
  Ranking ranking;
  const Ranking::Place* chosen;

  Election(Contest first, bool correlated)
      : contest(std::move(first)), ranking(contest.entrants[0].attempt.setup, correlated) {
    ranking.enter_all(std::move(contest.entrants));
    chosen = &ranking.best();
  }

  void look_for_causes(const Problem& problem, const IdentifyOptions& options, int runners_up) {
    if (!impossible_impulse(chosen->attempt.setup).empty()) return;
    const auto search = [&](const Attempt& on) {
      return search_laws(problem, options, runners_up, &on, contest.start).entrants;
    };
    chosen = inquire(ranking, search, problem.assumed, true);
  }
};

Election elect(Despiked& clean, const IdentifyOptions& options, int runners_up) {
  const auto first = [&](const Problem& problem, const Attempt* on = nullptr) {
    return Election(search_laws(problem, options, runners_up, on), options.correlated);
  };
  if (!clean->diagnose) return first(*clean);
  const std::optional<Problem> part = excerpt(*clean, Setup(*clean, Reading::plain));
  if (!part) {
    Election election = first(*clean);
    if (clean.remove_after(election.chosen->attempt)) election = first(*clean);
    election.look_for_causes(*clean, options, runners_up);
    return election;
  }
  std::optional<Attempt> rig;
  try {
    Election trial = first(*part);
    trial.look_for_causes(*part, options, runners_up);
    rig = in_earnest(trial.chosen->attempt);
  } catch (const Failure&) {
    rig.reset();  // the whole may yet be fitted
  }
  return first(*clean, rig ? &*rig : nullptr);
}

}  // namespace

std::vector<Term> term_library(bool odd_only) {
  std::vector<Term> terms;
  for (Term term = 0; term < kTermCount; ++term) {
    if (term == kHysteresisTerm || term == kLoadTerm || is_learned(term)) continue;
    if (!odd_only || kTerms[term].parity == Parity::odd) terms.push_back(term);
  }
  return terms;
}

Discovery discover(Problem problem, const IdentifyOptions& options, int runners_up) {
  const Stopwatch watch;
  check(problem);
  problem.const_holds_offset = false;  // `const` must earn its place beside the offsets
  Despiked clean(problem);
  Election election = naming_impulse(*clean, [&] { return elect(clean, options, runners_up); });
  const Ranking& ranking = election.ranking;
  const Ranking::Place& chosen = *election.chosen;

  Discovery found{.path = std::move(election.contest.path)};
  for (const Ranking::Place* each :
       ranking.places(&chosen.findings()) | std::views::take(runners_up + 1)) {
    const Estimate& estimate = each->attempt.fit.estimate;
    Candidate& candidate =
        found.candidates.emplace_back(Candidate{{},
                                                {},
                                                ranking.bits(*each) - ranking.bits(chosen),
                                                estimate.motions[0].noises[0],
                                                each->law});
    if (each->rival >= 0) continue;
    candidate.coefficients = estimate.coefficients;
    for (const Unknown& unknown : each->attempt.setup.unknown)
      candidate.terms.push_back(unknown.term);
  }
  Attempt attempt = chosen.findings() == Findings{} ? chosen.attempt : in_earnest(chosen.attempt);
  const double seconds = watch.seconds();
  IdentifyOptions as_fitted = options;
  as_fitted.method = attempt.method;
  found.chosen = conclude(*clean, std::move(attempt), as_fitted, {clean.spikes(), &ranking});
  found.chosen.fit.rival = chosen.rival;
  found.chosen.fit_seconds = seconds;
  // Odds of 20 to 1.
  constexpr double kClearLead = 4.3;
  if (const auto all = ranking.places(&chosen.findings());
      all.size() > 1 && ranking.bits(*all[1]) - ranking.bits(chosen) < kClearLead) {
    found.chosen.notes.push_back(formatted(
        "the records hardly tell this law from {}: add records of other amplitudes", all[1]->law));
  }
  return found;
}

}  // namespace hailpinn
