#pragma once

#include <functional>
#include <vector>

#include "physics/system.hpp"

namespace hailpinn {

struct Sample {
  double t, u, v, a;
  double force;  // of the contact: in N, or per unit mass when the system has no mass
};

// A solution of the equation with the law acting throughout, from any solver or network.
struct Path {
  std::function<State(double)> at;
  std::vector<double> knots;             // from 0 to its end, close enough to show every turn
  std::function<Sample(double)> sample;  // where there are forces that the terms do not know
  bool flies = false;                    // it has followed the flights too
  std::optional<double> separation;      // if it is known; a path that flies knows
};

// The first, of a unilateral contact.
std::optional<double> find_separation(const System& system, const Path& path);

Sample sample_at(const System& system, double t, const State& state, bool in_contact);

struct Summary {
  double contact_time;       // NaN without a separation
  double peak_displacement;  // the largest magnitudes
  double peak_deceleration;
  double peak_force;
  double restitution;  // exit speed over impact speed; NaN without a separation
};

// A path cut at separation and continued in free flight. `system` must outlive it.
class Response {
 public:
  // Throws Failure if there is neither a duration nor a separation, or if that flight has weight.
  Response(const System& system, Path path, std::optional<double> duration);

  [[nodiscard]] double end() const { return end_; }
  [[nodiscard]] std::optional<double> contact_time() const { return contact_time_; }
  [[nodiscard]] State state(double t) const;
  [[nodiscard]] Sample sample(double t) const { return sample(t, state(t)); }
  [[nodiscard]] Sample sample(double t, const State& state) const;
  [[nodiscard]] Summary summary() const;

 private:
  [[nodiscard]] double peak(const std::function<double(double, const State&)>& quantity) const;

  const System* system_;
  Path path_;
  std::optional<double> contact_time_;
  State exit_;
  double end_;
};

// Point `index` of `count` evenly spaced from 0 to exactly `end`.
inline double grid_time(double end, int index, int count) {
  return count < 2 ? end : end * (static_cast<double>(index) / (count - 1));
}

// With no tolerance of its own, a response is held to this relative L2 error.
inline constexpr double kUsableError = 0.05;

// The relative L2 distance in displacement, at `points` even times over the truth's duration.
double relative_l2(const Response& response, const Response& truth, int points);

}  // namespace hailpinn
