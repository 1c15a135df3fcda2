#pragma once

#include <highfive/highfive.hpp>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "records/hdf5_guard.hpp"
#include "store/results_file.hpp"
#include "study/study.hpp"

namespace hailpinn {

inline constexpr size_t kMostValuesPerRun = size_t{1} << 28;

// A dataset with an entry for each run or label. It may state a size that the file does not have.
template <class T>
std::vector<T> read_column(const HighFive::File& file, const std::string& name) {
  const HighFive::DataSet dataset = file.getDataSet(name);
  if (std::cmp_greater(dataset.getElementCount(), kMostRuns))
    throw std::runtime_error(name + " is too large");
  return dataset.read<std::vector<T>>();
}

// Runs `read`, and turns what the libraries throw into a message about that file.
template <class Read>
auto reading(const std::filesystem::path& path, Read read) {
  const HighFive::SilenceHDF5 silence;
  const Hdf5Guard guard(path);
  try {
    return read();
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError(
        formatted("{}: not a whole hailpinn results file ({})", path.string(), error.what()));
  }
}

inline HighFive::File open_results(const std::filesystem::path& path) {
  if (!std::filesystem::exists(path)) throw InputError(path.string() + ": no such file");
  if (!is_regular_file(path)) throw InputError(path.string() + ": it must be an ordinary file");
  HighFive::File file(path.string(), HighFive::File::ReadOnly);
  const int version = file.getAttribute("format_version").read<int>();
  if (version > kFormatVersion) {
    throw InputError(formatted("{}: its format version is {}, and this hailpinn reads up to {}",
                               path.string(), version, kFormatVersion));
  }
  return file;
}

std::vector<int64_t> runs_with(const HighFive::File& file, const std::string& array);

// The groups and datasets that hailpinn wrote in a results file, by what /resume says of its runs.
std::set<std::string> own_paths(const HighFive::File& file);

}  // namespace hailpinn
