#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <semaphore>
#include <span>

namespace hailpinn {

// Runs ordinary sequential jobs side by side, each in a thread, with a barrier.
class ThreadTeam {
 public:
  // Calls job(0) to job(count - 1), which do not throw, with at most `cores` of them running at
  // once. Whenever all that have not ended are in barrier(), it calls `on_barrier` with their
  // numbers, in order, and then lets them go on.
  static void run(int count, int cores, const std::function<void(int)>& job,
                  const std::function<void(std::span<const int>)>& on_barrier);

  // For the jobs. Returns the caller's number at once, or once all have reached the barrier.
  static int thread_index();
  static void barrier();

 private:
  explicit ThreadTeam(int count);
  void yield(bool waiting);

  std::mutex mutex_;
  std::condition_variable all_blocked_;
  std::deque<std::binary_semaphore> permits_;
  std::deque<int> ready_;
  std::vector<int> waiting_;
  int running_ = 0;
};

}  // namespace hailpinn
