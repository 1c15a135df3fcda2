#pragma once

// From the keys of [panel] and [[sensor]] to the physics. All throw InputError.

#include "panel/shot.hpp"
#include "tasks/task.hpp"

namespace hailpinn {

KeyGroup panel_keys();

// It refuses keys that need a panel if there is none.
bool has_panel(const Settings& settings);

Panel read_panel(const Settings& settings);
std::vector<Gauge> read_gauges(const Settings& settings, const Panel& panel);

// The points of a key, which must lie on the panel.
std::vector<Place> read_places(const Settings& settings, const std::string& key,
                               const Panel& panel);

}  // namespace hailpinn
