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

void add_columns(RunColumns& columns, int64_t row, const Result& result) {
  columns.set(row, "task", result.task);
  columns.set(row, "status", name_of(result.status));
  columns.set(row, "message", result.message);
  columns.set(row, "seconds", result.seconds, "s");
  for (const Field& field : result.settings)
    columns.set(row, "settings." + field.name, field.value);
  for (const Field& field : result.fields) columns.set(row, field.name, field.value, field.units);
}

void add_placement(RunColumns& columns, int64_t row, const Finished& finished) {
  columns.set(row, "rank", finished.result.rank);
  columns.set(row, "host", finished.host);
  columns.set(row, "started", finished.started, "seconds since 1970-01-01");
  columns.set(row, "device", finished.device);
  columns.set(row, "batch", finished.batch);
}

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

  RunColumns columns(count), placement(count);
  ArrayStore arrays;
  std::vector<int64_t> runs(count), layouts(count);
  std::vector<RunKey> keys(count);
  std::map<std::string, int64_t> known;  // layouts, with their numbers
  for (int64_t i = 0; i < count; ++i) {
    Finished finished = finished_at(i);
    add_placement(placement, i, finished);
    keys[i] = finished.key;
    layouts[i] = known.try_emplace(layout_of(finished.result), known.size()).first->second;
    const Result result = with_lists(std::move(finished.result));
    runs[i] = result.run;
    add_columns(columns, i, result);
    arrays.survey(result.arrays);
  }
  columns.write({file, "runs", runs});
  placement.write({file, "placement", runs});
  std::vector<std::string> texts(known.size());
  for (const auto& [text, index] : known) texts[index] = text;
  ScaledGroup resume(file, "resume", runs);
  resume.add_scale("layouts", texts);
  resume.add_column("key", "", keys);
  resume.add_column("layout", "", layouts);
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
