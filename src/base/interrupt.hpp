#pragma once

// How a long computation is ended early. Its caller installs a scope, and its loops call
// check_interrupt().

#include <atomic>
#include <exception>
#include <functional>

namespace hailpinn {

// Not a Failure, so that no solver takes it for a bad trial and goes on.
struct Interrupted : std::exception {
  [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
};

// While it lives, this thread stops once `wants_stop` has returned true. It hides any outer scope.
// The predicate is called often, and from every thread that the work starts: it must be cheap and
// thread-safe, and must not throw.
class InterruptScope {
 public:
  explicit InterruptScope(std::function<bool()> wants_stop);
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();

  // This thread's scope as a predicate, for an inner scope or for that of another thread.
  static std::function<bool()> current();

  // Any thread may call these.
  void request_stop() { stopped_ = true; }
  [[nodiscard]] bool stopped() const;

 private:
  std::function<bool()> wants_stop_;
  const InterruptScope* outer_;
  mutable std::atomic<bool> stopped_ = false;
};

// Of this thread's scope. Without one, never.
bool stop_requested();

// While it lives, this thread has so many seconds left, which may be infinitely many.
class TimeLimit {
 public:
  explicit TimeLimit(double seconds);
  TimeLimit(const TimeLimit&) = delete;
  TimeLimit& operator=(const TimeLimit&) = delete;
  ~TimeLimit();
};

// Throws Interrupted after a request to stop, or past this thread's time limit.
void check_interrupt();

// For a loop whose steps cost no more than a look at the clock.
inline void check_interrupt(long step) {
  if (step % 4096 == 0) check_interrupt();
}

}  // namespace hailpinn
