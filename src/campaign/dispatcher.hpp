#pragma once

#include <deque>
#include <span>

#include "campaign/work.hpp"

namespace hailpinn {

// Where the dispatcher sends what comes in.
class ResultSink {
 public:
  virtual ~ResultSink() = default;
  virtual void keep(const Report::Run& finished) = 0;
  // Progress on a run with a follow-up, for add() in a later job.
  virtual void note(int64_t run, const Report& report) = 0;
  virtual void on_error(const std::string& error) = 0;
};

// Keeps the books of a campaign: what is still to hand out, and which runs wait for their parts.
// It knows nothing of threads or MPI.
class Dispatcher {
 public:
  // `time_limit` is for one run with all its parts.
  Dispatcher(std::span<const RunKey> keys, int ranks, double time_limit, ResultSink& sink)
      : keys_(keys), ranks_(ranks), time_limit_(time_limit), sink_(sink) {}

  void add(int64_t run, std::vector<Report> notes = {});
  void add_batch(std::vector<int64_t> runs);

  std::optional<Assignment> next();
  void absorb(Report report);

  // A run that waits no more, for the caller to complete and pass to finish().
  std::optional<PendingRun> next_to_gather();
  void finish(const Report::Run& run);

  [[nodiscard]] bool done() const { return unfinished_ == 0; }

 private:
  struct Waiting {
    PendingRun pending;
    std::deque<int64_t> queue;  // of parts
  };

  void await_parts(PendingRun pending);
  void settle(int64_t run);
  [[nodiscard]] std::vector<int64_t> take_chunk(std::deque<int64_t>& queue, double each) const;

  std::span<const RunKey> keys_;
  int ranks_;
  double time_limit_;
  ResultSink& sink_;
  int64_t unfinished_ = 0;
  std::deque<int64_t> queue_;  // of runs
  std::deque<std::vector<int64_t>> batches_;
  size_t singles_ = 0;  // so many at the queue's front go out one at a time
  std::map<int64_t, Waiting> waiting_;
  std::deque<PendingRun> complete_;
  double run_seconds_ = kAssignmentSeconds, part_seconds_ = kAssignmentSeconds;
};

}  // namespace hailpinn
