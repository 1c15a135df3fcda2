#pragma once

// Records made from a known law, to measure what the estimators recover.

#include <cstdint>

#include "inverse/problem.hpp"

namespace hailpinn {

// No estimator takes this type.
struct Truth {
  System system;
  std::vector<Shot> shots;  // one record each
};

struct Synthetic {
  int samples = 300;  // from the start of the motion to its end
  std::vector<Channel> channels{Channel::displacement, Channel::velocity};
  double noise = 0;  // a share of each channel's RMS
  bool clean_acceleration = false;
  double correlation = 0;  // of the noise from one sample to the next
  double offset = 0;       // a share of each channel's RMS; the sign alternates
  double lead_in = 0;      // before first contact, as a share of the duration
  bool approach = false;   // the lead-in shows the striker in flight, and not the target at rest
  bool known_start = true;
  bool known_offsets = true;
  std::optional<double> rate;           // samples per second, in place of `samples`
  std::array<double, 4> noise_floor{};  // in SI, by channel; added in quadrature

  // A fit that is told the start is also told if there is no lead-in.
  [[nodiscard]] bool hints_lead_in() const { return !known_start || lead_in > 0; }
};

inline constexpr double kMostSyntheticSamples = 3e7;

// A record before its noise is added.
struct CleanRecord {
  Record record;
  std::vector<double> noises;  // the standard deviations, by signal
  double start = 0;            // the time at which the motion starts
};

std::vector<CleanRecord> make_clean_records(const Truth& truth, const Synthetic& synthetic);
Record add_noise(CleanRecord clean, const Synthetic& synthetic, uint64_t seed, uint64_t index);

std::vector<Record> make_records(const Truth& truth, const Synthetic& synthetic, uint64_t seed);

// Takes from a true system what is sought of it. A parameter that needs a start keeps a poor guess.
void conceal(System& system, std::span<const Unknown> unknown, uint64_t seed);

// The true system less the coefficients that are sought, without records and with them.
Problem pose_problem(const Truth& truth, std::vector<Unknown> unknown, uint64_t seed = 1);
Problem make_problem(const Truth& truth, const Synthetic& synthetic, std::vector<Unknown> unknown,
                     uint64_t seed);

}  // namespace hailpinn
