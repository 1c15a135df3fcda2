#pragma once

#include <filesystem>
#include <span>

#include "study/settings.hpp"

namespace hailpinn {

inline constexpr int64_t kMostRuns = 1'000'000;

// One swept key, or the list of cases.
struct SweepAxis {
  struct Choice {
    Value shown;
    Settings patch;
  };
  std::string name;
  std::vector<Choice> choices;
  std::string group;  // neighbours in a group go through their choices together
};

// As a double, since it may be absurd.
double count_runs(std::span<const SweepAxis> sweep);

struct Study {
  std::string typed;
  Settings base;
  std::vector<SweepAxis> sweep;  // the last varies fastest

  [[nodiscard]] int64_t runs() const;
  [[nodiscard]] Settings scenario(int64_t run) const;
  [[nodiscard]] std::vector<Field> swept(int64_t run) const;
  // As a study file, with the overrides and defaults applied and the paths absolute.
  [[nodiscard]] std::string resolved() const;
};

// Where the text of a study came from.
struct Origin {
  std::string source;            // its name in messages
  std::filesystem::path folder;  // that its paths are relative to
  bool has_lines = true;
};

// `overrides` are KEY=VALUE. Throws InputError with the file and line.
Study read_study(const KeyTable& keys, const std::filesystem::path& file,
                 std::span<const std::string> overrides = {});

Study parse_study(const KeyTable& keys, std::string text, const Origin& origin,
                  std::span<const std::string> overrides = {});

}  // namespace hailpinn
