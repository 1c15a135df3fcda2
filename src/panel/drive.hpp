#pragma once

// What presses on the disc: a stone, or a load.

#include "panel/laminate.hpp"
#include "panel/shot.hpp"
#include "panel/stone.hpp"

namespace hailpinn {

class Drive {
 public:
  // It refers to the impact.
  Drive(const Impact& impact, const Laminate& laminate);

  // Of the disc over the next step.
  [[nodiscard]] double radius(double h) const;
  // Gives the force at its end.
  double step(double h, const Give& give);

  [[nodiscard]] double time() const { return time_; }
  // Since the last event that needs the finest steps.
  [[nodiscard]] double calm() const { return time_ - event_; }
  // Whether the first contact, or the load, has done its part.
  [[nodiscard]] bool spent() const;
  void report(ShotResult& result) const;

 private:
  const Impact& impact_;
  std::optional<Stone> stone_;
  double ply_, load_end_, time_ = 0, event_ = 0, peak_ = 0;
  double contact_time_ = NAN, exit_speed_ = NAN;
  int contacts_ = 0;
};

// The size of an impact, from the same on a plate with no edges, which gives way like a dashpot.
struct Pulse {
  double rise;      // the time in which the force builds up
  double duration;  // that in which it delivers most of its impulse
  double end;       // by then it is over
  double radius;    // of the disc at the peak

  Pulse(const Impact& impact, const Laminate& laminate);
};

}  // namespace hailpinn
