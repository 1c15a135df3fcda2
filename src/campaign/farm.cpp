#include "campaign/farm.hpp"

#include <algorithm>
#include <condition_variable>
#include <future>
#include <mutex>
#include <numeric>
#include <thread>

namespace hailpinn {
namespace {

using namespace std::chrono_literals;

// A blocking receive spins, and would take the core from a thread that computes.
constexpr auto kPollInterval = 200us;
constexpr auto kStopPollInterval = 50ms;
// For a rank to reach its next check_interrupt() and save. One step of a huge network takes longer.
constexpr double kGraceSeconds = 5;

// Any other message to a worker is an assignment.
constexpr auto kStop = "stop", kShutDown = "leave";

class Coordinator {
 public:
  Coordinator(Transport& transport, Dispatcher& dispatcher, InterruptScope& scope,
              const FarmHooks& hooks)
      : transport_(transport),
        dispatcher_(dispatcher),
        scope_(scope),
        hooks_(hooks),
        idle_(transport.size() - 1) {
    std::iota(idle_.begin(), idle_.end(), 1);
  }

  void compute(Worker& worker) {
    const InterruptScope inner([this] { return scope_.stopped(); });
    std::unique_lock lock(mutex_);
    while (!dispatcher_.done() && !stop_requested()) {
      if (auto pending = dispatcher_.next_to_gather()) {
        lock.unlock();
        try {
          worker.gather(*pending);
        } catch (const Interrupted&) {
          return;  // its parts are in the journal
        }
        lock.lock();
        dispatcher_.finish(pending->run);
      } else if (const auto assignment = dispatcher_.next()) {
        lock.unlock();
        Report report = worker.perform(*assignment);
        lock.lock();
        dispatcher_.absorb(std::move(report));
      } else {
        news_.wait_for(lock, kStopPollInterval);
      }
    }
  }

  // True if there was anything to do.
  bool exchange() {
    auto message = transport_.poll();
    const std::lock_guard lock(mutex_);
    if (message) {
      Report report = from_bytes<Report>(message->bytes);
      if (report.stopped) scope_.request_stop();
      dispatcher_.absorb(std::move(report));
      idle_.push_back(message->from);
    }
    while (!idle_.empty() && !stop_requested()) {
      const auto assignment = dispatcher_.next();
      if (!assignment) break;
      transport_.send(idle_.back(), to_bytes(*assignment));
      idle_.pop_back();
    }
    if (message) news_.notify_one();
    hooks_.tick();
    if (stop_requested()) wind_down();
    return message.has_value();
  }

  [[nodiscard]] bool all_idle() const { return std::ssize(idle_) == transport_.size() - 1; }

 private:
  void wind_down() {
    if (!stopping_) {
      stopping_.emplace();
      for (int rank = 1; rank < transport_.size(); ++rank) transport_.send(rank, kStop);
    }
    if (stopping_->seconds() > kGraceSeconds) hooks_.overdue();
  }

  Transport& transport_;
  Dispatcher& dispatcher_;
  InterruptScope& scope_;
  const FarmHooks& hooks_;
  std::vector<int> idle_;
  std::mutex mutex_;
  std::condition_variable news_;
  std::optional<Stopwatch> stopping_;
};

// In a second thread, so that this one can hear a request to stop.
Report perform_listening(Transport& transport, InterruptScope& scope, std::optional<Worker>& worker,
                         const std::function<Worker()>& make_worker, const Assignment& assignment) {
  try {
    if (!worker) worker.emplace(make_worker());
  } catch (const InputError& error) {
    return {.items = assignment.items, .parent = assignment.parent, .error = error.what()};
  }
  auto report = std::async(std::launch::async, [&] {
    const InterruptScope inner([&] { return scope.stopped(); });
    return worker->perform(assignment);
  });
  while (report.wait_for(kStopPollInterval) != std::future_status::ready) {
    if (transport.poll()) scope.request_stop();
  }
  return report.get();
}

}  // namespace

void coordinate(Transport& transport, Dispatcher& dispatcher, Worker& worker, InterruptScope& scope,
                const FarmHooks& hooks) {
  Coordinator coordinator(transport, dispatcher, scope, hooks);
  coordinator.exchange();
  auto computing = std::async(std::launch::async, [&] { coordinator.compute(worker); });
  const auto pause = transport.size() > 1 ? kPollInterval : kStopPollInterval;
  try {
    while (coordinator.exchange() || computing.wait_for(pause) != std::future_status::ready) {
    }
  } catch (...) {
    scope.request_stop();
    throw;
  }
  computing.get();
  while (!coordinator.all_idle()) {
    if (!coordinator.exchange()) std::this_thread::sleep_for(pause);
  }
}

void serve(Transport& transport, InterruptScope& scope,
           const std::function<Worker()>& make_worker) {
  std::optional<Worker> worker;
  for (auto pause = 10us;; pause = std::min(2 * pause, 5 * kPollInterval)) {
    auto message = transport.poll();
    if (!message || message->bytes == kStop) {
      std::this_thread::sleep_for(pause);
      continue;
    }
    if (message->bytes == kShutDown) return;
    const Assignment assignment = from_bytes<Assignment>(message->bytes);
    transport.send(0,
                   to_bytes(perform_listening(transport, scope, worker, make_worker, assignment)));
    pause = 10us;
  }
}

void shut_down_workers(Transport& transport) {
  for (int rank = 1; rank < transport.size(); ++rank) transport.send(rank, kShutDown);
}

}  // namespace hailpinn
