#include "tasks/input_files.hpp"

#include <fnmatch.h>

#include "base/format.hpp"
#include "base/text.hpp"
#include "saved/law_arrays.hpp"
#include "store/envelope.hpp"
#include "store/results_file.hpp"

namespace hailpinn {
namespace {

uint64_t checksum_of(const std::vector<double>& values) {
  return checksum({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)});
}

// The path as messages should give it.
std::filesystem::path from_here(const std::string& path) {
  std::error_code error;
  std::filesystem::path near = std::filesystem::proximate(path, error);
  if (error) throw InputError(formatted("{:.200}: {}", path, error.message()));
  return near;
}

std::vector<SavedLaw> read_laws(const std::filesystem::path& file, std::optional<int64_t> run) {
  constexpr size_t kMostLaws = 100;
  const std::vector<int64_t> runs = runs_with_law(file, run);
  if (runs.size() > kMostLaws) {
    throw InputError(
        formatted("{}: it holds {} laws; choose one by its run", file.string(), runs.size()));
  }
  std::vector<SavedLaw> found;
  for (const int64_t each : runs) {
    std::string name = join(read_swept_names(file, each), " ");
    if (name.empty()) name = file.stem();
    if (std::ranges::count(found, name, &SavedLaw::name) > 0) name += formatted(" run {}", each);
    found.push_back({std::move(name), read_law(file, each)});
    if (!found.back().law.adequate) {
      throw InputError(formatted(
          "{}: the fit of run {} is inadequate or did not converge, so its law cannot be used; the "
          "run's message gives the cause",
          file.string(), each));
    }
  }
  return found;
}

}  // namespace

std::string fingerprint_of(const Result& result) {
  std::string parts;
  for (const Array& array : result.arrays) {
    parts += std::to_string(checksum_of(array.values));
    for (const Axis& axis : array.axes) parts += join(axis.labels);
  }
  return parts;
}

const Table& InputFiles::table(const std::string& path) {
  return saved(path, {}, [&] { return read_table(from_here(path)); });
}

const std::vector<std::string>& InputFiles::matches(const std::string& pattern) {
  std::vector<std::string>& found = matches_[pattern];
  if (!found.empty()) return found;
  const std::filesystem::path whole = pattern;
  std::error_code error;
  if (!std::filesystem::exists(whole, error)) {
    for (const auto& entry : std::filesystem::directory_iterator(whole.parent_path(), error)) {
      if (fnmatch(whole.filename().c_str(), entry.path().filename().c_str(), FNM_PERIOD) == 0)
        found.push_back(entry.path());
    }
  }
  std::ranges::sort(found);
  if (found.empty()) found = {pattern};
  return found;
}

const std::vector<SavedLaw>& InputFiles::laws(const std::string& path, std::optional<int64_t> run) {
  return saved(path, run, [&] { return read_laws(from_here(path), run); });
}

std::string InputFiles::law_fingerprint(const std::string& path, std::optional<int64_t> run) {
  std::string parts;
  try {
    for (const auto& [name, law] : laws(path, run)) {
      Result result;
      add_law(result, law.system);
      add_measurement(result, law);
      parts += name + fingerprint_of(result);
    }
  } catch (const InputError&) {
    return "unread";
  }
  return std::to_string(checksum(parts));
}

std::vector<std::filesystem::path> InputFiles::paths() const {
  std::vector<std::filesystem::path> all;
  all.reserve(saved_.size());
  for (const auto& [source, value] : saved_) all.emplace_back(std::get<0>(source));
  return all;
}

const std::string& InputFiles::fingerprint(const std::string& path) {
  std::string& text = fingerprints_[path];
  if (!text.empty()) return text;
  std::string parts = std::filesystem::path(path).filename();
  try {
    for (const Table* segment : table(path).segments()) {
      if (const auto& base = segment->time_base) {
        parts += formatted(" {} {} {}", base->start, base->step, base->counted);
        if (base->doubt > 0) parts += formatted(" {}", base->doubt);
      }
      for (const Column& column : segment->columns) {
        parts += formatted("\n{}\n{}\n{}", column.name, column.unit, checksum_of(column.values));
        // A column's digits decide whether it is the rounding of an even grid.
        if (column.printed)
          parts += formatted(" {} {}", column.printed->place, column.printed->count);
        if (!column.residues.empty()) parts += formatted(" {}", checksum_of(column.residues));
      }
    }
  } catch (const InputError&) {
    parts = "unread";  // a task that uses the file refuses it for itself
  }
  return text = std::to_string(checksum(parts));
}

}  // namespace hailpinn
