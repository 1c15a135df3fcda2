#include "base/interrupt.hpp"

#include <utility>

#include "base/stopwatch.hpp"

namespace hailpinn {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

thread_local const InterruptScope* innermost = nullptr;
const OwnTime uptime;
thread_local double deadline = kNever;

}  // namespace

InterruptScope::InterruptScope(std::function<bool()> wants_stop)
    : wants_stop_(std::move(wants_stop)), outer_(std::exchange(innermost, this)) {}
InterruptScope::~InterruptScope() { innermost = outer_; }

std::function<bool()> InterruptScope::current() {
  return [scope = innermost] { return scope && scope->stopped(); };
}

bool InterruptScope::stopped() const {
  if (!stopped_ && wants_stop_()) stopped_ = true;
  return stopped_;
}

bool stop_requested() { return innermost && innermost->stopped(); }

TimeLimit::TimeLimit(double seconds) { deadline = uptime.seconds() + seconds; }
TimeLimit::~TimeLimit() { deadline = kNever; }

void check_interrupt() {
  if (stop_requested() || (deadline < kNever && uptime.seconds() > deadline)) throw Interrupted();
}

}  // namespace hailpinn
