#pragma once

// One impact on a panel, solved to a tolerance.

#include <optional>

#include "panel/panel.hpp"
#include "physics/system.hpp"

namespace hailpinn {

// What acts on the panel, evenly over a disc.
struct Impact {
  Place at{};
  System system;  // the stone's law; or only a load
  double v0 = 0;  // along the normal
  double stone_radius = 0;
  std::optional<double> patch_radius;  // otherwise that of the stone at its deepest indentation
  bool one_way = false;                // the stone moves as on a wall
  std::optional<double> duration;      // otherwise until the peaks have passed

  [[nodiscard]] bool has_stone() const { return system.load.shape == Load::Shape::none; }
};

struct Gauge {
  enum class Kind { strain_x, strain_y, deflection, velocity, acceleration };

  std::string name;
  Kind kind;
  Place at;
  int layer;  // from 0
  bool back;
};

// The largest principal stress on one face of a glass layer.
struct FacePeak {
  int layer = 0;
  bool back = false;
  double stress = 0, time = 0;
  Place at{};
};

// Values over the whole panel, at the crossings of x and y; y varies fastest.
struct Picture {
  std::vector<double> x, y;
  std::vector<std::vector<double>> values;

  static auto members(auto& own) { return std::tie(own.x, own.y, own.values); }
};

struct ShotResult {
  std::vector<double> time, force, deflection;  // at every step
  std::vector<std::vector<double>> gauges;      // likewise
  double peak_force = 0, peak_deflection = 0;
  std::vector<double> gauge_peaks;
  std::vector<FacePeak> faces;
  double contact_time = NAN, restitution = NAN;  // of the first contact
  int contacts = 0;
  double patch_radius = 0, indentation = 0;  // the largest
  double work = 0;                           // on the panel
  double energy_error =
      NAN;           // what is astray of it or the stone's energy, when the first contact has ended
  Picture stresses;  // the largest at any time, by face
  Picture frames;    // the deflection
  std::vector<double> frame_times;

  double mesh_error = NAN, model_error = 0;  // of the peaks, as shares
  std::string least_settled;                 // the peak that changed most

  [[nodiscard]] const FacePeak& worst_face() const {
    return *std::ranges::max_element(faces, {}, &FacePeak::stress);
  }
};

struct ShotOptions {
  double tolerance = 0.02;
  int frames = 0;
  double lowest_frequency = 0;  // if it is known
};

// Refines mesh and step together until the peaks are within the tolerance, or a finer level would
// be too large. Throws Failure if there is no answer.
ShotResult solve_shot(const Panel& panel, const Impact& impact, const std::vector<Gauge>& gauges,
                      const ShotOptions& options);

// Why even the coarsest levels would be too large; or "".
std::string too_large(const Panel& panel, const Impact& impact, const std::vector<Gauge>& gauges);

}  // namespace hailpinn
