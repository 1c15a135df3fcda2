#pragma once

#include "base/stopwatch.hpp"
#include "campaign/campaign.hpp"

namespace hailpinn {

// Progress on standard error, as one changing line on a terminal and as plain lines in a log;
// then the results on standard output.
class Console final : public CampaignLogger {
 public:
  Console(Journal::Options options, bool json, bool verbose = false, bool csv = false);

  void begin(const RunCounts& counts, int ranks) override;
  void finished(const PackedRun& run, const RunCounts& counts) override;
  void tick(const RunCounts& counts) override;
  void end(Journal& results, const RunCounts& counts) override;
  void stopped(const std::string& reason, const RunCounts& counts) override;

 private:
  void say(const std::string& line) const;

  Journal::Options options_;
  bool json_, verbose_, csv_, terminal_;
  Stopwatch watch_;
  double shown_at_ = 0;
  int64_t shown_ = 0;
  RunCounts before_;  // of earlier jobs
};

}  // namespace hailpinn
