// The most runs per second that rank 0 can hand out, take back and append to its journal, one to a
// message. The other ranks answer at once with a result made beforehand.

#include <iostream>
#include <numeric>
#include <thread>

#include "base/format.hpp"
#include "campaign/farm.hpp"

namespace hailpinn {
namespace {

constexpr int64_t kRuns = 50'000;
constexpr std::string_view kStudy =
    "task = 'train'\nsystem.preset = 'soft'\nsweep.seed = { from = 1, to = 50000 }";

struct Appender final : ResultSink {
  Journal& journal;

  explicit Appender(Journal& to) : journal(to) {}
  void keep(const Report::Run& finished) override { journal.append(finished.packed); }
  void note(int64_t, const Report&) override {}
  void on_error(const std::string& error) override { throw std::runtime_error(error); }
};

// Rank 0's own runs only sleep, as if on a core of their own.
struct Sleep final : Plan {
  void run(Result&, RunContext&) override {
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
  }
};

void answer(Transport& transport, Report report) {
  report.seconds = 1;  // so that no assignment has a second run
  while (true) {
    auto message = transport.poll();
    if (!message) {
      std::this_thread::yield();
    } else if (message->bytes.size() < sizeof(int64_t)) {
      return;
    } else {
      report.items = from_bytes<Assignment>(message->bytes).items;
      report.runs[0].packed.run = report.items[0];
      transport.send(0, to_bytes(report));
    }
  }
}

void measure(Transport& transport) {
  InputFiles files;
  const Study study = parse_study(builtin_tasks().keys(), std::string(kStudy), {"the benchmark"});
  const Report sample = Worker(builtin_tasks(), study, files, {}).perform({{0}, {0}});
  if (transport.rank() > 0) return answer(transport, sample);

  std::vector<RunKey> keys(kRuns);
  std::iota(keys.begin(), keys.end(), 1);
  Journal journal({}, {}, keys);
  Appender sink(journal);
  Dispatcher dispatcher(keys, transport.size(), kNoLimit, sink);
  for (int64_t run = 0; run < kRuns; ++run) dispatcher.add(run);
  const auto sleep = [](const Settings&, InputFiles&) { return std::make_unique<Sleep>(); };
  const TaskRegistry tasks({{"train", {}, sleep}});
  Worker worker(tasks, study, files, {});
  InterruptScope scope([] { return false; });
  const Stopwatch watch;
  coordinate(transport, dispatcher, worker, scope, {[] {}, [] {}});
  std::cout << formatted("Rank 0 serves {:.0f} runs/s, of {} kB each.\n\n", kRuns / watch.seconds(),
                         sample.runs[0].packed.bytes.size() / 1000);
  shut_down_workers(transport);
}

}  // namespace
}  // namespace hailpinn

int main() try { hailpinn::measure(*hailpinn::connect()); } catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
