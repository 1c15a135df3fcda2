#include "store/journal.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <unordered_set>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/format.hpp"
#include "base/interrupt.hpp"
#include "store/envelope.hpp"

namespace hailpinn {
namespace {

namespace fs = std::filesystem;

// The kind of a finished run's envelope is kRun plus its status. A change to their bytes needs
// higher kinds. Earlier versions wrote lower ones, and the runs in those are computed again.
constexpr uint64_t kRun = 32, kNote = kRun + 16;

[[noreturn]] void refuse_to_lose(const std::string& what) {
  throw InputError(what + "; choose another file with -o, or add --overwrite");
}

// Anything else may be a measurement, or hold what only a later version can see.
std::unique_ptr<SavedRuns> open_replaceable(const fs::path& path) try {
  return std::make_unique<SavedRuns>(path);
} catch (const InputError& error) {
  throw InputError(formatted(
      "{}; only results that this hailpinn can read are ever replaced, so choose another file with "
      "-o, or move this one away",
      error.what()));
}

}  // namespace

PackedRun PackedRun::of(const Finished& finished) {
  const Result& result = finished.result;
  return {result.run, result.status, result.message, result.seconds,
          enclose(kRun + static_cast<uint64_t>(result.status), finished.key, to_bytes(finished))};
}

Finished PackedRun::unpack() const {
  auto finished = from_bytes<Finished>(std::string_view(bytes).substr(sizeof(Envelope)));
  finished.result.run = run;
  finished.result.seconds = seconds;
  return finished;
}

Journal::Journal(const Options& options, StudyStamp stamp, std::vector<RunKey> keys, Labeller label)
    : output_(options.output),
      stamp_(std::move(stamp)),
      keys_(std::move(keys)),
      label_(std::move(label)),
      places_(keys_.size()) {
  if (output_ && fs::is_symlink(*output_)) output_ = fs::weakly_canonical(*output_);
  if (output_ && fs::exists(*output_) && !fs::is_regular_file(*output_))
    throw InputError(output_->string() + ": -o must name an ordinary file");
  const auto keep_all = [&](const Found& found, const fs::path& path) {
    const size_t others = take(found);
    if (others == 0 || options.overwrite) return;
    refuse_to_lose(formatted(
        "{}: it holds the results of another study, of other records, or of a hailpinn that "
        "computed them otherwise: {} of its {} runs would be lost",
        path.string(), others, found.size()));
  };
  try {
    open_journal(options.dry_run);
    const Found appended = scan_journal(options.dry_run);
    if (output_ && (options.overwrite ? holds_data(*output_) : fs::exists(*output_)))
      saved_.push_back(open_replaceable(*output_));
    if (!saved_.empty()) keep_all(index(*saved_[0]), *output_);
    if (file_) keep_all(appended, file_->path());
    changes_ = !saved_.empty() && saved_[0]->stamp() == stamp_ && appended.empty() ? 0 : 1;
    const bool unfinished = std::ranges::any_of(places_, [](const Place& x) { return !x.status; });
    if (options.overwrite || unfinished || changes_ > 0) check_saved(options.overwrite);
  } catch (...) {
    remove_if_empty();
    throw;
  }
}

Journal::~Journal() { remove_if_empty(); }

void Journal::remove_if_empty() const noexcept {
  std::error_code ignored;
  if (owned_ && fs::file_size(file_->path(), ignored) == 0) fs::remove(file_->path(), ignored);
}

void Journal::open_journal(bool dry_run) try {
  if (!output_) {
    const fs::path path = fs::temp_directory_path() / formatted("hailpinn.{}.journal", getpid());
    fs::remove(file_.emplace(path, O_RDWR | O_CREAT | O_EXCL).path());
    return;
  }
  const fs::path path = output_->string() + ".journal", folder = fs::absolute(path).parent_path();
  if (access(folder.c_str(), W_OK) != 0) {
    throw InputError(formatted("{}: cannot write there: {}", folder.string(),
                               std::generic_category().message(errno)));
  }
  if (dry_run) {
    if (fs::exists(path)) file_.emplace(path, O_RDONLY);
    return;
  }
  owned_ = file_.emplace(path, O_RDWR | O_CREAT).try_lock();
  if (!owned_) {
    throw InputError(
        output_->string() +
        ": another job is writing to it; wait for that, or choose another file with -o");
  }
  file_->guard_like(*output_);
  File(folder, O_RDONLY).sync();
} catch (const StorageError& error) {
  throw InputError(error.what());
}

Journal::Found Journal::scan_journal(bool dry_run) {
  Found found;
  if (!file_) return found;
  end_ = scan_envelopes(*file_, [&](const Envelope& envelope, uint64_t offset) {
    Place place{.offset = offset, .size = envelope.size};
    if (envelope.kind == kNote) return notes_[envelope.key].push_back(place);
    if (envelope.kind < kRun) {
      found.try_emplace(envelope.key);
      return;
    }
    if (envelope.kind >= kRun + kStatusNames.size())
      throw InputError(file_->path().string() + ": a later version of hailpinn wrote it");
    place.status = static_cast<Status>(envelope.kind - kRun);
    found[envelope.key] = place;
    notes_.erase(envelope.key);
  });
  // A crash may leave the beginning of an envelope, or zeros.
  const std::string start = file_->read(0, Envelope::kMark.size());
  if (end_ == 0 && !Envelope::kMark.starts_with(start.substr(0, start.find('\0'))))
    throw InputError(file_->path().string() + ": it is not a journal of hailpinn; move it away");
  if (!dry_run) file_->truncate(end_);
  return found;
}

Journal::Found Journal::index(SavedRuns& saved) {
  Found found;
  for (size_t row = 0; row < saved.rows().size(); ++row)
    found[saved.rows()[row].key] = {saved.rows()[row].status, &saved, row};
  return found;
}

// The later of two results wins, unless it alone failed.
void Journal::offer(Place& held, const Place& later) {
  if (!later.status) return;
  if (later.status != Status::failed || held.status.value_or(Status::failed) == Status::failed)
    held = later;
}

// Returns how many of them are not runs of this study.
size_t Journal::take(const Found& found) {
  std::unordered_set<RunKey> taken;
  for (size_t run = 0; run < keys_.size(); ++run) {
    const auto at = found.find(keys_[run]);
    if (at == found.end()) continue;
    taken.insert(at->first);
    offer(places_[run], at->second);
  }
  return found.size() - taken.size();
}

// A file that is to be written anew must read back whole. That is better known before computing.
void Journal::check_saved(bool overwrite) {
  for (Place& place : places_) {
    if (!place.file) continue;
    check_interrupt();
    try {
      place.file->read(place.offset);
    } catch (const InputError& error) {
      if (!overwrite) refuse_to_lose(error.what());
      place = {};
      ++changes_;
    }
  }
}

void Journal::adopt(std::unique_ptr<SavedRuns> saved) {
  SavedRuns& file = *saved_.emplace_back(std::move(saved));
  for (size_t row = 0; row < file.rows().size(); ++row)
    offer(places_.at(file.rows()[row].run), {file.rows()[row].status, &file, row});
  ++changes_;
}

// After a failed write, the next one covers what is left of it.
Journal::Place Journal::write(std::string_view enclosed) {
  file_->write(end_, enclosed);
  const Place place{.offset = end_ + sizeof(Envelope), .size = enclosed.size() - sizeof(Envelope)};
  end_ += enclosed.size();
  return place;
}

void Journal::append(const PackedRun& packed) {
  Place place = write(packed.bytes);
  place.status = packed.status;
  notes_.erase(keys_.at(packed.run));
  const std::lock_guard lock(mutex_);
  places_[packed.run] = place;
  ++changes_;
}

void Journal::add_note(int64_t run, const std::string& bytes) {
  const Place place = write(enclose(kNote, keys_.at(run), bytes));
  notes_[keys_[run]].push_back(place);
}

std::vector<std::string> Journal::notes(int64_t run) const {
  std::vector<std::string> all;
  if (const auto at = notes_.find(keys_.at(run)); at != notes_.end()) {
    for (const Place& place : at->second) all.push_back(file_->read(place.offset, place.size));
  }
  return all;
}

void Journal::sync() const {
  if (owned_) file_->sync();
}

std::vector<Journal::Placed> Journal::finished() const {
  std::vector<Placed> all;
  for (int64_t run = 0; run < std::ssize(places_); ++run) {
    if (places_[run].status) all.emplace_back(run, places_[run]);
  }
  return all;
}

Finished Journal::fetch(const Placed& placed) {
  const auto& [run, place] = placed;
  Finished finished = place.file ? place.file->read(place.offset)
                                 : from_bytes<Finished>(file_->read(place.offset, place.size));
  finished.result.run = run;
  if (label_) finished.result.settings = label_(run);
  return finished;
}

void Journal::publish() {
  std::unique_lock lock(mutex_);
  const uint64_t changes = changes_;
  if (!owned_ || changes == published_) return;
  const std::vector<Placed> all = finished();
  lock.unlock();
  if (!all.empty()) {
    write_results(*output_, stamp_, std::ssize(all), [&](int64_t index) {
      check_interrupt();
      return fetch(all[index]);
    });
  }
  published_ = changes;
}

void Journal::close() {
  listed_ = finished();
  const bool noted = std::ranges::any_of(keys_, [&](RunKey key) { return notes_.contains(key); });
  if (!owned_ || changes_ != published_ || noted) return;
  fs::remove(file_->path());
  owned_ = false;
}

}  // namespace hailpinn
