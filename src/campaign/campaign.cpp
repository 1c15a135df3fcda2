#include "campaign/campaign.hpp"

#include <utility>

#include "base/format.hpp"
#include "campaign/farm.hpp"
#include "campaign/publisher.hpp"
#include "store/envelope.hpp"

namespace hailpinn {
namespace {

namespace fs = std::filesystem;

// After a request to stop, a results file that takes longer to write is left to the next job.
constexpr double kLastWriteSeconds = 5;

// Returns their keys.
std::vector<RunKey> check_scenarios(const TaskRegistry& tasks, const Study& study,
                                    InputFiles& files, BatchPlanner& planner) {
  std::vector<RunKey> keys(study.runs());
  for (int64_t run = 0; run < std::ssize(keys); ++run) {
    check_interrupt();
    const Settings settings = study.scenario(run);
    try {
      const Needs needs = tasks.plan(settings, files)->needs();
      if (needs.batching) planner.consider(run, *needs.batching);
    } catch (const InputError& error) {
      std::string where;
      for (const Field& field : study.swept(run))
        where += formatted(", {} = {}", field.name, to_text(field.value));
      if (where.empty()) throw;
      throw InputError(formatted("{} (run {}{})", error.what(), run, where));
    } catch (const std::bad_alloc&) {
      throw InputError(formatted("{}: run {} does not fit in memory", study.base.source, run));
    }
    keys[run] = tasks.run_key(settings, files);
  }
  return keys;
}

void refuse_input_as_output(const fs::path& output, const Study& study, const InputFiles& files) {
  std::vector<fs::path> inputs = files.paths();
  inputs.emplace_back(study.base.source);
  std::error_code ignored;
  for (const fs::path& input : inputs) {
    if (fs::equivalent(input, output, ignored)) {
      throw InputError(output.string() +
                       ": this is an input of the study; choose another file with -o");
    }
  }
}

Journal open_journal(const TaskRegistry& tasks, const Study& study, InputFiles& files,
                     const CampaignOptions& options, BatchPlanner& planner) {
  std::vector<RunKey> keys = check_scenarios(tasks, study, files, planner);
  if (options.output) refuse_input_as_output(*options.output, study, files);
  const uint64_t identity =
      checksum({reinterpret_cast<const char*>(keys.data()), keys.size() * sizeof(RunKey)});
  return {options,
          {study.typed, study.resolved(), formatted("{:016x}", identity), study.runs()},
          std::move(keys),
          [&study](int64_t run) { return study.swept(run); }};
}

bool undone(const Journal& journal, const CampaignOptions& options, int64_t run) {
  const auto status = journal.status(run);
  return !status || (options.rerun_failed && status == Status::failed);
}

// Rank 0 takes its own node for a sample of all.
Batches choose_batches(const BatchPlanner& planner, const Journal& journal,
                       const CampaignOptions& options, int ranks, Worker& worker) {
  if (options.dry_run) return {};
  const auto wanted = [&](int64_t run) {
    return run % options.shards == options.shard && undone(journal, options, run) &&
           journal.notes(run).empty();
  };
  Batches batches = planner.batches(wanted, ranks, options.device == DeviceChoice::automatic);
  return !batches.empty() && worker.engine() ? batches : Batches{};
}

// Once work is in flight, no rank can fail without ending all.
void or_abort(Transport& transport, const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    if (transport.size() > 1)
      std::fprintf(stderr, "hailpinn: rank %d: %s\n", transport.rank(), error.what());
    transport.abort(kSomeMissed);
    throw;
  }
}

// Rank 0's part in a campaign, from the checked study to the results file.
class Job final : private ResultSink {
 public:
  Job(Transport& transport, Journal& journal, const CampaignOptions& options,
      CampaignLogger& logger, InterruptScope& scope, const Batches& batches)
      : transport_(transport),
        journal_(journal),
        options_(options),
        logger_(logger),
        scope_(scope),
        checkpoints_(options.output),
        dispatcher_(journal.keys(), transport.size(), options.time_limit, *this) {
    std::vector<bool> batched(journal.keys().size());
    for (const auto& batch : batches) {
      for (const int64_t run : batch) batched[run] = true;
      counts_.batched += std::ssize(batch);
      dispatcher_.add_batch(batch);
    }
    for (int64_t run = options.shard; run < std::ssize(journal.keys()); run += options.shards) {
      ++counts_.runs;
      if (batched[run]) continue;
      if (!undone(journal, options, run)) {
        count(*journal.status(run));
        continue;
      }
      std::vector<Report> notes;
      for (const std::string& note : journal.notes(run)) notes.push_back(from_bytes<Report>(note));
      dispatcher_.add(run, std::move(notes));
    }
    logger.begin(counts_, transport.size());
  }

