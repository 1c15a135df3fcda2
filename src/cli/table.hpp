#pragma once

#include <ostream>

#include "store/journal.hpp"

namespace hailpinn {

// The headline results, as one aligned table per task, with the runs' messages below.
void print_tables(Journal& results, std::ostream& out);

}  // namespace hailpinn
