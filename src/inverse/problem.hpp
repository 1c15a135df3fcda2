#pragma once

#include "base/record.hpp"
#include "inverse/rig/findings.hpp"
#include "inverse/unknown.hpp"
#include "physics/system.hpp"

namespace hailpinn {

// A whole law that discovery weighs against the sets of terms.
struct Rival {
  std::string name;
  std::shared_ptr<const Formula> formula;
  std::vector<double> parameters;
  std::vector<Unknown> unknown;
};

// Where a fit sets out from, if not from what the records first suggest.
struct Guess {
  double lead = 0;         // first contact is earlier by this share of the contact
  double restitution = 0;  // a velocity's offset is such that the striker leaves so fast
  bool settles = false;    // a motion that shows no displacement ends at rest
  bool linear = false;     // the linear terms are fitted first
};

// All that an estimator is told.
struct Problem {
  // The contact, the mass and the fixed coefficients. Those of unknown terms are never read, nor
  // is the load: each record brings its own. An unknown parameter of a typed law has a rough start,
  // or NaN if the law is in the catalogue.
  System system;
  std::optional<double> sign_width;  // by default a share of the slowest record's peak speed
  std::vector<Unknown> unknown;
  std::vector<Record> records;
  bool hinted_lead_in = true;          // look for one even where no record plainly shows it
  bool odd = false;                    // a network that is learned has odd symmetry
  bool const_holds_offset = true;      // where the two can stand in for each other
  double mass_sd = 0, gravity_sd = 0;  // of the system's
  double mass_tolerance = 0;           // see Record
  std::vector<Rival> rivals;
  double drift_tolerance = 0;  // of a displacement over its record, as a share of its size
  Guess guess;
  Findings assumed;       // of the rig, beside what the records state
  bool diagnose = false;  // look for the cause of a misfit, since the rig may not be as stated
  // The laws that identify() may name as better. Compiling them takes longer than most fits.
  std::function<std::vector<Rival>()> catalogue;

  [[nodiscard]] bool seeks(Term term) const {
    return std::ranges::find(unknown, term, &Unknown::term) != unknown.end();
  }
  [[nodiscard]] bool has(Term term) const { return seeks(term) || system.law.has(term); }
};

// A sample that a fit leaves out.
struct Spike {
  size_t record, signal, sample;
};
void remove_spikes(Problem& problem, std::span<const Spike> spikes);

// A test record gives its start state from this many samples, which are not scored.
inline constexpr int kStartSamples = 50;

// A parameter of the system's typed law, with the bounds that the catalogue has for it.
Unknown typed_unknown(const System& system, Term term);

// Whether the terms alone act, on the system's mass, and ideal sensors read the motion.
bool is_bare(const Problem& problem);

// Throws InputError if the problem is wrong on its face.
void check(const Problem& problem);

// Its three parts, for a caller that can say where each was written.
void check_terms(const Problem& problem);
void check_record(const Problem& problem, const Record& record);
void check_fitted(const Problem& problem);

}  // namespace hailpinn