  ExitStatus run(Worker& worker, const Stopwatch& clock) {
    publisher_ = start_publisher(journal_, [this](const std::string& error) { on_error(error); });
    const auto tick = [&] {
      if (clock.seconds() > options_.wall_time && !stop_requested()) stop("--wall-time is up");
      logger_.tick(counts_);
    };
    const auto overdue = [&] {
      const ExitStatus status = conclude();
      transport_.abort(status);
      std::_Exit(status);
    };
    or_abort(transport_,
             [&] { coordinate(transport_, dispatcher_, worker, scope_, {tick, overdue}); });
    return conclude();
  }

 private:
  void count(Status status) {
    ++counts_.finished;
    counts_.missed += status == Status::ok ? 0 : 1;
  }

  void stop(const std::string& reason) {
    const std::lock_guard lock(mutex_);
    if (reason_.empty()) reason_ = reason;
    scope_.request_stop();
  }

  void on_error(const std::string& error) override {
    const std::lock_guard lock(mutex_);
    if (!std::exchange(has_error_, true)) reason_ = error;
    scope_.request_stop();
  }

  // False if the disk refused.
  bool store(const std::function<void()>& write) {
    try {
      write();
      return true;
    } catch (const StorageError& error) {
      on_error(error.what());
      return false;
    }
  }

  void keep(const Report::Run& finished) override {
    const PackedRun& packed = finished.packed;
    if (!store([&] { journal_.append(packed); })) return;
    if (finished.checkpointed) checkpoints_->remove(journal_.keys()[packed.run]);
    count(packed.status);
    logger_.finished(packed, counts_);
    if (options_.fail_fast && packed.status != Status::ok) {
      failed_fast_ = true;
      scope_.request_stop();
    }
  }

  void note(int64_t run, const Report& report) override {
    store([&] { journal_.add_note(run, to_bytes(report)); });
  }

  // False if the results file is left behind the journal.
  bool publish() {
    std::optional<Stopwatch> since_stop;
    const InterruptScope grace([&] {
      if (!since_stop && scope_.stopped() && !failed_fast_) since_stop.emplace();
      return since_stop && since_stop->seconds() > kLastWriteSeconds;
    });
    try {
      return store([&] { journal_.publish(); });
    } catch (const Interrupted&) {
      return false;
    }
  }

  ExitStatus conclude() {
    publisher_ = {};
    const bool whole = counts_.finished == counts_.runs;
    const bool published = !has_error_ && publish();
    if (published && whole && checkpoints_) checkpoints_->remove_all();
    journal_.close();
    store([&] { journal_.sync(); });
    if (!published || !(whole || failed_fast_)) {
      logger_.stopped(reason_.empty() ? "stopped by a signal" : reason_, counts_);
      return kResumable;
    }
    logger_.end(journal_, counts_);
    return counts_.missed > 0 ? kSomeMissed : kAllOk;
  }

  Transport& transport_;
  Journal& journal_;
  const CampaignOptions& options_;
  CampaignLogger& logger_;
  InterruptScope& scope_;
  std::optional<CheckpointFolder> checkpoints_;
  Dispatcher dispatcher_;
  RunCounts counts_;
  bool failed_fast_ = false;

  std::mutex mutex_;  // for the next two, which the publisher may set
  std::string reason_;
  bool has_error_ = false;
  std::jthread publisher_;
};

// The other ranks wait for work until they are shut down, whatever becomes of this one.
struct ShutDownGuard {
  Transport& transport;
  ~ShutDownGuard() { shut_down_workers(transport); }
};

}  // namespace

ExitStatus run_campaign(Transport& transport, const TaskRegistry& tasks,
                        const std::function<Study()>& read, const CampaignOptions& options,
                        CampaignLogger& logger) {
  const Stopwatch clock;
  // Its own reasons to stop end with it, and do not reach the caller's scope.
  InterruptScope scope(InterruptScope::current());
  InputFiles files;
  Study study;
  const auto make_worker = [&] {
    study = read();
    return Worker(tasks, study, files,
                  {transport.rank(), std::optional<CheckpointFolder>(options.output),
                   options.checkpoint_interval, options.device, transport.local_rank()});
  };
  if (transport.rank() > 0) {
    or_abort(transport, [&] { serve(transport, scope, make_worker); });
    return kAllOk;
  }

  const ShutDownGuard guard{transport};
  Worker worker = make_worker();
  try {
    // A dry run may be made on a login node.
    if (options.device != DeviceChoice::automatic && !options.dry_run) worker.engine();
    BatchPlanner planner;
    Journal journal = open_journal(tasks, study, files, options, planner);
    Job job(transport, journal, options, logger, scope,
            choose_batches(planner, journal, options, transport.size(), worker));
    return options.dry_run ? kAllOk : job.run(worker, clock);
  } catch (const Interrupted&) {
    logger.stopped("stopped by a signal while checking the study", {});
    return kResumable;
  }
}

}  // namespace hailpinn
