// The structure of a study file: its settings, its sweep and overrides from the command line.

#include <algorithm>
#include <fstream>

#include "base/error.hpp"
#include "base/format.hpp"
#include "study/sweep_axes.hpp"
#include "study/toml_checks.hpp"

namespace hailpinn {
namespace {

constexpr size_t kMostStudyBytes = size_t{16} << 20;
constexpr std::string_view kSweep = "sweep.";

std::string read_file(const std::filesystem::path& file) {
  std::error_code error;
  const size_t size = std::filesystem::file_size(file, error);
  if (error) throw InputError(formatted("{}: {}", file.string(), error.message()));
  if (size > kMostStudyBytes) {
    throw InputError(
        formatted("{}: the file may have at most {} bytes", file.string(), kMostStudyBytes));
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw InputError(file.string() + ": the file cannot be read");
  }
  return bytes;
}

void read_document(const toml::table& document, const Origin& origin, Study& study) {
  refuse_long_names(document, origin);
  for (const auto& [name, node] : entries(document, "")) {
    if (name == "sweep" || name.starts_with(kSweep)) {
      collect_axes(*node, name.substr(std::min(name.size(), kSweep.size())), origin, study);
    } else {
      collect(*node, name, origin, study.base);
    }
  }
}

void apply_override(const std::string& assignment, const std::filesystem::path& folder,
                    Study& study) {
  const Origin origin{formatted("--set {:.80}", assignment), folder, false};
  const size_t equals = assignment.find('=');
  if (equals == assignment.npos) throw InputError(origin.source + ": it must be KEY=VALUE");
  std::string key = assignment.substr(0, equals);
  std::erase_if(key, [](char c) { return c == ' ' || c == '"'; });
  const std::string value = assignment.substr(equals + 1);
  const std::string line = to_toml(key) + " = " + value;
  toml::table document;
  try {
    check_before_parsing(line, origin.source);
    document = toml::parse(line);
  } catch (const std::runtime_error&) {
    document.insert(key, value);  // a bare word, since the shell takes the quotes off
  }
  Study patch{.base = {study.base.keys}};
  read_document(document, origin, patch);

  // An override wins over the file's sweep of the same key, and over its cases.
  const auto overridden = [&](const std::string& name) {
    return patch.base.given.contains(name) || patch.base.whole.contains(name) ||
           patch.base.whole.contains(std::string(list_of(name)));
  };
  for (SweepAxis& axis : study.sweep) {
    for (auto& [shown, own] : axis.choices) {
      std::erase_if(own.given, [&](const auto& entry) { return overridden(entry.first); });
      std::erase_if(own.whole, overridden);
      // A choice that replaces a list would otherwise take the override with it.
      for (const auto& entry : patch.base.given) {
        if (own.whole.contains(std::string(list_of(entry.first)))) own.given.insert(entry);
      }
    }
  }
  std::erase_if(study.sweep, [&](const SweepAxis& axis) { return overridden(axis.name); });
  study.base.apply(patch.base);
  for (const SweepAxis& axis : patch.sweep) {
    // A key swept alone keeps its place; a group is replaced whole, and goes last.
    std::erase_if(study.sweep, [&](const SweepAxis& old) {
      const bool grouped = !old.group.empty() || !axis.group.empty();
      return grouped && (old.name == axis.name || old.group == axis.group);
    });
  }
  for (SweepAxis& axis : patch.sweep) {
    auto old = std::ranges::find(study.sweep, axis.name, &SweepAxis::name);
    if (old == study.sweep.end()) old = study.sweep.emplace(old);
    *old = std::move(axis);
  }
  if (count_runs(study.sweep) > kMostRuns) {
    throw InputError(formatted("{}: a study may have at most {} runs", origin.source, kMostRuns));
  }
}

}  // namespace

Study parse_study(const KeyTable& keys, std::string text, const Origin& origin,
                  std::span<const std::string> overrides) {
  const std::string& source = origin.source;
  Study study{std::move(text), {&keys, source}};
  check_before_parsing(study.typed, source);
  try {
    read_document(toml::parse(study.typed), origin, study);
  } catch (const toml::parse_error& error) {
    throw InputError(formatted("{}:{}: not valid TOML: {}", source, error.source().begin.line,
                               error.description()));
  } catch (const std::bad_alloc&) {
    throw InputError(source + ": it does not fit in memory; shorten its lists, or allow more");
  }
  for (const std::string& assignment : overrides) apply_override(assignment, origin.folder, study);
  return study;
}

Study read_study(const KeyTable& keys, const std::filesystem::path& file,
                 std::span<const std::string> overrides) {
  return parse_study(keys, read_file(file), {file.string(), file.parent_path()}, overrides);
}

}  // namespace hailpinn
