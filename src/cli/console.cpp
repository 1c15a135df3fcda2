#include "cli/console.hpp"

#include <unistd.h>

#include <iostream>

#include "base/format.hpp"
#include "cli/csv.hpp"
#include "cli/table.hpp"

namespace hailpinn {
namespace {

constexpr std::string_view kClearLine = "\r\033[K";

std::string span_of(double seconds) {
  if (seconds < 100) return formatted("{:.{}f} s", seconds, seconds < 10 ? 1 : 0);
  return seconds < 6000 ? formatted("{:.0f} min", seconds / 60)
                        : formatted("{:.1f} h", seconds / 3600);
}

std::string counted(int64_t count, std::string_view noun) {
  return formatted("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

Console::Console(Journal::Options options, bool json, bool verbose, bool csv)
    : options_(std::move(options)),
      json_(json),
      verbose_(verbose),
      csv_(csv),
      terminal_(isatty(STDERR_FILENO) == 1) {}

void Console::say(const std::string& line) const {
  std::cerr << std::string(terminal_ ? kClearLine : "") + line + "\n";
}

void Console::begin(const RunCounts& counts, int ranks) {
  before_ = counts;
  shown_ = counts.finished;
  watch_ = {};
  const std::string runs = counted(counts.runs, "run");
  const std::string reused =
      counts.finished > 0 ? formatted("; {} already finished", counts.finished) : "";
  if (options_.dry_run) {
    std::cout << (json_
                      ? formatted(R"({{"runs": {}, "finished": {}}})", counts.runs, counts.finished)
                      : runs + ", all checked" + reused)
              << '\n'
              << std::flush;
  } else {
    say(formatted(
        "{} on {}{}{}", runs, counted(ranks, "rank"), reused,
        counts.batched > 0 ? formatted("; {} in batches on a device", counts.batched) : ""));
  }
}

void Console::finished(const PackedRun& run, const RunCounts& counts) {
  constexpr int kMostMessages = 20;
  const bool notable = run.status != Status::ok &&
                       counts.missed - before_.missed <= kMostMessages && counts.runs > 1;
  if (!verbose_ && !notable) return;
  say(formatted("run {} {}{}{}", run.run, name_of(run.status), run.message.empty() ? "" : ": ",
                run.message));
}

void Console::tick(const RunCounts& counts) {
  const double now = watch_.seconds();
  // A log gets a line for each twentieth of the work, or each minute, but not each second.
  const bool news = 20 * (counts.finished - shown_) >= counts.runs || now > shown_at_ + 60;
  if (terminal_ ? now < shown_at_ + 0.1 : (now < shown_at_ + 2 || !news)) return;
  shown_at_ = now;
  shown_ = counts.finished;
  std::string line = formatted("{}/{} runs in {}", counts.finished, counts.runs, span_of(now));
  if (counts.missed > 0) line += formatted(", {} not ok", counts.missed);
  if (const auto done = static_cast<double>(counts.finished - before_.finished); done > 0) {
    line += formatted(", about {} left",
                      span_of(now / done * static_cast<double>(counts.runs - counts.finished)));
  }
  if (!terminal_) return say(line);
  std::cerr << formatted("{}[{:<20}] {}", kClearLine,
                         std::string(20 * counts.finished / std::max<int64_t>(counts.runs, 1), '#'),
                         line);
}

void Console::end(Journal& results, const RunCounts& counts) {
  const int64_t left = counts.runs - counts.finished;
  say(formatted(
      "{} of {} ok in {}{}{}", counts.finished - counts.missed, counted(counts.runs, "run"),
      span_of(watch_.seconds()), left > 0 ? formatted("; --fail-fast left {} undone", left) : "",
      options_.output && results.runs() > 0 ? "; results in " + options_.output->string() : ""));
  if (json_) {
    for (int64_t i = 0; i < results.runs(); ++i) std::cout << to_json(results.read(i)) << '\n';
  } else if (csv_) {
    print_csv(results, std::cout);
  } else {
    print_tables(results, std::cout);
  }
  std::cout.flush();
}

void Console::stopped(const std::string& reason, const RunCounts& counts) {
  say("hailpinn: " + reason);
  if (counts.runs == 0) return;
  say(options_.output ? formatted("{} of {} saved; the same command goes on from there",
                                  counts.finished, counted(counts.runs, "run"))
                      : "nothing is saved without -o");
}

}  // namespace hailpinn
