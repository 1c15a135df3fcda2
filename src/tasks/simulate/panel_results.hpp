#pragma once

// The fields and arrays of shots at a panel.

#include "panel/shot.hpp"
#include "store/result.hpp"

namespace hailpinn {

// What is kept of a shot. One that has failed has only the reason.
struct ShotSummary {
  struct Numbers {
    double peak_force = NAN, contact_time = NAN, peak_deflection = NAN, restitution = NAN,
           contacts = NAN, indentation = NAN, patch_radius = NAN, duration = NAN,
           panel_energy = NAN, energy_error = NAN, mesh_error = NAN, error_estimate = NAN;
  } numbers;
  std::vector<FacePeak> faces;
  std::vector<double> gauge_peaks;
  std::vector<std::vector<double>> curves;  // t, force, deflection and each gauge
  std::string least_settled, failure;

  static ShotSummary of(const ShotResult& shot, int points);
  // As it is for the image of the shot about the middle of a direction.
  void mirror(const Panel& panel, int direction);

  static auto members(auto& x) {
    return std::tie(x.numbers, x.faces, x.gauge_peaks, x.curves, x.least_settled, x.failure);
  }
};

void add_panel(Result& result, const Panel& panel, const std::vector<Gauge>& gauges);
void add_shots(Result& result, const Panel& panel, const std::vector<Gauge>& gauges,
               const std::vector<ShotSummary>& shots, bool as_lists);
void add_pictures(Result& result, const ShotResult& shot);

}  // namespace hailpinn
