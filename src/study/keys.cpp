#include "study/keys.hpp"

#include <cmath>
#include <map>

#include "base/format.hpp"
#include "base/text.hpp"
#include "physics/terms.hpp"

namespace hailpinn {

std::string Key::rule() const {
  std::string bounds;
  if (std::isfinite(limits.low)) {
    bounds = formatted(" {} {}",
                       limits.above                 ? "above"
                       : std::isfinite(limits.high) ? "from"
                                                    : "of at least",
                       limits.low);
  }
  if (std::isfinite(limits.high)) {
    bounds += formatted(" {} {:.15g}", limits.above ? "and at most" : "to", limits.high);
  }
  switch (type) {
    case Type::flag:
      return "true or false";
    case Type::integer:
      return "a whole number" + bounds;
    case Type::number:
      return "a number" + bounds;
    case Type::text:
      return "text";
    case Type::path:
      return "a file name";
    case Type::paths:
      return "a file name, or a list of them";
    case Type::choice:
      return "one of " + join(choices);
    case Type::names:
      return "a list from " + join(choices);
    case Type::numbers:
      return "a number or a list of numbers" + bounds;
    case Type::speeds:
      return "a number, a list or { from = A, to = B }" + bounds;
    case Type::interval:
      return "[low, high]" + bounds;
  }
  return "";
}

std::span<const Key> all_keys() {
  static const Keys keys = [] {
    Keys all{
        {"task",
         Type::choice,
         "What to do. Required.",
         {},
         {},
         {"simulate", "train", "identify", "discover", "design", "assess"}},
        {"seed", Type::integer, "Of the weights and of any noise.", int64_t{1}, kNotNegative},
        {"name", Type::text, "A label for a `[[sweep.case]]`."},
    };
    add_system_keys(all);
    add_train_keys(all);
    add_load_operator_keys(all);
    add_identify_keys(all);
    add_decision_keys(all);
    return all;
  }();
  return keys;
}

const Key* find_key(std::string_view name) {
  static const auto by_name = [] {
    std::map<std::string, const Key*, std::less<>> map;
    for (const Key& key : all_keys()) map[key.name] = &key;
    return map;
  }();
  constexpr std::string_view kRecord = "record.";
  const size_t rest = name.find_first_not_of("0123456789", kRecord.size());
  const bool numbered = name.starts_with(kRecord) && rest != name.npos && name[rest] == '.' &&
                        rest > kRecord.size() && rest < kRecord.size() + 6;
  const auto found =
      numbered ? by_name.find("record" + std::string(name.substr(rest))) : by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

std::vector<std::string> term_names() {
  std::vector<std::string> names;
  names.reserve(kTermCount);
  for (const TermInfo& term : kTerms) names.emplace_back(term.name);
  return names;
}

std::string describe_keys() {
  std::string table = "| Key | Value | Default | Meaning |\n|---|---|---|---|\n";
  for (const Key& key : all_keys()) {
    table += formatted("| `{}` | {} | {} | {} |\n", key.name, key.rule(),
                       key.fallback ? to_text(*key.fallback) : "", key.help);
  }
  return table;
}

}  // namespace hailpinn
