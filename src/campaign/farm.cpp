#include "campaign/farm.hpp"

#include <algorithm>
#include <condition_variable>
#include <future>
#include <mutex>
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

struct Coordinator {
  Transport& transport;
  Dispatcher& dispatcher;
  InterruptScope& scope;
  const FarmHooks& hooks;
  std::vector<int> idle;
  std::mutex mutex;
  std::condition_variable news;
  std::optional<Stopwatch> stopping;

  void compute(Worker& worker) {
    const InterruptScope inner([this] { return scope.stopped(); });
    std::unique_lock lock(mutex);
    while (!dispatcher.done() && !stop_requested()) {
      if (auto pending = dispatcher.next_to_gather()) {
        lock.unlock();
        try {
          worker.gather(*pending);
        } catch (const Interrupted&) {
          return;  // its parts are in the journal
        }
        lock.lock();
        dispatcher.finish(pending->run);
      } else if (const auto assignment = dispatcher.next()) {
        lock.unlock();
        Report report = worker.perform(*assignment);
        lock.lock();
        dispatcher.absorb(std::move(report));
      } else {
        news.wait_for(lock, kStopPollInterval);
      }
    }
  }

  // True if there was anything to do.
  bool exchange() {
    auto message = transport.poll();
    const std::lock_guard lock(mutex);
    if (message) {
      Report report = from_bytes<Report>(message->bytes);
      if (report.stopped) scope.request_stop();
      dispatcher.absorb(std::move(report));
      idle.push_back(message->from);
    }
    while (!idle.empty() && !stop_requested()) {
      const auto assignment = dispatcher.next();
      if (!assignment) break;
      transport.send(idle.back(), to_bytes(*assignment));
      idle.pop_back();
    }
    if (message) news.notify_one();
    hooks.tick();
    if (stop_requested()) wind_down();
    return message.has_value();
  }

  void wind_down() {
    if (!stopping) {
      stopping.emplace();
      for (int rank = 1; rank < transport.size(); ++rank) transport.send(rank, kStop);
    }
    if (stopping->seconds() > kGraceSeconds) hooks.overdue();
  }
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
  Coordinator coordinator{transport, dispatcher, scope, hooks};
  for (int rank = 1; rank < transport.size(); ++rank) coordinator.idle.push_back(rank);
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
  while (std::ssize(coordinator.idle) < transport.size() - 1) {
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
