#pragma once

// The members of a struct as one-value arrays of a group. Both are visit(name, member, units).

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "base/format.hpp"
#include "store/result.hpp"

namespace hailpinn {

inline auto scalar_writer(Result& result, std::string_view group) {
  return [&result, group]<class T>(std::string_view name, const T& value, std::string_view units) {
    double number = 0;
    if constexpr (std::is_same_v<T, std::optional<double>>) {
      number = value.value_or(NAN);
    } else {
      number = static_cast<double>(value);
    }
    result.arrays.push_back({formatted("{}/{}", group, name),
                             {},
                             {number},
                             std::string(units),
                             std::is_enum_v<T> || std::is_integral_v<T>});
  };
}

inline auto scalar_reader(std::map<std::string, Array>& arrays) {
  return [&arrays]<class T>(std::string_view name, T& value, std::string_view) {
    const auto& values = arrays[std::string(name)].values;
    if (values.empty()) return;
    if constexpr (std::is_enum_v<T> || std::is_integral_v<T>) {
      value = static_cast<T>(static_cast<int>(std::clamp(values[0], 0.0, 1e6)));
    } else {
      value = values[0];
    }
  };
}

}  // namespace hailpinn
