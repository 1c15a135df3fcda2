#pragma once

// Every study key is declared once. Parsing, checking, `--help` and the docs read the declaration.

#include <limits>
#include <optional>
#include <span>

#include "study/value.hpp"

namespace hailpinn {

enum class Type {
  flag,
  integer,
  number,
  text,
  path,      // relative to the study file
  paths,     // one, or a list
  choice,    // one of `choices`
  names,     // a list of `choices`, none twice
  numbers,   // a number or a list
  speeds,    // a number, a list or { from, to }
  interval,  // [low, high] or { from, to }; held as a Range, whose ends may be infinite
};

struct Limits {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool above = false;  // `low` itself is not allowed
};
inline constexpr Limits kPositive{.low = 0, .above = true};
inline constexpr Limits kNotNegative{.low = 0};

struct Key {
  std::string name;  // "record.file" stands for that key of every record
  Type type;
  std::string help;
  std::optional<Value> fallback;
  Limits limits;
  std::vector<std::string> choices;

  // What a value must be, to follow "must be".
  [[nodiscard]] std::string rule() const;
};

using Keys = std::vector<Key>;
void add_system_keys(Keys& keys);
void add_decision_keys(Keys& keys);
void add_train_keys(Keys& keys);
void add_load_operator_keys(Keys& keys);
void add_identify_keys(Keys& keys);

std::span<const Key> all_keys();

// Also finds "record.2.file". Null if there is no such key.
const Key* find_key(std::string_view name);

std::vector<std::string> term_names();

// A Markdown table of all keys.
std::string describe_keys();

}  // namespace hailpinn
