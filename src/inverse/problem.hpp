#pragma once

#include "base/record.hpp"
#include "inverse/unknown.hpp"
#include "physics/system.hpp"

namespace hailpinn {

// All that an estimator is told.
struct Problem {
  // The contact, the mass and the fixed coefficients. Those of unknown terms are never read, nor
  // is the load: each record brings its own.
  System system;
  std::optional<double> sign_width;  // by default a share of the slowest record's peak speed
  std::vector<Unknown> unknown;
  std::vector<Record> records;
  bool hinted_lead_in = true;      // look for one even where no record plainly shows it
  bool odd = false;                // a network that is learned has odd symmetry
  bool const_holds_offset = true;  // where the two can stand in for each other

  [[nodiscard]] bool seeks(Term term) const {
    return std::ranges::find(unknown, term, &Unknown::term) != unknown.end();
  }
  [[nodiscard]] bool has(Term term) const { return seeks(term) || system.law.has(term); }
};

// A test record gives its start state from this many samples, which are not scored.
inline constexpr int kStartSamples = 50;

// Throws InputError if the problem is wrong on its face.
void check(const Problem& problem);

// Its three parts, for a caller that can say where each was written.
void check_terms(const Problem& problem);
void check_record(const Problem& problem, const Record& record);
void check_fitted(const Problem& problem);

}  // namespace hailpinn
