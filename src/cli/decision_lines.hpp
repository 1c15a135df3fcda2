#pragma once

#include "store/result.hpp"

namespace hailpinn {

// The cells of one line of a table, by heading.
using TableLine = std::vector<std::pair<std::string, std::string>>;

// For a design, an assessment, or a simulation with intervals, stones or limits; else none.
std::vector<TableLine> decision_lines(const Result& result);

}  // namespace hailpinn
