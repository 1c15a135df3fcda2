#pragma once

#include <any>
#include <map>
#include <typeindex>

#include "base/error.hpp"
#include "physics/measured_law.hpp"
#include "records/table.hpp"
#include "store/result.hpp"
#include "study/settings.hpp"

namespace hailpinn {

struct SavedLaw {
  std::string name;  // from the run's swept keys, or else the file's
  MeasuredLaw law;
};

// The tables and laws that a study names, each read once.
class InputFiles {
 public:
  const Table& table(const std::string& path);
  // The files whose names fit a pattern with *, ? or [], in order. A file of that very name, or a
  // pattern that nothing fits, stands for itself.
  const std::vector<std::string>& matches(const std::string& pattern);
  // The law of that run of a results file; without a run, all its identified laws.
  const std::vector<SavedLaw>& laws(const std::string& path, std::optional<int64_t> run);
  // What `read` gives for a file, or for that run of it, which is kept by its type.
  template <class Read, class T = std::invoke_result_t<Read>>
  const T& saved(const std::string& path, std::optional<int64_t> run, Read read) {
    const Source source{path, run, typeid(T)};
    if (!saved_.contains(source)) saved_.emplace(source, read());
    return *std::any_cast<T>(&saved_.at(source));
  }

  [[nodiscard]] std::vector<std::filesystem::path> paths() const;
  // Changes if the file's name, columns or numbers do, but not if it moves to another folder.
  const std::string& fingerprint(const std::string& path);
  // Changes if those laws or their uncertainty do, whatever else happens to the file.
  std::string law_fingerprint(const std::string& path, std::optional<int64_t> run);

 private:
  using Source = std::tuple<std::string, std::optional<int64_t>, std::type_index>;

  std::map<Source, std::any> saved_;
  std::map<std::string, std::vector<std::string>> matches_;
  std::map<std::string, std::string> fingerprints_;
};

// The checksums of its arrays.
std::string fingerprint_of(const Result& result);

// Runs `read`, and puts the key's place in front of any InputError.
template <class Read>
decltype(auto) at_key(const Settings& settings, std::string_view key, Read read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw InputError(settings.place(key) + ": " + error.what());
  }
}

}  // namespace hailpinn
