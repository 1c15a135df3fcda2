#pragma once

// Sets of terms, and those that sparse regression on the weak form proposes.

#include "inverse/discovery/discover.hpp"

namespace hailpinn {

using TermSet = unsigned;  // a bit for each Term

constexpr TermSet terms_where(auto holds) {
  TermSet set = 0;
  for (Term term = 0; term < kTermCount; ++term) set |= (holds(kTerms[term]) ? 1U : 0U) << term;
  return set;
}

// The springs that are whole powers of u, and those that are fractional powers and end at u = 0.
constexpr TermSet springs_with_power(bool whole) {
  return terms_where([whole](const TermInfo& term) {
    return term.role == Role::elastic && term.u_power > 0 &&
           whole == (term.u_power == static_cast<int>(term.u_power));
  });
}
inline const TermSet kPolynomialSprings = springs_with_power(true);
inline const TermSet kContactSprings = springs_with_power(false);

inline bool contains(TermSet set, Term term) { return (set >> term & 1U) != 0; }

// The bits that it takes to name a law's terms.
double name_bits(TermSet set);

struct Proposals {
  std::vector<Unknown> library;  // the setup's unknowns that the records can tell anything of
  std::vector<TermSet> sets;     // along the path, the most promising first
  LassoPath path;
};

// If the equation holds closely along the sketches with no spring, the terms that it needs for
// that. Errors then gather over a run, and shooting would buy any term to hold them back.
std::optional<TermSet> terms_without_spring(const Setup& setup, TermSet kept);

// Every set has the terms of `kept`. Throws Failure if no term shows in the records.
Proposals propose(const Setup& setup, TermSet kept);

}  // namespace hailpinn
