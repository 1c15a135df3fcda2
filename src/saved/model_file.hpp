#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

namespace hailpinn {

enum class ModelKind { surrogate, law_operator, load_operator };

// Which runs of a results file hold which kind of trained model. All of it throws InputError.
class ModelFile {
 public:
  // Opens the file once. `run_option` is how the user chooses a run.
  explicit ModelFile(std::filesystem::path path, std::string run_option = "run");

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::span<const int64_t> runs(ModelKind kind, size_t most = -1) const;
  // That of the run, or else the likeliest of the file's. An operator over loads takes no speeds.
  [[nodiscard]] ModelKind kind(std::optional<int64_t> run, bool with_speeds) const;
  // The run asked for, or the only one, of that kind.
  [[nodiscard]] int64_t choose(ModelKind kind, std::optional<int64_t> run) const;

 private:
  std::filesystem::path path_;
  std::string run_option_;
  std::array<std::vector<int64_t>, 3> runs_;
};

}  // namespace hailpinn
