#pragma once

// Which of the unknown terms the records call for, or which whole law.

#include "inverse/identify.hpp"

namespace hailpinn {

// A law that was fitted in the search.
struct Candidate {
  std::vector<Term> terms;  // none for a rival
  std::vector<double> coefficients;
  double extra_bits = 0;  // of its description length, over that of the chosen law
  double rmse = 0;        // of the first fitted record's first channel
  std::string name;       // a rival's, or the sum of the terms
};

// At each knot: the penalty as a share of the first, and each term's RMS as a share of the
// acceleration's.
struct LassoPath {
  std::vector<Term> terms;
  std::vector<double> penalties;
  std::vector<std::vector<double>> shares;
};

struct Discovery {
  Identification chosen;
  std::vector<Candidate> candidates;  // the chosen law, then the runners-up in order
  LassoPath path;
};

// Every term that has a formula and can be identified, but `load`.
std::vector<Term> term_library(bool odd_only);

// Problem::unknown is the library. `load`, and a term whose bounds exclude 0 or that has a prior,
// are always kept. Each of Problem::rivals is weighed against the best sets of terms. Throws as
// identify() does.
Discovery discover(Problem problem, const IdentifyOptions& options = {}, int runners_up = 4);

}  // namespace hailpinn
