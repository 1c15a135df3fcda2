#pragma once

// Sets of terms, and those that sparse regression on the weak form proposes.

#include "inverse/discovery/discover.hpp"

namespace hailpinn {

using TermSet = unsigned;  // a bit for each Term

constexpr TermSet set_of(std::initializer_list<std::string_view> names) {
  TermSet set = 0;
  for (const std::string_view name : names) set |= 1U << find_term(name);
  return set;
}

inline bool contains(TermSet set, Term term) { return (set >> term & 1U) != 0; }

// The bits that it takes to name a law's terms.
double name_bits(TermSet set);

struct Proposals {
  std::vector<Unknown> library;  // the setup's unknowns that the records can tell anything of
  std::vector<TermSet> sets;     // along the path, the most promising first
  LassoPath path;
};

// Every set has the terms of `kept`. Throws Failure if no term shows in the records.
Proposals propose(const Setup& setup, TermSet kept);

}  // namespace hailpinn
