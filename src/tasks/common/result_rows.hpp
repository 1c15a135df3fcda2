#pragma once

// Small steps from intervals and rows of numbers to the fields and arrays of a result.

#include "base/format.hpp"
#include "inverse/identification.hpp"
#include "tasks/common/system_setup.hpp"

namespace hailpinn {

inline constexpr std::array<std::pair<const char*, double Interval::*>, 4> kIntervalParts{
    {{"estimate", &Interval::estimate},
     {"sd", &Interval::sd},
     {"low", &Interval::low},
     {"high", &Interval::high}}};

inline std::string energy_units(const System& system) { return system.mass ? "J" : "J/kg"; }

inline std::string channel_units(Channel channel, const System& system) {
  return std::array<std::string, 4>{"m", "m/s", "m/s^2",
                                    force_units(system)}[static_cast<int>(channel)];
}

template <class T = double, class Items, class Pick>
std::vector<T> column(const Items& items, Pick pick) {
  std::vector<T> values(items.size());
  std::ranges::transform(items, values.begin(), pick);
  return values;
}

// A row for each item, of any length, and padded with NaN.
template <class Items, class Pick>
void add_rows(Result& result, std::string path, Axis outer, Axis inner, const Items& items,
              Pick pick, std::string units) {
  const auto rows = column<Values>(items, pick);
  outer.size = rows.size();
  for (const Values row : rows) inner.size = std::max(inner.size, row.size());
  std::vector<double> values(outer.size * inner.size, kNotKnown);
  for (size_t i = 0; i < outer.size; ++i)
    std::ranges::copy(rows[i], values.data() + i * inner.size);
  result.arrays.push_back({std::move(path), {outer, inner}, std::move(values), std::move(units)});
}

inline void add_to_term(Result& result, const System& system, Term term, std::string_view part,
                        Value value) {
  const bool number = std::holds_alternative<double>(value);
  result.add(formatted("terms.{}.{}", system.name(term), part), std::move(value),
             number ? std::string(is_typed(term) ? "SI" : kTerms[term].units) : "");
}

// What stands between these in the names of a result's fields.
inline std::vector<std::string> names_between(const Result& result, std::string_view prefix,
                                              std::string_view suffix) {
  std::vector<std::string> names;
  for (const Field& field : result.fields) {
    const std::string& name = field.name;
    if (name.starts_with(prefix) && name.ends_with(suffix))
      names.push_back(name.substr(prefix.size(), name.size() - prefix.size() - suffix.size()));
  }
  return names;
}

// Those that have this part: the terms in the order of their table, then a typed law's parameters.
inline std::vector<std::string> term_names(const Result& result, const std::string& part) {
  std::vector<std::string> names = names_between(result, "terms.", "." + part);
  std::ranges::stable_sort(
      names, {}, [](const std::string& name) { return static_cast<unsigned>(find_term(name)); });
  return names;
}

// Each of these adds the list if `as_lists`, and else its one entry.
inline void add_numbers(Result& result, std::string name, std::vector<double> values,
                        std::string units, bool as_lists) {
  result.add(std::move(name), as_lists ? Value(std::move(values)) : Value(values[0]),
             std::move(units));
}
inline void add_flags(Result& result, std::string name, std::vector<double> flags, bool as_lists) {
  result.add(std::move(name), as_lists ? Value(std::move(flags)) : Value(flags[0] > 0));
}
inline void add_texts(Result& result, std::string name, std::vector<std::string> texts,
                      bool as_lists) {
  result.add(std::move(name), as_lists ? Value(std::move(texts)) : Value(texts[0]));
}

// As NAME.estimate and so on.
inline void add_intervals(Result& result, std::string_view name,
                          const std::vector<Interval>& intervals, const std::string& units,
                          bool as_lists = true) {
  for (const auto& [suffix, part] : kIntervalParts)
    add_numbers(result, formatted("{}.{}", name, suffix), column(intervals, part), units, as_lists);
}

inline void remark(Result& result, const std::string& text) {
  result.message += (result.message.empty() ? "" : "; ") + text;
}

}  // namespace hailpinn
