#pragma once

// What the coordinator hands out, and what comes back.

#include <mutex>

#include "campaign/batching.hpp"
#include "store/checkpoint_folder.hpp"
#include "store/journal.hpp"
#include "study/study.hpp"
#include "tasks/registry.hpp"

namespace hailpinn {

inline constexpr double kNoLimit = std::numeric_limits<double>::infinity();

// Runs, or parts of one run's follow-up.
struct Assignment {
  std::vector<int64_t> items;
  std::vector<RunKey> keys;  // of the runs or of the parent, as rank 0 found them
  int64_t parent = -1;       // the run whose parts these are
  std::string state;
  double seconds = kNoLimit;  // for each run, or for all the parts
  bool together = false;      // the runs are one batch, for a device

  static auto members(auto& x) {
    return std::tie(x.items, x.keys, x.parent, x.state, x.seconds, x.together);
  }
};

// It may cover only the beginning of its assignment, if that took longer than expected or was
// interrupted. The items of a batch are put in that order.
struct Report {
  struct Run {
    PackedRun packed;
    FollowUp follow_up;
    bool checkpointed = false;

    static auto members(auto& x) { return std::tie(x.packed, x.follow_up, x.checkpointed); }
  };

  std::vector<int64_t> items;  // all that were assigned
  int64_t parent = -1;
  std::vector<Run> runs;
  Parts parts;
  double seconds = 0;
  bool overran = false;  // an item was given up for taking too long
  bool stopped = false;  // that rank was told to stop
  std::string error;     // why it cannot go on, through no fault of a run

  static auto members(auto& x) {
    return std::tie(x.items, x.parent, x.runs, x.parts, x.seconds, x.overran, x.stopped, x.error);
  }

  [[nodiscard]] size_t done() const { return runs.size() + parts.size(); }
};

// A run with the parts of its follow-up that are in.
struct PendingRun {
  Report::Run run;
  std::map<int64_t, std::vector<double>> parts;

  [[nodiscard]] bool whole() const { return std::ssize(parts) == run.follow_up.parts; }
};

// An assignment is sized to take about this long, so that cheap runs do not drown in messages.
inline constexpr double kAssignmentSeconds = 0.02;

// Does assignments on this rank. A run that throws is reported as failed, with the reason.
class Worker {
 public:
  struct Options {
    int rank = 0;
    std::optional<CheckpointFolder> checkpoints;
    double checkpoint_interval = 0;
    DeviceChoice device = DeviceChoice::cpu;
    int local_rank = 0;
  };

  Worker(const TaskRegistry& tasks, const Study& study, InputFiles& files, Options options);

  // Opened on first use; null if there is none. Throws InputError.
  Engine* engine();

  Report perform(const Assignment& assignment);
  // Completes the run, or fails it if its time ran out before all parts were in. Throws
  // Interrupted.
  void gather(PendingRun& pending);

 private:
  std::unique_ptr<Plan> plan_checked(const Settings& settings, RunKey key);
  Report::Run run(const Assignment& assignment, size_t item, Device* device = nullptr);
  Engine& engine_for(Needs::Torch need);
  void run_singly(const Assignment& assignment, Report& report, const Stopwatch& watch);
  void run_together(const Assignment& assignment, Report& report);
  std::vector<double> part(const Assignment& assignment, int64_t index);

  const TaskRegistry& tasks_;
  const Study& study_;
  InputFiles& files_;
  Options options_;
  int64_t planned_ = -1;  // the run of plan_
  std::unique_ptr<Plan> plan_;
  std::optional<std::unique_ptr<Engine>> engine_;
  std::unique_ptr<Engine> cpu_engine_;
  // The runs of a batch take turns at reading inputs and writing checkpoints.
  std::unique_ptr<std::mutex> files_turn_ = std::make_unique<std::mutex>();
};

}  // namespace hailpinn
