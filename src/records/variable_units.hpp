#pragma once

// Finds the unit of a variable or a setting among the facts of its file.

#include <span>
#include <string>

#include "records/variables.hpp"

namespace hailpinn::records {

// What is stated for `name` alone: its own attribute, or a fact such as x_units beside it.
const Fact* own_unit(std::span<const Fact> facts, const std::string& name);

// What the nearest group states for all its signals, or for all its times.
const Fact* shared_unit(std::span<const Fact> facts, const std::string& name, bool time);

// The unit of one of `channels`. A fact that gives it none clearly yields an unknown unit.
std::string unit_in(const Fact& fact, size_t channel = 0, size_t channels = 1);

// Whether the key gives a unit, and so is no setting of another kind.
bool is_unit_key(std::string_view key);

}  // namespace hailpinn::records
