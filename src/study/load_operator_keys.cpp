// The keys of the operator over loads.

#include "study/keys.hpp"

namespace hailpinn {

void add_load_operator_keys(Keys& keys) {
  using enum Type;
  // clang-format off
  keys.insert(keys.end(), {
    {"loads.kinds", names, "The random loads that an `fno` learns a law on.",
     std::vector<std::string>{"gust", "hits"}, {}, {"gust", "hits", "harmonic"}},
    {"loads.reach", number, "The largest displacement that they give the linearised oscillator, in "
     "m. By default, where the law is plainly nonlinear.", {}, {1e-15, 1e15}},
    {"loads.peak", number, "The largest load, in N, in place of a reach.", {}, {1e-30, 1e30}},
    {"loads.rate", number, "Samples per second; by default 20 a period.", {}, kPositive},
    {"loads.duration", number, "Of each, in s; by default about 17 periods.", {}, kPositive},
    {"loads.examples", integer, "How many are solved to learn from: 20, or 200 without the "
     "residual.", {}, {0, 100'000}},
    {"loads.tests", integer, "How many unseen ones are compared with the reference solver.",
     int64_t{200}, {1, 100'000}},
    {"train.layers", integer, "Fourier layers of an `fno`. Without this and `train.epochs`, it "
     "grows until it meets the tolerance.", {}, {1, 64}},
    {"train.filters", integer, "Channels that each of them filters.", int64_t{1}, {1, 8}},
  });
  // clang-format on
}

}  // namespace hailpinn
