#pragma once

// From the fields of a result to the cells of a task's table.

#include <cmath>

#include "tasks/task.hpp"

namespace hailpinn {

// One entry of a result's lists. A field that is no list holds for every entry.
struct Entry {
  const Result& result;
  size_t index = 0;

  template <class T>
  [[nodiscard]] T get(const std::string& name, const T& absent) const {
    const Value* value = result.find(name);
    if (const auto* list = std::get_if<std::vector<T>>(value)) return (*list)[index];
    const T* one = std::get_if<T>(value);
    return one ? *one : absent;
  }
  [[nodiscard]] double number(const std::string& name) const { return get<double>(name, NAN); }
  [[nodiscard]] std::string text(const std::string& name) const {
    return get<std::string>(name, "");
  }
  [[nodiscard]] bool flag(const std::string& name) const {
    const bool* one = std::get_if<bool>(result.find(name));
    return one ? *one : number(name) > 0;
  }
};

template <class T>
size_t count_of(const Value* value) {
  const auto* list = std::get_if<std::vector<T>>(value);
  return list ? list->size() : 1;
}

inline TableLine& line_at(TableLines& lines, size_t index) {
  lines.resize(std::max(lines.size(), index + 1));
  return lines[index];
}

inline void put(TableLine& line, std::string heading, double value, int digits) {
  if (!std::isnan(value)) line.emplace_back(std::move(heading), to_text(value, digits));
}

// Fields with their digits. Each that is there gets a column, with a line for each of its entries.
using Headlines = std::initializer_list<std::pair<const char*, int>>;
inline void put_fields(TableLines& lines, const Result& result, Headlines headlines) {
  for (const auto& [name, digits] : headlines) {
    const Value* value = result.find(name);
    const auto* list = std::get_if<std::vector<double>>(value);
    for (size_t i = 0; value && i < count_of<double>(value); ++i) {
      const std::string text = to_text(list ? Value((*list)[i]) : *value, digits);
      if (text != "-") line_at(lines, i).emplace_back(name, text);
    }
  }
}

}  // namespace hailpinn
