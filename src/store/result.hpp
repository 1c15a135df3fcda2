#pragma once

#include <array>
#include <string_view>

#include "study/value.hpp"

namespace hailpinn {

// Axes of the same name in one group are the same axis. Runs may differ in its size or, where it
// has labels, in which of them they have.
struct Axis {
  std::string name;
  size_t size = 0;
  std::vector<std::string> labels;

  static auto members(auto& x) { return std::tie(x.name, x.size, x.labels); }
};

struct Array {
  std::string path;  // "group/name"
  std::vector<Axis> axes;
  std::vector<double> values;  // the last axis varies fastest
  std::string units;
  bool whole = false;  // flags and counts: saved as integers, and padded with -1

  static auto members(auto& x) { return std::tie(x.path, x.axes, x.values, x.units, x.whole); }
};

enum class Status { ok, not_converged, failed, inadequate };
inline constexpr std::array<std::string_view, 4> kStatusNames{"ok", "not_converged", "failed",
                                                              "inadequate"};
inline std::string name_of(Status status) {
  return std::string(kStatusNames.at(static_cast<size_t>(status)));
}

struct Result {
  int64_t run = 0;
  std::string task;
  Status status = Status::ok;
  std::string message;
  double seconds = 0;
  std::vector<Field> settings;  // the swept keys
  std::vector<Field> fields;
  std::vector<Array> arrays;
  int64_t rank = 0;

  static auto members(auto& x) {
    return std::tie(x.run, x.task, x.status, x.message, x.seconds, x.settings, x.fields, x.arrays,
                    x.rank);
  }

  void add(std::string name, Value value, std::string units = "") {
    fields.push_back({std::move(name), std::move(value), std::move(units)});
  }
  // A one-dimensional array.
  void add_series(std::string path, std::string axis, std::vector<double> values,
                  std::string units);
  [[nodiscard]] const Value* find(std::string_view name) const;
};

// One line, without the arrays.
std::string to_json(const Result& result);

}  // namespace hailpinn
