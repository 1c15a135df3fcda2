#pragma once

// What is read from a plate's fields: gauges, and the stress in the glass.

#include "panel/shot.hpp"
#include "panel/stepper.hpp"

namespace hailpinn {

// A strain or, for the other kinds, a deflection.
class GaugeReader {
 public:
  GaugeReader(const Plate& plate, const Gauge& gauge);
  [[nodiscard]] double operator()(const Stepper& stepper) const;

 private:
  int direction_;  // of a strain, or -1
  int layer_;
  Eigen::VectorXd point_, weights_;
};

// Where a clamped edge meets one that moves, a plate's stress has no bound. Each such corner comes
// with the opposite corner of a small square, within which the stress is not looked at.
std::vector<std::array<Place, 2>> singular_corners(const Panel& panel);

// The largest principal stress on each face of the glass, over the grid and over time.
class StressWatch {
 public:
  // It refers to both.
  StressWatch(const Plate& plate, PointGrid& grid);

  // Gives the largest stress at this time, as a share of the largest so far.
  double look(const Stepper& stepper, double time);
  void report(ShotResult& result) const;

 private:
  struct Face {
    FacePeak peak;
    Rows<float> highest;
    std::vector<double> stresses;  // the largest at each look
  };

  void find_strains(const Stepper& stepper, const FacePeak& face);

  const Plate& plate_;
  PointGrid& grid_;
  std::vector<Face> faces_;
  std::vector<double> times_;
  Strains strains_;
  Eigen::VectorXd potential_;
  std::array<Rows<float>, 3> values_;
  Rows<float> principal_, counted_;
};

// The largest magnitude of a signal, by a parabola through the samples about it.
double peak_of(const std::vector<double>& time, const std::vector<double>& values);

std::vector<double> derivative_of(const std::vector<double>& time,
                                  const std::vector<double>& values);

}  // namespace hailpinn
