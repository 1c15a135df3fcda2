#pragma once

// What the name and unit of a column say that it is.

#include <string>
#include <string_view>

#include "records/table.hpp"
#include "records/units.hpp"

namespace hailpinn::records {

// Takes the unit from the name, and the name from `position` (from 0) where it is empty.
Column named_column(std::string_view name, size_t position);

// Sets a unit that the file states apart from the name. One at odds with the name is a fault.
void state_unit(Column& column, std::string_view unit, const std::string& place);

Quantity quantity_of_name(std::string_view stem);

// Quantity::none unless name and unit leave no doubt.
Quantity evident_quantity(const Column& column);

// The columns with data that evidently hold this quantity. Equal time columns count once.
std::vector<const Column*> evident_columns(const Table& table, Quantity quantity);

// Whether the header's time base goes before this evident column of time.
bool yields_to_header(const Table& table, const Column& time);

// "the columns are ...", to end a message.
std::string list_columns(const Table& table);

}  // namespace hailpinn::records
