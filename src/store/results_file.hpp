#pragma once

// The HDF5 results file, as docs/results.md describes it.

#include <filesystem>
#include <functional>
#include <map>
#include <optional>

#include "store/result.hpp"

namespace hailpinn {

inline constexpr int kFormatVersion = 1;

using RunKey = uint64_t;  // see TaskRegistry::run_key()

// A result, with what it is known by and where and when it was begun.
struct Finished {
  Result result;
  RunKey key = 0;
  std::string host;
  double started = 0;  // in seconds since 1970
  std::string device = "cpu";
  int64_t batch = 1;  // runs that shared it

  static auto members(auto& x) {
    return std::tie(x.result, x.key, x.host, x.started, x.device, x.batch);
  }
};

struct StudyStamp {
  std::string typed;
  std::string resolved;
  std::string identity;  // of the settings and the input files
  int64_t runs = 0;      // of the whole study; a file may hold fewer

  bool operator==(const StudyStamp&) const = default;
};

// `result` is asked for each index twice, in order. The file appears whole or not at all, with
// the permissions of the one that it replaces and all that users added to that.
// Throws StorageError. The caller must keep other writers off the path.
void write_results(const std::filesystem::path& path, const StudyStamp& study, int64_t count,
                   const std::function<Finished(int64_t)>& result);

// Nothing if it is not a results file.
std::optional<std::string> read_identity(const std::filesystem::path& path);

// The following throw InputError if the file is not one that this version can read.

// The runs that have arrays in a group.
std::vector<int64_t> runs_with(const std::filesystem::path& path, const std::string& array);

// A number in /runs, or NaN if that run has none.
double read_field(const std::filesystem::path& path, const std::string& name, int64_t run);

// One run's arrays in a group, by name, without their padding.
std::map<std::string, Array> read_group(const std::filesystem::path& path, const std::string& group,
                                        int64_t run);

// The labels of an axis, or none if the file lacks it.
std::vector<std::string> read_labels(const std::filesystem::path& path, const std::string& axis);

// The values of a run's swept keys, where they are text.
std::vector<std::string> read_swept_names(const std::filesystem::path& path, int64_t run);

// `remarks` are lines that follow the count of runs.
std::string describe_results(const std::filesystem::path& path, const std::string& remarks);

}  // namespace hailpinn
