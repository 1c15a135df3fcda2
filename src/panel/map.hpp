#pragma once

// Where to strike a panel to chart it.

#include "panel/panel.hpp"

namespace hailpinn {

// Lines of x and of y, which are closer near the edges and meet each clamp and mount. They are as
// symmetric as the panel.
std::array<std::vector<double>, 2> map_lines(const Panel& panel);

}  // namespace hailpinn
