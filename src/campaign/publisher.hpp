#pragma once

#include <thread>

#include "store/journal.hpp"

namespace hailpinn {

// While it lives, a thread syncs the journal each second, and from time to time brings the results
// file up to date, so that users can read it. `on_error` is called from that thread.
std::jthread start_publisher(Journal& journal, std::function<void(const std::string&)> on_error);

}  // namespace hailpinn
