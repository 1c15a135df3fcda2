#pragma once

// A layered rectangle and what holds it. x runs along its first side from a corner, and z from the
// struck face inward, as deflection does.

#include <array>
#include <string>
#include <vector>

namespace hailpinn {

using Place = std::array<double, 2>;

// One term of a Prony series.
struct Relaxation {
  double share;  // of the instantaneous modulus
  double time;

  bool operator==(const Relaxation&) const = default;
};

struct Layer {
  double thickness = 0;
  double young = 0;  // instantaneous
  double poisson = 0, density = 0;
  std::vector<Relaxation> prony;  // at the panel's temperature
  bool glass = false;

  // The storage modulus at an angular frequency.
  [[nodiscard]] double young_at(double rate) const;
};

enum class Edge { simply_supported, clamped, free, frame };

// An elastic pad.
struct Clamp {
  Place low, high;   // its corners
  double stiffness;  // per area
};

// A beam along each framed edge, which moves and turns with the edge.
struct EdgeFrame {
  double bending = 0, torsion = 0;  // EI and GJ
  double mass = 0;                  // per length
  std::vector<Place> mounts;        // pins, on those edges
};

struct Panel {
  Place size{};
  std::vector<Layer> layers;
  std::array<Edge, 4> edges{};  // at x = 0, x = L, y = 0 and y = W
  std::vector<Clamp> clamps;
  EdgeFrame frame;
  double backing = 0;  // pressure per deflection
  bool large = true;   // the deflection stretches it

  [[nodiscard]] Edge edge(int direction, int end) const { return edges[2 * direction + end]; }
  // Whether it is its own image about the middle of that direction.
  [[nodiscard]] bool symmetric(int direction) const;
  // The framed edge that a point lies on, as in `edges`, or -1.
  [[nodiscard]] int frame_at(const Place& at) const;
};

// Places closer than this are the same.
inline constexpr double kSamePlace = 1e-7;

}  // namespace hailpinn
