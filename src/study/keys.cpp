#include "study/keys.hpp"

#include <cmath>
#include <stdexcept>

#include "base/format.hpp"
#include "base/text.hpp"

namespace hailpinn {

std::string_view list_of(std::string_view name) {
  const auto* found = std::ranges::find_if(kLists, [&](std::string_view list) {
    return name.starts_with(list) && name.substr(list.size()).starts_with('.');
  });
  return found == kLists.end() ? "" : *found;
}

std::string unnumbered(std::string_view name) {
  constexpr size_t kMostDigits = 5;
  const std::string_view list = list_of(name);
  const size_t first = list.size() + 1, rest = name.find_first_not_of("0123456789", first);
  const bool numbered =
      !list.empty() && rest > first && rest <= first + kMostDigits && name[rest] == '.';
  return numbered ? std::string(list).append(name.substr(rest)) : std::string(name);
}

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
    case Type::measured:
      return "a number" + bounds + ", or { value = A, sd = B }";
    case Type::estimable:
      return "true, false or a number" + bounds;
    case Type::words:
      return "a list of names";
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
    case Type::choices:
      return "one of " + join(choices) + ", or a list of them";
    case Type::pair:
      return "a pair [a, b] of numbers" + bounds;
    case Type::pairs:
      return "a pair [a, b] of numbers" + bounds + ", or a list of pairs" +
             (choices.empty() ? "" : ", or " + join(choices));
    case Type::numbers:
      return "a number or a list of numbers" + bounds;
    case Type::speeds:
      return "a number, a list or { from = A, to = B }" + bounds;
    case Type::interval:
      return "[low, high]" + bounds;
  }
  return "";
}

void KeyTable::add(Key key) {
  if (!positions_.emplace(key.name, keys_.size()).second)
    throw std::logic_error(formatted("the key {} is declared twice", key.name));
  if (key.type == Type::measured)
    deviations_[key.name] = {key.name + ".sd", Type::number, "", {}, kNotNegative};
  keys_.push_back(std::move(key));
}

const Key* KeyTable::find(std::string_view name) const {
  const auto found =
      list_of(name).empty() ? positions_.find(name) : positions_.find(unnumbered(name));
  if (found != positions_.end()) return &keys_[found->second];
  if (const Key* of = name.ends_with(".sd") && !name.ends_with(".sd.sd.sd")
                          ? find(name.substr(0, name.size() - 3))
                          : nullptr)
    return of->type == Type::measured ? &deviations_.find(of->name)->second : nullptr;
  const size_t leaf = name.rfind('.') + 1;
  const bool word =
      leaf < name.size() && name.size() - leaf <= 40 && name[leaf] > '9' &&
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789", leaf) == name.npos;
  const auto any = positions_.find(std::string(name.substr(0, leaf)) + "NAME");
  return word && any != positions_.end() ? &keys_[any->second] : nullptr;
}

std::string KeyTable::to_markdown() const {
  std::string table = "| Key | Value | Default | Meaning |\n|---|---|---|---|\n";
  for (const Key& key : keys_) {
    table += formatted("| `{}` | {} | {} | {} |\n", key.name, key.rule(),
                       key.fallback ? to_text(*key.fallback) : "", key.help);
  }
  return table;
}

}  // namespace hailpinn
