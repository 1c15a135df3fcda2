#pragma once

#include <map>
#include <memory>
#include <set>

#include "study/keys.hpp"

namespace hailpinn {

struct Setting {
  Value value;
  std::string place;  // "file:line", or the option that set it
};

// What a task has learned from its settings that their absence would not have told it.
struct SettingsUse {
  std::set<std::string> tables;          // that it found to be there
  std::map<std::string, bool> decisive;  // by stated key that it read
};

// Checked values by dotted key. The keys of records are numbered from 0, as "record.0.file";
// "record.file" sets that key in all of them.
class Settings {
 public:
  const KeyTable* keys = nullptr;  // which must outlive them
  std::string source;              // the study file, for what is missing from it
  std::map<std::string, Setting, std::less<>> given;

  // The panel's lists that were given whole. In a patch they replace, where other keys amend.
  std::set<std::string> whole;

  std::shared_ptr<SettingsUse> use;  // kept if it is there, and shared with copies

  void apply(const Settings& patch);

  [[nodiscard]] const Key& declared(std::string_view name) const;
  [[nodiscard]] bool has(std::string_view key) const;
  // The first key given under a prefix such as "load.", if any.
  [[nodiscard]] std::optional<std::string> first_under(std::string_view prefix) const;
  [[nodiscard]] int entries(std::string_view list) const;
  [[nodiscard]] int records() const { return entries("record"); }

  // The value given, or else the key's default, or else null.
  [[nodiscard]] const Value* value(std::string_view key) const;

  template <class T>
  [[nodiscard]] std::optional<T> find(std::string_view key) const {
    const Value* found = value(key);
    return found ? std::optional(std::get<T>(*found)) : std::nullopt;
  }
  // Throws InputError if it has neither a value nor a default.
  template <class T>
  [[nodiscard]] T get(std::string_view key) const {
    if (!value(key)) missing(key);
    return std::get<T>(*value(key));
  }
  [[nodiscard]] double number(std::string_view key) const { return get<double>(key); }
  // The standard deviation that is stated of a number, or 0.
  [[nodiscard]] double sd(std::string_view key) const;
  // A whole number whose limits fit an int.
  [[nodiscard]] int count(std::string_view key) const {
    return static_cast<int>(get<int64_t>(key));
  }
  // For a default that depends on the rest of the job, such as a preset's or a recipe's.
  template <class T>
  [[nodiscard]] std::optional<T> find(std::string_view key, const std::optional<T>& implied) const {
    const Value* found = stated(key, implied ? std::optional<Value>(*implied) : std::nullopt);
    return found ? std::get<T>(*found) : implied;
  }
  template <class T>
  [[nodiscard]] T get(std::string_view key, const T& implied) const {
    return *find<T>(key, implied);
  }
  // A choice, as the enumerator in its position.
  template <class Enum>
  [[nodiscard]] Enum choice(std::string_view key) const {
    return static_cast<Enum>(declared(key).position(get<std::string>(key)));
  }
  template <class Enum>
  [[nodiscard]] Enum choice(std::string_view key, Enum implied) const {
    const Key& known = declared(key);
    return static_cast<Enum>(known.position(get(key, known.choices.at(static_cast<int>(implied)))));
  }
  template <class Enum>
  [[nodiscard]] std::vector<Enum> choices(std::string_view key) const {
    std::vector<Enum> all;
    for (const std::string& name : get<std::vector<std::string>>(key))
      all.push_back(static_cast<Enum>(declared(key).position(name)));
    return all;
  }
  // A number as a list of one, a list as it is, and nothing as an empty one.
  [[nodiscard]] std::vector<double> numbers(std::string_view key) const;

  // Throws InputError as "place: key rule".
  [[noreturn]] void refuse(std::string_view key, std::string_view rule) const;
  [[noreturn]] void missing(std::string_view key) const;
  [[nodiscard]] const std::string& place(std::string_view key) const;

 private:
  [[nodiscard]] const Setting* setting(std::string_view key) const;
  [[nodiscard]] const Value* stated(std::string_view key,
                                    const std::optional<Value>& otherwise) const;
};

}  // namespace hailpinn
