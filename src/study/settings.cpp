#include "study/settings.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/format.hpp"

namespace hailpinn {

const Key& Settings::declared(std::string_view name) const {
  const Key* key = keys->find(name);
  if (!key) throw std::logic_error(formatted("the key {} is not declared", name));
  return *key;
}

void Settings::apply(const Settings& patch) {
  for (const std::string& list : patch.whole) {
    std::erase_if(given, [&](const auto& entry) { return list_of(entry.first) == list; });
    whole.insert(list);
  }
  for (const auto& [key, setting] : patch.given) given.insert_or_assign(key, setting);
}

const Setting* Settings::setting(std::string_view key) const {
  auto found = given.find(declared(key).name);
  if (found == given.end()) found = given.find(key);
  return found == given.end() ? nullptr : &found->second;
}

const Value* Settings::stated(std::string_view key, const std::optional<Value>& otherwise) const {
  const Setting* found = setting(key);
  if (found && use) use->decisive[std::string(key)] |= found->value != otherwise;
  return found ? &found->value : nullptr;
}

bool Settings::has(std::string_view key) const { return stated(key, std::nullopt) != nullptr; }

std::optional<std::string> Settings::first_under(std::string_view prefix) const {
  const auto found = given.lower_bound(prefix);
  if (found == given.end() || !found->first.starts_with(prefix)) return std::nullopt;
  if (use) use->tables.emplace(prefix);
  return found->first;
}

int Settings::entries(std::string_view list) const {
  const std::string prefix = std::string(list) + ".";
  long count = 0;
  for (auto at = given.lower_bound(prefix); at != given.end() && at->first.starts_with(prefix);
       ++at) {
    count = std::max(count, std::strtol(at->first.c_str() + prefix.size(), nullptr, 10) + 1);
  }
  return static_cast<int>(count);
}

const Value* Settings::value(std::string_view key) const {
  const auto& fallback = declared(key).fallback;
  if (const Value* found = stated(key, fallback)) return found;
  return fallback ? &*fallback : nullptr;
}

double Settings::sd(std::string_view key) const {
  const std::string own = std::string(key) + ".sd";
  const double found = get(own, 0.0);
  if (found > 0 && !value(key)) refuse(own, "needs the value that it is of");
  return found;
}

std::vector<double> Settings::numbers(std::string_view key) const {
  const Value* found = value(key);
  if (!found) return {};
  if (const auto* one = std::get_if<double>(found)) return {*one};
  if (std::holds_alternative<Range>(*found))
    refuse(key, "must be a number or a list for this task, not a range");
  return std::get<std::vector<double>>(*found);
}

const std::string& Settings::place(std::string_view key) const {
  if (const Setting* found = setting(key)) return found->place;
  // What is missing belongs beside the rest of its table, or beside the task that needs it.
  if (const auto sibling = first_under(key.substr(0, key.rfind('.') + 1));
      sibling && key != "task") {
    return given.find(*sibling)->second.place;
  }
  return has("task") ? setting("task")->place : source;
}

void Settings::refuse(std::string_view key, std::string_view rule) const {
  throw InputError(formatted("{}: {} {}", place(key), declared(key).shown(key), rule));
}

void Settings::missing(std::string_view key) const {
  refuse(key, "is missing; it must be " + declared(key).rule());
}

}  // namespace hailpinn
