#pragma once

#include <ostream>

#include "store/journal.hpp"

namespace hailpinn {

// Every field of every run, with one row for each entry of its lists: a record, a speed or a stone.
void print_csv(Journal& results, std::ostream& out);

}  // namespace hailpinn
