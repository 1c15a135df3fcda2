#include "panel/grading.hpp"

#include <numbers>

namespace hailpinn {
namespace {

// In m, at the coarsest level: beside an edge that resists turning, on a clamp, and at a mount.
constexpr double kEdgeCell = 0.02, kClampCell = 0.02, kMountCell = 0.08;

// A stretch with cells of a size, which grow with the distance from it.
struct Zone {
  double low, high, cell;
  double growth = 0.6;
};

// Evenly spaced in the integral of the density of cells.
std::vector<double> knots_of(double length, const std::vector<Zone>& zones, double level) {
  constexpr int kFewestCells = 2;
  const auto cell = [&](double x) {
    double least = length / kFewestCells;
    for (const Zone& zone : zones)
      least =
          std::min(least, zone.cell + zone.growth * std::max({zone.low - x, x - zone.high, 0.0}));
    return std::max(least / level, 1e-4 * length);
  };
  std::vector<double> places{0}, counts{0};
  while (places.back() < length) {
    const double from = places.back(), to = std::min(from + cell(from) / 4, length);
    counts.push_back(counts.back() + (to - from) / cell((from + to) / 2));
    places.push_back(to);
  }
  const int cells = static_cast<int>(std::ceil(counts.back() - 1e-6));
  std::vector<double> knots{0};
  for (int k = 1, i = 0; k < cells; ++k) {
    const double wanted = counts.back() * k / cells;
    while (counts[i + 1] < wanted) ++i;
    knots.push_back(
        std::lerp(places[i], places[i + 1], (wanted - counts[i]) / (counts[i + 1] - counts[i])));
  }
  knots.push_back(length);
  return knots;
}

// Those that lie within `reach` of a place.
void add_supports(const Panel& panel, int d, const Place& from, double reach, double coarsening,
                  std::vector<Zone>& zones) {
  const auto add = [&](const Place& low, const Place& high, double cell) {
    const auto gap = [&](int e) { return std::max({low[e] - from[e], from[e] - high[e], 0.0}); };
    if (std::hypot(gap(0), gap(1)) < reach) zones.push_back({low[d], high[d], coarsening * cell});
  };
  for (const auto& [low, high, stiffness] : panel.clamps)
    add(low, high, std::max(0.5 * (high[d] - low[d]), kClampCell));
  for (const Place& mount : panel.frame.mounts) add(mount, mount, kMountCell);
}

}  // namespace

Grading grade_for_shot(const Panel& panel, const Laminate& laminate, const Impact& impact,
                       const std::vector<Gauge>& gauges, const Pulse& pulse, double level) {
  const double rate = 2.5 * std::numbers::pi / pulse.rise;
  const double wavenumber = laminate.wavenumber(rate), wave_cell = std::numbers::pi / wavenumber;
  const double travel = impact.duration.value_or(INFINITY) * 2 * rate / wavenumber;
  Grading grading;
  for (const int d : {0, 1}) {
    const double at = impact.at[d], side = panel.size[d];
    grading.mirrored[d] = std::abs(at - side / 2) < kSamePlace && panel.symmetric(d);
    // A wave that the mesh cannot carry turns back, and must not return in time.
    double low = at - travel / 2, high = at + travel / 2, first = at, last = at;
    std::vector<Zone> zones{{at - pulse.radius, at + pulse.radius, 0.35 * pulse.radius}};
    for (const Gauge& gauge : gauges) {
      const double x =
          grading.mirrored[d] ? std::min(gauge.at[d], side - gauge.at[d]) : gauge.at[d];
      first = std::min(first, x);
      last = std::max(last, x);
      low = std::min({low, x, (at + x - travel) / 2});
      high = std::max({high, x, (at + x + travel) / 2});
    }
    // The shortest have spread thin by the time that they return from afar.
    zones.push_back(
        {low, high, std::max(2.5 * wave_cell, std::sqrt(panel.size[0] * panel.size[1]) / 14)});
    zones.push_back({first - 4 * wave_cell, last + 4 * wave_cell, wave_cell, 0.1});
    add_supports(panel, d, impact.at, travel, 1, zones);
    for (const int end : {0, 1}) {
      const Edge edge = panel.edge(d, end);
      if ((edge == Edge::clamped || edge == Edge::frame) && std::abs(end * side - at) < travel)
        zones.emplace_back(end * side, end * side, kEdgeCell, 1);
    }
    grading.knots[d] = knots_of(side / (1 + grading.mirrored[d]), zones, level);
  }
  return grading;
}

Grading grade_for_modes(const Panel& panel) {
  // The tenth mode has about so many half waves, unless many supports shorten them.
  const double supports = static_cast<double>(panel.clamps.size() + panel.frame.mounts.size());
  const double half_wave = std::max(std::sqrt(panel.size[0] * panel.size[1] / (22 + 2 * supports)),
                                    std::ranges::max(panel.size) / (12 + supports));
  Grading grading;
  for (const int d : {0, 1}) {
    std::vector<Zone> zones{{0, panel.size[d], 0.7 * half_wave}};
    add_supports(panel, d, {}, INFINITY, 1.5, zones);
    grading.knots[d] = knots_of(panel.size[d], zones, 1);
  }
  return grading;
}

}  // namespace hailpinn
