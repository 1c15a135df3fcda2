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

template <class Items, class Pick>
std::vector<double> column(const Items& items, Pick pick) {
  std::vector<double> values(items.size());
  std::ranges::transform(items, values.begin(), pick);
  return values;
}

// Rows of any length, padded with NaN. `row(i)` gives row i of `outer`.
template <class Row>
void add_rows(Result& result, std::string path, const Axis& outer, Axis inner, Row row,
              std::string units) {
  for (size_t i = 0; i < outer.size; ++i) inner.size = std::max(inner.size, row(i).size());
  std::vector<double> values(outer.size * inner.size, kNotKnown);
  for (size_t i = 0; i < outer.size; ++i) std::ranges::copy(row(i), values.data() + i * inner.size);
  result.arrays.push_back(
      {std::move(path), {outer, std::move(inner)}, std::move(values), std::move(units)});
}

inline void add_to_term(Result& result, Term term, std::string_view part, Value value) {
  const bool number = std::holds_alternative<double>(value);
  result.add(formatted("terms.{}.{}", kTerms[term].name, part), std::move(value),
             number ? std::string(kTerms[term].units) : "");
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

inline void remark(Result& result, const std::string& text) {
  result.message += (result.message.empty() ? "" : "; ") + text;
}

}  // namespace hailpinn
