#pragma once

// Every study key is declared once. Parsing, checking, `--help` and the docs read the declaration.

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <optional>

#include "study/value.hpp"

namespace hailpinn {

enum class Type {
  flag,
  integer,
  number,
  measured,   // a number, or { value, sd }, which sets the key with ".sd" after its name as well
  estimable,  // a number, or true to have it estimated
  text,
  path,      // relative to the study file
  paths,     // one, or a list
  choice,    // one of `choices`
  names,     // a list of `choices`, none twice
  choices,   // one of them, or a list
  words,     // a list of names in lower case, none twice, which the task checks
  numbers,   // a number or a list
  speeds,    // a number, a list or { from, to }
  pair,      // [x, y]
  pairs,     // one, or a list of them, held as one list of numbers; or else one of `choices`
  interval,  // [low, high] or { from, to }; held as a Range, whose ends may be infinite
};

struct Limits {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool above = false;  // `low` itself is not allowed
};
inline constexpr Limits kPositive{.low = 0, .above = true};
inline constexpr Limits kNotNegative{.low = 0};

// The lists of tables. The keys of their entries are numbered from 0, as in "record.2.file".
inline constexpr std::array<std::string_view, 4> kLists{"record", "sensor", "panel.layers",
                                                        "panel.clamps"};

// The list that a key lies in, or "".
std::string_view list_of(std::string_view name);
// Without the number of its entry.
std::string unnumbered(std::string_view name);

struct Key {
  // "record.file" stands for that key of every record, and "table.NAME" for any word of the user's.
  std::string name;
  Type type;
  std::string help;
  std::optional<Value> fallback;
  Limits limits;
  std::vector<std::string> choices;

  // Its name in a message about this use of it.
  [[nodiscard]] std::string_view shown(std::string_view used) const {
    return name.contains(".NAME") || name.starts_with("panel.") ? used : name;
  }
  // What a value must be, to follow "must be".
  [[nodiscard]] std::string rule() const;
  [[nodiscard]] int position(std::string_view choice) const {
    return static_cast<int>(std::ranges::find(choices, choice) - choices.begin());
  }
};

using Keys = std::vector<Key>;

// The keys that a study may use, in the order of their declaration.
class KeyTable {
 public:
  void add(Key key);

  [[nodiscard]] const Keys& all() const { return keys_; }
  // Also finds "record.2.file". Null if there is no such key.
  [[nodiscard]] const Key* find(std::string_view name) const;
  [[nodiscard]] std::string to_markdown() const;

 private:
  Keys keys_;
  std::map<std::string, size_t, std::less<>> positions_;
  std::map<std::string, Key, std::less<>> deviations_;  // by the name of each measured key
};

}  // namespace hailpinn
