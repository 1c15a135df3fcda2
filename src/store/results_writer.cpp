#include <fcntl.h>

#include <cmath>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/interrupt.hpp"
#include "base/version.hpp"
#include "store/additions.hpp"
#include "store/array_store.hpp"
#include "store/file.hpp"
#include "store/run_columns.hpp"
#include "store/saved_runs.hpp"

namespace hailpinn {
namespace {

// Once a file has failed to close, as on a full disk, HDF5's clean-up at exit crashes.
[[maybe_unused]] const herr_t kNoCleanUp = H5dont_atexit();

// A dataset that fails to close crashes the library, so none may keep data to write then.
struct WriteThrough {
  void apply(hid_t list) const {
    ScaledGroup::check(H5Pset_cache(list, 0, 0, 0, 0));
    ScaledGroup::check(H5Pset_sieve_buf_size(list, 0));
  }
};

// HighFive only logs it if a file fails to close.
bool close_failed = false;
void note_failure(HighFive::LogSeverity severity, const std::string&, const std::string&, int) {
  close_failed |= severity == HighFive::LogSeverity::Error;
}

// /runs keeps the first entry of a list, and /lists all of them.
Result with_lists(Result result) {
  for (Field& field : result.fields) {
    if (auto* list = std::get_if<std::vector<double>>(&field.value)) {
      const double first = list->empty() ? NAN : list->front();
      result.add_series("lists/" + field.name, "item", std::move(*list), field.units);
      field.value = first;
    }
  }
  return result;
}

// /placement and /resume.
class Provenance {
 public:
  void add(const Finished& finished) {
    ranks_.push_back(finished.result.rank);
    hosts_.push_back(finished.host);
    starts_.push_back(finished.started);
    devices_.push_back(finished.device);
    batches_.push_back(finished.batch);
    keys_.push_back(finished.key);
    layouts_.push_back(known_.try_emplace(layout_of(finished.result), known_.size()).first->second);
  }

  void write(HighFive::File& file, const std::vector<int64_t>& runs) const {
    ScaledGroup placement(file, "placement"), resume(file, "resume");
    placement.add_scale("run", runs);
    placement.add_column("rank", "", ranks_);
    placement.add_column("host", "", hosts_);
    placement.add_column("started", "seconds since 1970-01-01", starts_);
    placement.add_column("device", "", devices_);
    placement.add_column("batch", "", batches_);
    std::vector<std::string> texts(known_.size());
    for (const auto& [text, index] : known_) texts[index] = text;
    resume.add_scale("run", runs);
    resume.add_scale("layouts", texts);
    resume.add_column("key", "", keys_);
    resume.add_column("layout", "", layouts_);
  }

 private:
  std::vector<int64_t> ranks_, batches_, layouts_;
  std::vector<std::string> hosts_, devices_;
  std::vector<double> starts_;
  std::vector<RunKey> keys_;
  std::map<std::string, int64_t> known_;
};

void write_whole(const std::filesystem::path& path, const std::filesystem::path& replaced,
                 const StudyStamp& study, int64_t count,
                 const std::function<Finished(int64_t)>& finished_at) {
  // From this version on, HDF5 keeps a checksum of its index of chunks.
  HighFive::FileAccessProps access;
  access.add(HighFive::FileVersionBounds(H5F_LIBVER_V110, H5F_LIBVER_V110));
  access.add(WriteThrough{});
  HighFive::File file(path.string(), HighFive::File::Truncate, access);
  file.createAttribute("format_version", kFormatVersion);
  file.createAttribute("code_version", std::string(code_version()));
  file.createAttribute("study_identity", study.identity);
  file.createAttribute("study_runs", study.runs);
  file.createDataSet("study/typed", study.typed);
  file.createDataSet("study/resolved", study.resolved);

  RunColumns columns(count);
  ArrayStore arrays;
  Provenance provenance;
  std::vector<int64_t> runs(count);
  for (int64_t i = 0; i < count; ++i) {
    Finished finished = finished_at(i);
    provenance.add(finished);
    const Result result = with_lists(std::move(finished.result));
    runs[i] = result.run;
    columns.add(i, result);
    arrays.survey(result.arrays);
  }
  columns.write(file, runs);
  provenance.write(file, runs);
  arrays.create(file, runs);
  for (int64_t i = 0; i < count; ++i) arrays.write(i, with_lists(finished_at(i).result).arrays);
  arrays.finish();
  if (holds_data(replaced)) carry_additions(replaced, file);
  file.flush();
}

}  // namespace

void write_results(const std::filesystem::path& path, const StudyStamp& study, int64_t count,
                   const std::function<Finished(int64_t)>& result) {
  const std::filesystem::path partial = path.string() + ".partial";
  const HighFive::SilenceHDF5 silence;
  try {
    errno = 0;
    close_failed = false;
    HighFive::register_logging_callback(note_failure);
    File(partial, O_WRONLY | O_CREAT).guard_like(path);
    write_whole(partial, path, study, count, result);
    if (close_failed) throw std::runtime_error("HDF5 could not close it");
    put_in_place(partial, path);
  } catch (const std::exception& error) {
    // HDF5's own message does not say that the disk is full.
    const bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    const std::string cause = full ? std::generic_category().message(errno) : error.what();
    std::error_code ignored;
    std::filesystem::remove(partial, ignored);
    if (dynamic_cast<const Interrupted*>(&error) || dynamic_cast<const InputError*>(&error)) throw;
    throw StorageError(formatted("{}: cannot write the results: {}", path.string(), cause));
  }
}

}  // namespace hailpinn
