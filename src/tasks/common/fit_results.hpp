#pragma once

// An identification as the fields and arrays of a result.

#include "inverse/synthetic.hpp"
#include "inverse/uncertainty/bootstrap.hpp"
#include "store/result.hpp"

namespace hailpinn {

// Without `curves`, the fitted curves, residual statistics and history are left out.
void add_identification(Result& result, const Identification& found, bool curves);

// For a law with a network.
void add_learned(Result& result, const Identification& found);

// How the estimates compare with the truth of a synthetic study.
void add_scores(Result& result, const Identification& found, const Truth& truth);

void add_bootstrap(Result& result, const Problem& problem, const BootstrapSummary& summary,
                   std::span<const std::vector<double>> replicates);

}  // namespace hailpinn
