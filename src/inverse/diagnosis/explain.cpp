#include "inverse/diagnosis/explain.hpp"

#include "inverse/diagnosis/inquiry.hpp"
#include "inverse/diagnosis/suspects.hpp"
#include "inverse/diagnosis/verdict.hpp"
#include "inverse/discovery/search.hpp"

namespace hailpinn {
namespace {

// What `discover` would be told of the same records.
Problem library_for(Problem problem) {
  const Law asked = problem.system.law;
  const bool seeks_load = problem.seeks(kLoadTerm);
  problem.system.formula = nullptr;
  problem.system.parameters.clear();
  problem.unknown.clear();
  for (Term term = 0; term < kTermCount; ++term) problem.system.forget(term);
  for (const Term term : term_library(problem.odd)) {
    if (term != kConstTerm || !problem.system.unilateral()) problem.unknown.push_back({term});
  }
  if (seeks_load) problem.unknown.push_back({kLoadTerm});
  problem.system.law.coefficients[kLoadTerm] = asked.coefficients[kLoadTerm];
  problem.const_holds_offset = false;
  problem.rivals = problem.catalogue();
  return problem;
}

bool can_be_explained(const Attempt& attempt) {
  return attempt.method != Method::two_phase && !attempt.setup.learns() &&
         impossible_impulse(attempt.setup).empty();
}

}  // namespace

Explanation::Explanation(const Problem& problem, Attempt& attempt, const IdentifyOptions& options) {
  if (!problem.diagnose || !can_be_explained(attempt)) return;
  try {
    improve(problem, attempt, options);
  } catch (const Failure&) {
    return;  // the fit stands as it is, and is judged so
  }
}

void Explanation::improve(const Problem& problem, Attempt& attempt,
                          const IdentifyOptions& options) {
  part_ = excerpt(problem, attempt.setup);
  if (part_ && is_settled(attempt)) return;
  const Attempt own = part_ ? best_attempt(*part_, options) : attempt;
  const Attempt* found = inquire_into(part_ ? *part_ : problem, own, options);
  if (!found) return;
  if (found->setup.findings == attempt.setup.findings &&
      (part_ || !(found->fit.deviance < attempt.fit.deviance - 1)))
    return;
  Attempt better = in_earnest(*found);
  if (part_) {
    better = on_rig(attempt, better.setup.findings, {.steps = 30, .restarts = false}, &better);
    if (!is_clear_gain(attempt.misfit().share, better.misfit().share)) return;
  }
  if (!drifts_too_far(better.setup, better.fit.estimate)) attempt = std::move(better);
}

const Attempt* Explanation::inquire_into(const Problem& problem, const Attempt& own,
                                         const IdentifyOptions& options) {
  const std::string name = law_name(own.setup);
  std::optional<LawFinder> finder;
  const auto others = [&](const Attempt& on, bool in_full) -> std::vector<Entrant> {
    try {
      if (!problem.catalogue) return {};
      if (!finder) finder.emplace(library_.emplace(library_for(problem)), options, 0);
      return finder->find(&on, in_full);
    } catch (const Failure&) {
      return {};
    }
  };
  const auto search = [&](const Attempt& on, bool in_full) {
    std::vector<Entrant> all = others(on, in_full);
    try {
      all.push_back({Attempt(own.setup.with(on.setup.findings), Method::shooting, options,
                             kSearchBudget, on.fit.estimate.rig),
                     name, -1, kAskedBits});
    } catch (const Failure&) {
      return all;  // it runs away on that rig
    }
    return all;
  };
  Ranking& ranking = ranking_.emplace(own.setup, options.correlated);
  ranking.enter({own, name, -1, kAskedBits});
  // Other laws are weighed only once something speaks against the study as it stands.
  if (ranking.best().settled() && !shows_plain_effect(ranking)) return &own;
  const LawSearch none = [](const Attempt&, bool) { return std::vector<Entrant>(); };
  const Ranking::Place* alone = inquire(ranking, none, own.setup.findings, false);
  const bool enough = alone->settled();
  if (enough && !may_be_the_law(alone->attempt)) return &alone->attempt;
  ranking.enter_all(others(own, true));
  if (enough && &ranking.best() == alone) return &alone->attempt;
  const Ranking::Place& best = *inquire(ranking, search, own.setup.findings, false);

  const auto places = ranking.places(&best.findings());
  const auto asked = std::ranges::find_if(places, &Entrant::asked);
  if (asked == places.end()) return nullptr;
  const double misfit = best.misfit();
  if (best.law != name && 2 * misfit < (*asked)->misfit())
    std::tie(better_law_, better_misfit_) = std::tie(best.law, misfit);
  return &(*asked)->attempt;
}

}  // namespace hailpinn
