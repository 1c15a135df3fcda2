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
class Election {
 public:
  Election(const Problem& problem, const IdentifyOptions& options, int runners_up,
           const Attempt* on)
      : finder_(problem, options, runners_up), options_(options), given_(problem.assumed) {
    std::vector<Entrant> entrants = finder_.find(on);
    ranking_.emplace(entrants[0].attempt.setup, options.correlated).enter_all(std::move(entrants));
    chosen = &ranking_->best();
    fit_winner();
  }

  void look_for_causes() {
    if (!impossible_impulse(chosen->attempt.setup).empty()) return;
    const auto search = [&](const Attempt& on, bool in_full) { return finder_.find(&on, in_full); };
    chosen = inquire(*ranking_, search, given_, true);
  }

  [[nodiscard]] const Ranking& ranking() const { return *ranking_; }
  [[nodiscard]] const LassoPath& path() const { return finder_.path(); }
  const Ranking::Place* chosen;

 private:
  // As for the terms, a rival that wins is fitted in earnest.
  void fit_winner() try {
    if (chosen->rival < 0) return;
    const Attempt& trial = chosen->attempt;
    ranking_->enter({Attempt(trial.setup, Method::shooting, options_, {}, trial.fit.estimate.rig),
                     chosen->law, chosen->rival, chosen->name_bits});
    chosen = &ranking_->best();
  } catch (const Failure&) {
    return;
  }

  LawFinder finder_;
  IdentifyOptions options_;
  Findings given_;
  std::optional<Ranking> ranking_;
};

Election elect(Despiked& clean, const IdentifyOptions& options, int runners_up) {
  const auto first = [&](const Problem& problem, const Attempt* on = nullptr) {
    return Election(problem, options, runners_up, on);
  };
  if (!clean->diagnose) return first(*clean);
  const std::optional<Problem> part = excerpt(*clean, Setup(*clean, Reading::plain));
  if (!part) {
    Election election = first(*clean);
    if (clean.remove_after(election.chosen->attempt)) election = first(*clean);
    election.look_for_causes();
    return election;
  }
  std::optional<Attempt> rig;
  try {
    Election trial = first(*part);
    trial.look_for_causes();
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
  const Ranking& ranking = election.ranking();
  const Ranking::Place& chosen = *election.chosen;

  Discovery found{.path = election.path()};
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
  Attempt attempt = chosen.findings() == Findings{} && chosen.attempt.fit.converged
                        ? chosen.attempt
                        : in_earnest(chosen.attempt);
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
