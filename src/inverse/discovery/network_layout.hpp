#pragma once

// Where the units of a learned term go, and how their weights become unknowns of a fit.

#include "inverse/setup.hpp"

namespace hailpinn {

class NetworkLayout {
 public:
  using Unit = ForceNetwork::Unit;

  // For the learned terms among the setup's unknowns that have weights there, or no units yet.
  NetworkLayout(const Setup& setup, bool odd);

  // Units of no weight: to begin with, to choose the next from, and to widen the intervals by.
  [[nodiscard]] ForceNetwork first(const Setup& setup) const;
  [[nodiscard]] std::vector<Unit> offers() const;
  [[nodiscard]] std::vector<Unit> spares() const;

  // Makes the network's weights the setup's last unknowns. Units from `first_held` on have their
  // read-outs alone sought.
  void seek(Setup& setup, ForceNetwork network, size_t first_held) const;

 private:
  // Adds `count` units side by side, `width` times as wide as their share; or only one of them.
  void add_row(std::vector<Unit>& units, ForceNetwork::Kind kind, int count, double width,
               int only = -1) const;
  [[nodiscard]] std::pair<double, double> bounds(const Unit& unit, int part) const;

  bool odd_, springs_ = false, dampers_ = false;
  std::vector<double> visited_;  // displacements, sorted; with odd symmetry, their sizes
  double low_ = 0, high_ = 0, fastest_ = 0;
};

// Gives each learned term that is sought, and has no units yet, a first few that cover the records.
// Their read-outs take its place among the unknowns, so every method can make a start.
void start_network(Setup& setup, bool odd);

Law without_spare_units(Law law);

}  // namespace hailpinn
