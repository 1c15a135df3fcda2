#pragma once

#include <cstdint>
#include <random>

namespace hailpinn {

// The numbers are part of every seeded result, so they never change.
enum class Purpose : uint32_t {
  weights = 1,
  noise = 2,
  collocation = 3,
  bootstrap = 4,
  data = 5,
  starts = 6
};

// A stream keyed by seed, purpose and index (a record or a replicate), never by method or rank.
// The distributions are spelt out because those of <random> differ between standard libraries.
class Random {
 public:
  Random(uint64_t seed, Purpose purpose, uint64_t index = 0);

  double uniform();  // in (0, 1)
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  double normal();

 private:
  std::mt19937_64 engine_;
};

}  // namespace hailpinn
