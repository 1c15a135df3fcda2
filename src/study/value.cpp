#include "study/value.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include "base/format.hpp"
#include "base/text.hpp"

namespace hailpinn {
namespace {

enum class Style { json, toml, text };

struct Printer {
  Style style;
  int digits = 0;

  std::string operator()(bool value) const { return value ? "true" : "false"; }
  std::string operator()(int64_t value) const { return std::to_string(value); }
  std::string operator()(double value) const {
    if (style == Style::text) return std::isnan(value) ? "-" : formatted("{:.{}g}", value, digits);
    if (style == Style::json && !std::isfinite(value)) return "null";
    // TOML would take a long string of digits for an integer too large to hold.
    return style == Style::toml && std::abs(value) > 1e15 ? formatted("{:.16e}", value)
                                                          : formatted("{}", value);
  }
  std::string operator()(const std::string& value) const {
    if (style == Style::text) return value;
    return nlohmann::json(value).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }
  template <class T>
  std::string operator()(const std::vector<T>& values) const {
    return "[" + join_each(values, *this) + "]";
  }
  std::string operator()(const Range& range) const {
    const std::string from = (*this)(range.from), to = (*this)(range.to);
    if (style == Style::json) return formatted(R"({{"from": {}, "to": {}}})", from, to);
    return style == Style::toml ? formatted("{{ from = {}, to = {} }}", from, to)
                                : from + ".." + to;
  }
};

}  // namespace

std::string to_json(const Value& value) { return std::visit(Printer{Style::json}, value); }
std::string to_toml(const Value& value) { return std::visit(Printer{Style::toml}, value); }
std::string to_text(const Value& value, int digits) {
  return std::visit(Printer{Style::text, digits}, value);
}

}  // namespace hailpinn
