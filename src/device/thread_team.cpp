#include "device/thread_team.hpp"

#include <algorithm>
#include <thread>

namespace hailpinn {
namespace {

thread_local ThreadTeam* current = nullptr;
thread_local int number = 0;

}  // namespace

ThreadTeam::ThreadTeam(int count) {
  for (int i = 0; i < count; ++i) permits_.emplace_back(0);
}

int ThreadTeam::thread_index() { return number; }

// A job hands its core straight to the next, so that a barrier costs one switch per job.
void ThreadTeam::yield(bool waiting) {
  const std::lock_guard lock(mutex_);
  if (waiting) waiting_.push_back(number);
  if (!ready_.empty()) {
    permits_[ready_.front()].release();
    ready_.pop_front();
  } else if (--running_ == 0) {
    all_blocked_.notify_one();
  }
}

void ThreadTeam::barrier() {
  current->yield(true);
  current->permits_[number].acquire();
}

void ThreadTeam::run(int count, int cores, const std::function<void(int)>& job,
                     const std::function<void(std::span<const int>)>& on_barrier) {
  ThreadTeam all(count);
  std::vector<std::jthread> threads;
  std::exception_ptr spawn_error;
  try {
    for (int i = 0; i < count; ++i) {
      threads.emplace_back([&, i] {
        current = &all;
        all.permits_[number = i].acquire();
        if (!spawn_error) job(i);
        all.yield(false);
      });
      all.ready_.push_back(i);
    }
  } catch (const std::system_error&) {
    spawn_error = std::current_exception();  // the threads that there are must still end
  }
  std::unique_lock lock(all.mutex_);
  while (!all.ready_.empty()) {
    for (; all.running_ < cores && !all.ready_.empty(); ++all.running_, all.ready_.pop_front())
      all.permits_[all.ready_.front()].release();
    all.all_blocked_.wait(lock, [&] { return all.running_ == 0; });
    std::ranges::sort(all.waiting_);
    on_barrier(all.waiting_);
    all.ready_.assign(all.waiting_.begin(), all.waiting_.end());
    all.waiting_.clear();
  }
  if (spawn_error) std::rethrow_exception(spawn_error);
}

}  // namespace hailpinn
