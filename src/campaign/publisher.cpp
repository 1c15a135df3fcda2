#include "campaign/publisher.hpp"

#include <condition_variable>

#include "base/interrupt.hpp"
#include "base/stopwatch.hpp"

namespace hailpinn {
namespace {

constexpr double kLeastSecondsBetween = 2;
// The whole file is written each time, so this bounds the cost of a large one.
constexpr double kShareOfTime = 0.02;

}  // namespace

std::jthread start_publisher(Journal& journal, std::function<void(const std::string&)> on_error) {
  return std::jthread([&journal, on_error = std::move(on_error),
                       wants_stop = InterruptScope::current()](const std::stop_token& token) {
    const auto ended = [&] { return token.stop_requested(); };
    const InterruptScope scope([&] { return ended() || wants_stop(); });
    std::mutex mutex;
    std::condition_variable_any alarm;
    std::unique_lock lock(mutex);
    const Stopwatch watch;
    double due = kLeastSecondsBetween;
    while (!alarm.wait_for(lock, token, std::chrono::seconds(1), ended)) {
      try {
        journal.sync();
        const double begun = watch.seconds();
        if (begun < due || stop_requested()) continue;
        journal.publish();
        due = begun + std::max(kLeastSecondsBetween, (watch.seconds() - begun) / kShareOfTime);
      } catch (const Interrupted&) {
        continue;  // the runs that still come in must be synced
      } catch (const std::exception& error) {
        return on_error(error.what());
      }
    }
  });
}

}  // namespace hailpinn
