#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

namespace hailpinn {

struct Range {
  double from = 0;
  double to = 0;

  bool operator==(const Range&) const = default;
};

// What a study key or a field of a result holds.
using Value = std::variant<bool, int64_t, double, std::string, std::vector<double>,
                           std::vector<std::string>, Range>;

// Doubles are in their shortest round-trip form.
std::string to_json(const Value& value);
std::string to_toml(const Value& value);

// For people: strings without quotes, and doubles to `digits` significant digits.
std::string to_text(const Value& value, int digits = 6);

// Dots in a name nest in JSON, as in "terms.u.estimate".
struct Field {
  std::string name;
  Value value;
  std::string units;

  static auto members(auto& x) { return std::tie(x.name, x.value, x.units); }
};

}  // namespace hailpinn
