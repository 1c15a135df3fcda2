#include "campaign/work.hpp"

#include <unistd.h>

#include "base/format.hpp"
#include "base/interrupt.hpp"
#include "device/batch.hpp"
#include "device/cross_check.hpp"

namespace hailpinn {
namespace {

// A run that was taken for a cheap one is given up after this long, and handed out again alone.
// Otherwise its neighbours would wait for it, unsaved or unbegun, while other ranks stood idle.
constexpr double kSpeculativeSeconds = 1;

void fail(Result& result, std::string message) {
  result.status = Status::failed;
  result.message = std::move(message);
}

void fail_overdue(Result& result) {
  fail(result, "it ran past --time-limit; raise that, and add --rerun-failed");
}

// A request to stop, a full disk and a faulty device are no fault of the run, so they pass through.
// So does the end of a speculative run.
template <class Step>
void recording_failure(Result& result, bool speculative, Step step) {
  const OwnTime watch;
  try {
    step();
  } catch (const Interrupted&) {
    if (speculative || stop_requested()) throw;
    fail_overdue(result);
  } catch (const StorageError&) {
    throw;
  } catch (const DeviceFault&) {
    throw;
  } catch (const std::exception& error) {
    fail(result, error.what());
  }
  result.seconds += watch.seconds();
}

std::string host_name() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "";
}

double unix_time() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace

Worker::Worker(const TaskRegistry& tasks, const Study& study, InputFiles& files, Options options)
    : tasks_(tasks), study_(study), files_(files), options_(std::move(options)) {}

// Each rank reads the study and its files for itself, and a little later than rank 0.
std::unique_ptr<Plan> Worker::plan_checked(const Settings& settings, RunKey key) {
  std::string cause;
  try {
    auto plan = tasks_.plan(settings, files_);
    if (options_.rank == 0 || tasks_.run_key(settings, files_) == key) return plan;
  } catch (const InputError& error) {
    cause = formatted(" ({})", error.what());
  }
  throw InputError(formatted(
      "{}: the study or a file that it names has changed since the job began, or differs on {}{}",
      study_.base.source, host_name(), cause));
}

Report::Run Worker::run(const Assignment& assignment, size_t item, Device* device) {
  const int64_t index = assignment.items[item];
  const RunKey key = assignment.keys[item];
  const bool speculative = assignment.items.size() > 1 && !device;
  std::unique_lock planning(*files_turn_);
  const Settings settings = study_.scenario(index);
  const OwnTime planning_time;
  const auto plan = plan_checked(settings, key);
  const Needs needs = plan->needs();
  planning.unlock();
  Finished finished{
      {.run = index, .task = settings.get<std::string>("task"), .rank = options_.rank},
      key,
      host_name(),
      unix_time()};
  if (device) {
    finished.device = engine()->name();
    finished.batch = std::ssize(assignment.items);
  }
  Result& result = finished.result;
  result.seconds = planning_time.seconds();
  Report::Run run;
  recording_failure(result, speculative, [&] {
    const OwnTime watch;
    RunContext context{.device = device};
    if (needs.checkpoints && options_.checkpoints) {
      run.checkpointed = options_.checkpoints->load(key, context.checkpoint);
      result.seconds += context.checkpoint.earlier_seconds;
      context.checkpoint.interval = options_.checkpoint_interval;
      context.checkpoint.save = [&](const Checkpoint::State& state) {
        const std::lock_guard turn(*files_turn_);
        // A batch could not wait for the disk a thousand times in the seconds that a stop allows.
        options_.checkpoints->save(key, state, result.seconds + watch.seconds(), options_.rank,
                                   !device);
        run.checkpointed = true;
      };
    }
    const TimeLimit limit(std::min(assignment.seconds - result.seconds,
                                   speculative ? kSpeculativeSeconds : kNoLimit));
    if (needs.torch != Needs::Torch::no) {
      context.engine = &engine_for(needs.torch);
      finished.device = context.engine->name();
    }
    plan->run(result, context);
    run.follow_up = std::move(context.follow_up);
  });
  run.packed = PackedRun::of(finished);
  return run;
}

Engine* Worker::engine() {
  if (!engine_) engine_ = open_engine(options_.device, options_.local_rank);
  return engine_->get();
}

Engine& Worker::engine_for(Needs::Torch need) {
  const bool wanted =
      options_.device != DeviceChoice::automatic || need == Needs::Torch::pays_on_gpu;
  if (wanted && engine()) return *engine();
  if (!cpu_engine_) cpu_engine_ = open_engine(DeviceChoice::torch_cpu, 0);
  return *cpu_engine_;
}

// A rank with no device leaves them all undone, and they go out again singly.
void Worker::run_together(const Assignment& assignment, Report& report) {
  if (!engine()) return;
  std::mutex mutex;
  const auto wants_stop = InterruptScope::current();
  run_batch(*engine(), static_cast<int>(assignment.items.size()), [&](int item, Device& device) {
    const InterruptScope scope(wants_stop);
    Report::Run finished = run(assignment, item, &device);
    const std::lock_guard lock(mutex);
    std::swap(*std::ranges::find(report.items, finished.packed.run), report.items[report.done()]);
    report.runs.push_back(std::move(finished));
  });
}

std::vector<double> Worker::part(const Assignment& assignment, int64_t index) {
  if (planned_ != assignment.parent)
    plan_ = plan_checked(study_.scenario(assignment.parent), assignment.keys[0]);
  planned_ = assignment.parent;
  try {
    return plan_->part(assignment.state, static_cast<int>(index));
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception&) {
    return {};
  }
}

void Worker::run_singly(const Assignment& assignment, Report& report, const Stopwatch& watch) {
  for (size_t i = 0; i < assignment.items.size() && !stop_requested(); ++i) {
    if (assignment.parent < 0) {
      report.runs.push_back(run(assignment, i));
    } else {
      const TimeLimit limit(assignment.seconds - watch.seconds());
      report.parts.push_back(part(assignment, assignment.items[i]));
    }
    if (watch.seconds() > 2 * kAssignmentSeconds) break;
  }
}

Report Worker::perform(const Assignment& assignment) {
  Report report{assignment.items, assignment.parent};
  const Stopwatch watch;
  try {
    assignment.together ? run_together(assignment, report) : run_singly(assignment, report, watch);
  } catch (const Interrupted&) {
    report.overran = true;
  } catch (const std::exception& error) {
    report.error = error.what();
  }
  report.stopped = stop_requested();
  report.seconds = watch.seconds();
  return report;
}

void Worker::gather(PendingRun& pending) {
  Finished finished = pending.run.packed.unpack();
  Result& result = finished.result;
  recording_failure(result, false, [&] {
    if (!pending.whole()) return fail_overdue(result);
    Parts parts;
    parts.reserve(pending.parts.size());
    for (auto& [index, part] : pending.parts) parts.push_back(std::move(part));
    tasks_.plan(study_.scenario(result.run), files_)
        ->gather(result, pending.run.follow_up.state, parts);
  });
  pending.run.packed = PackedRun::of(finished);
}

}  // namespace hailpinn
