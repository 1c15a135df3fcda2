#pragma once

#include <filesystem>
#include <functional>
#include <limits>

#include "campaign/batching.hpp"
#include "campaign/transport.hpp"
#include "store/journal.hpp"
#include "study/study.hpp"
#include "tasks/registry.hpp"

namespace hailpinn {

struct CampaignOptions : Journal::Options {
  bool fail_fast = false;
  bool rerun_failed = false;
  // In seconds: of this job, of each run, and between the checkpoints of a training.
  double wall_time = std::numeric_limits<double>::infinity();
  double time_limit = std::numeric_limits<double>::infinity();
  double checkpoint_interval = 60;
  int64_t shard = 0, shards = 1;  // only the runs whose number leaves this remainder
  DeviceChoice device = DeviceChoice::automatic;
};

// Of the runs that are this job's.
struct RunCounts {
  int64_t runs = 0;
  int64_t finished = 0;
  int64_t missed = 0;   // finished, but not ok
  int64_t batched = 0;  // to be computed on a device
};

// The program's exit status.
enum ExitStatus { kAllOk = 0, kSomeMissed = 1, kBadInput = 2, kResumable = 75 };

// What rank 0 shows of a campaign. Calls may come from any thread, but one at a time.
class CampaignLogger {
 public:
  virtual ~CampaignLogger() = default;
  virtual void begin(const RunCounts& counts, int ranks) = 0;
  virtual void finished(const PackedRun& run,
                        const RunCounts& counts) = 0;  // once it is in the journal
  virtual void tick(const RunCounts& counts) = 0;
  virtual void end(Journal& results, const RunCounts& counts) = 0;
  virtual void stopped(const std::string& reason,
                       const RunCounts& counts) = 0;  // in place of end()
};

// Every rank calls this. Rank 0 checks all scenarios, then the ranks run those that are not yet
// finished, and it writes the file. Only rank 0 throws InputError, and nothing is lost by it.
// `read` gives a study of `tasks.keys()`. The caller's InterruptScope stops it, with kResumable.
ExitStatus run_campaign(Transport& transport, const TaskRegistry& tasks,
                        const std::function<Study()>& read, const CampaignOptions& options,
                        CampaignLogger& logger);

// Joins files that each hold some runs of one study. Throws InputError.
ExitStatus merge_results(std::span<const std::string> parts, const Journal::Options& options,
                         CampaignLogger& logger);

}  // namespace hailpinn
