#pragma once

#include "tasks/common/fit_results.hpp"
#include "tasks/common/fit_setup.hpp"
#include "tasks/common/table_cells.hpp"

namespace hailpinn {

// A run that ends in one identification, with bootstrap replicates as its follow-up.
class FitPlan : public Plan {
 public:
  std::vector<double> part(const std::string& state, int index) override;
  void gather(Result& result, const std::string& state, const Parts& parts) override;

 protected:
  FitPlan(const Settings& settings, InputFiles& files, JobKind kind);

  // Any rank may be asked for any part of a run, so synthetic records are made on first use.
  const Problem& problem();
  // After add_identification(): a learned law, the scores against the truth, and the follow-up.
  void finish(Result& result, RunContext& context, const Identification& found) const;

  IdentifyJob job_;
  IdentifyOptions options_;
  bool curves_;

 private:
  const Problem& fitted(const SavedFit& fit);

  std::optional<Problem> fitted_;
  Resampling resampling_;
  int replicates_;
};

// One line per term, of which the first has the quality of the fit and the headlines.
TableLines fit_table(const Result& result, Headlines headlines = {});

}  // namespace hailpinn
