#include "campaign/dispatcher.hpp"

#include <algorithm>

namespace hailpinn {
namespace {

void take_parts(PendingRun& pending, Report& report) {
  for (size_t i = 0; i < report.parts.size(); ++i)
    pending.parts[report.items[i]] = std::move(report.parts[i]);
  pending.run.packed.seconds += report.seconds;
}

void take_back(std::deque<int64_t>& queue, const Report& report) {
  queue.insert(queue.begin(), report.items.begin() + report.done(), report.items.end());
}

}  // namespace

void Dispatcher::add(int64_t run, std::vector<Report> notes) {
  ++unfinished_;
  std::optional<PendingRun> pending;
  for (Report& note : notes) {
    if (!note.runs.empty()) pending = {std::move(note.runs[0])};
    if (pending) take_parts(*pending, note);
  }
  if (!pending) return queue_.push_back(run);
  pending->run.packed.run = run;  // a wider sweep numbers its runs anew
  await_parts(std::move(*pending));
}

void Dispatcher::add_batch(std::vector<int64_t> runs) {
  unfinished_ += std::ssize(runs);
  batches_.push_back(std::move(runs));
}

void Dispatcher::await_parts(PendingRun pending) {
  const int64_t run = pending.run.packed.run;
  Waiting& waiting = waiting_[run] = {std::move(pending)};
  for (int64_t part = 0; part < waiting.pending.run.follow_up.parts; ++part) {
    if (!waiting.pending.parts.contains(part)) waiting.queue.push_back(part);
  }
  settle(run);
}

void Dispatcher::settle(int64_t run) {
  PendingRun& pending = waiting_.at(run).pending;
  if (!pending.whole() && pending.run.packed.seconds < time_limit_) return;
  complete_.push_back(std::move(pending));
  waiting_.erase(run);
}

std::vector<int64_t> Dispatcher::take_chunk(std::deque<int64_t>& queue, double each) const {
  // Fewer towards the end, so that the ranks finish together.
  const double fair = static_cast<double>(queue.size()) / (2 * ranks_);
  const auto end = queue.begin() +
                   static_cast<int64_t>(std::max(1.0, std::min(kAssignmentSeconds / each, fair)));
  std::vector<int64_t> items(queue.begin(), end);
  queue.erase(queue.begin(), end);
  return items;
}

std::optional<Assignment> Dispatcher::next() {
  // Parts go ahead of new runs, so that few results wait in memory.
  for (auto& [run, waiting] : waiting_) {
    if (waiting.queue.empty()) continue;
    const Report::Run& parent = waiting.pending.run;
    return Assignment{take_chunk(waiting.queue, part_seconds_),
                      {keys_[run]},
                      run,
                      parent.follow_up.state,
                      time_limit_ - parent.packed.seconds};
  }
  Assignment assignment{.seconds = time_limit_, .together = !batches_.empty()};
  if (assignment.together) {
    assignment.items = std::move(batches_.front());
    batches_.pop_front();
  } else {
    if (queue_.empty()) return std::nullopt;
    assignment.items = take_chunk(queue_, singles_ > 0 ? kNoLimit : run_seconds_);
    if (singles_ > 0) --singles_;
  }
  for (const int64_t run : assignment.items) assignment.keys.push_back(keys_[run]);
  return assignment;
}

void Dispatcher::absorb(Report report) {
  if (!report.error.empty()) sink_.on_error(report.error);
  // The estimate falls slowly, since cheap and costly runs often alternate.
  double& each = report.parent < 0 ? run_seconds_ : part_seconds_;
  each = std::max(
      {1e-6, 0.8 * each, report.seconds / std::max(1.0, static_cast<double>(report.done()))});
  if (report.parent < 0) {
    take_back(queue_, report);
    if (report.overran || singles_ > 0) singles_ += report.items.size() - report.done();
  }
  for (Report::Run& run : report.runs) {
    if (run.follow_up.parts == 0) {
      finish(run);
    } else {
      sink_.note(run.packed.run, {.runs = {run}});
      await_parts({std::move(run)});
    }
  }
  // The parent has gone if its time ran out.
  const auto parent = waiting_.find(report.parent);
  if (parent == waiting_.end()) return;
  if (!report.parts.empty()) sink_.note(report.parent, report);
  take_back(parent->second.queue, report);
  take_parts(parent->second.pending, report);
  settle(report.parent);
}

std::optional<PendingRun> Dispatcher::next_to_gather() {
  if (complete_.empty()) return std::nullopt;
  PendingRun pending = std::move(complete_.front());
  complete_.pop_front();
  return pending;
}

void Dispatcher::finish(const Report::Run& run) {
  sink_.keep(run);
  --unfinished_;
}

}  // namespace hailpinn
