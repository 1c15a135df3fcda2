#pragma once

// Keys and values that instruments write around their numbers.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "records/cells.hpp"
#include "records/table.hpp"

namespace hailpinn::records {

struct HeaderSetting {
  std::string key;
  std::vector<std::string> values;  // one, or one for each column after the first
  size_t line = 0;
  bool printed = false;  // its numbers were written for a reader, and so may be rounded
};

bool is_known_setting(std::string_view key);

// Gives a table that holds its values the time base and units that the settings state.
void apply_settings(std::span<const HeaderSetting> settings, NumberReader numbers, Table& table);

}  // namespace hailpinn::records
