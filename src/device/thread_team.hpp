#pragma once

// Runs ordinary sequential jobs side by side, each in a thread, with a barrier.

#include <functional>
#include <span>

namespace hailpinn::team {

// Calls job(0) to job(count - 1), which do not throw, with at most `cores` of them running at
// once. Whenever all that have not ended are in barrier(), it calls `on_barrier` with their
// numbers, in order, and then lets them go on.
void run(int count, int cores, const std::function<void(int)>& job,
         const std::function<void(std::span<const int>)>& on_barrier);

// For the jobs. Returns the caller's number at once, or once all have reached the barrier.
int thread_index();
void barrier();

}  // namespace hailpinn::team
