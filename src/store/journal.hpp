#pragma once

#include <mutex>
#include <unordered_map>

#include "store/file.hpp"
#include "store/saved_runs.hpp"

namespace hailpinn {

// A finished run, ready to be written. The rank that computed it packs it, to spare rank 0.
struct PackedRun {
  int64_t run = 0;
  Status status = Status::ok;
  std::string message;
  double seconds = 0;
  std::string bytes;

  static auto members(auto& x) { return std::tie(x.run, x.status, x.message, x.seconds, x.bytes); }

  static PackedRun of(const Finished& finished);
  [[nodiscard]] Finished unpack() const;
};

// The finished runs of a campaign: those in its results file, and those that have since been
// appended to FILE.h5.journal. It finds them by key, so their numbers may change, and it holds
// none in memory. Its lock keeps a second job off the output.
class Journal {
 public:
  struct Options {
    std::optional<std::filesystem::path> output;  // with none, nothing outlasts the process
    bool overwrite = false;
    bool dry_run = false;  // only look
  };
  // The swept keys of a run. Without it, each run keeps those that it was saved with.
  using Labeller = std::function<std::vector<Field>(int64_t run)>;

  // Throws InputError if the output cannot be had, or holds runs that have none of these keys.
  Journal(const Options& options, StudyStamp stamp, std::vector<RunKey> keys, Labeller label = {});
  ~Journal();

  // Takes the runs of another file of the same study too, by their numbers.
  void adopt(std::unique_ptr<SavedRuns> saved);

  [[nodiscard]] const std::vector<RunKey>& keys() const { return keys_; }
  [[nodiscard]] std::optional<Status> status(int64_t run) const { return places_.at(run).status; }
  void append(const PackedRun& packed);

  // The progress of an unfinished run: what to keep, and what earlier jobs kept, in order.
  void add_note(int64_t run, const std::string& bytes);
  [[nodiscard]] std::vector<std::string> notes(int64_t run) const;

  // One other thread may call these two while runs are appended. publish() brings the results file
  // up to date; if it throws Interrupted, the file is as it was.
  void sync() const;
  void publish();

  // Ends appending. The journal's file goes if the results file holds all that it does.
  void close();
  // After close(): the finished runs, in order.
  [[nodiscard]] int64_t runs() const { return std::ssize(listed_); }
  [[nodiscard]] Result read(int64_t index) { return fetch(listed_.at(index)).result; }

 private:
  struct Place {
    std::optional<Status> status;  // none if the run is not finished
    SavedRuns* file = nullptr;     // or else the journal
    uint64_t offset = 0;           // or row
    uint64_t size = 0;
  };
  using Placed = std::pair<int64_t, Place>;
  using Found = std::unordered_map<RunKey, Place>;

  void open_journal(bool dry_run);
  Found scan_journal(bool dry_run);
  void remove_if_empty() const noexcept;
  static Found index(SavedRuns& saved);
  static void offer(Place& held, const Place& later);
  size_t take(const Found& found);
  void check_saved(bool overwrite);
  Place write(std::string_view enclosed);
  [[nodiscard]] std::vector<Placed> finished() const;
  Finished fetch(const Placed& placed);

  std::optional<std::filesystem::path> output_;
  StudyStamp stamp_;
  std::vector<RunKey> keys_;
  Labeller label_;
  std::optional<File> file_;
  bool owned_ = false;  // the file has its name, and our lock
  uint64_t end_ = 0;
  std::vector<std::unique_ptr<SavedRuns>> saved_;
  std::unordered_map<RunKey, std::vector<Place>> notes_;
  std::vector<Placed> listed_;

  mutable std::mutex mutex_;  // for the following
  std::vector<Place> places_;
  uint64_t changes_ = 0, published_ = 0;
};

}  // namespace hailpinn
