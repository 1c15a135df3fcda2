#include "device/thread_team.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <semaphore>
#include <thread>

namespace hailpinn::team {
namespace {

struct Team {
  std::mutex mutex;
  std::condition_variable all_blocked;
  std::deque<std::binary_semaphore> permits;
  std::deque<int> ready;
  std::vector<int> waiting;
  int running = 0;
};

thread_local Team* current = nullptr;
thread_local int number = 0;

// A job hands its core straight to the next, so that a barrier costs one switch per job.
void yield(bool waiting) {
  const std::lock_guard lock(current->mutex);
  if (waiting) current->waiting.push_back(number);
  if (auto& ready = current->ready; !ready.empty()) {
    current->permits[ready.front()].release();
    ready.pop_front();
  } else if (--current->running == 0) {
    current->all_blocked.notify_one();
  }
}

}  // namespace

int thread_index() { return number; }

void barrier() {
  yield(true);
  current->permits[number].acquire();
}

void run(int count, int cores, const std::function<void(int)>& job,
         const std::function<void(std::span<const int>)>& on_barrier) {
  Team all;
  for (int i = 0; i < count; ++i) all.permits.emplace_back(0);
  std::vector<std::jthread> threads;
  std::exception_ptr spawn_error;
  try {
    for (int i = 0; i < count; ++i) {
      threads.emplace_back([&, i] {
        current = &all;
        all.permits[number = i].acquire();
        if (!spawn_error) job(i);
        yield(false);
      });
      all.ready.push_back(i);
    }
  } catch (const std::system_error&) {
    spawn_error = std::current_exception();  // the threads that there are must still end
  }
  std::unique_lock lock(all.mutex);
  while (!all.ready.empty()) {
    for (; all.running < cores && !all.ready.empty(); ++all.running, all.ready.pop_front())
      all.permits[all.ready.front()].release();
    all.all_blocked.wait(lock, [&] { return all.running == 0; });
    std::ranges::sort(all.waiting);
    on_barrier(all.waiting);
    all.ready.assign(all.waiting.begin(), all.waiting.end());
    all.waiting.clear();
  }
  if (spawn_error) std::rethrow_exception(spawn_error);
}

}  // namespace hailpinn::team
