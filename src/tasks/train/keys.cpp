#include "tasks/train/models.hpp"

namespace hailpinn {

// The choices are in the order of the enumerations in forward/recipe.hpp.
KeyGroup train_keys() {
  using enum Type;
  const auto start = [](const Settings& settings, const Value&, InputFiles& files) {
    return read_start_model(settings, files).fingerprint;
  };
  // clang-format off
  return {.keys = {
    {"train.model", choice, "A surrogate of one system, or an operator over force laws or over "
     "loads.", "pinn", {}, {"pinn", "deeponet", "fno"}},
    {"train.recipe", choice, "A set of values for the `train` keys below.", "default", {},
     {"default", "published"}},
    {"train.tolerance", number, "Relative L2 wanted: 1e-6, or none with a fixed number of epochs.",
     {}, {0, 1, true}},
    {"train.epochs", integer, "Train one network over the whole duration for this many steps.", {},
     {1, 1e8}},
    {"train.architecture", choice, "Time alone with a read-out per speed, or time and speed.", {},
     {}, {"separable", "dense"}},
    {"train.optimiser", choice, "Levenberg-Marquardt, Adam or L-BFGS.", {}, {},
     {"lm", "adam", "lbfgs"}},
    {"train.learning_rate", number, "Of Adam; 1e-3 in both recipes.", {}, {0, 1, true}},
    {"train.width", integer, "Units per hidden layer.", {}, {2, 512}},
    {"train.depth", integer, "Hidden layers.", {}, {1, 8}},
    {"train.activation", choice, "Of the hidden units.", {}, {}, {"tanh", "swish"}},
    {"train.precision", choice, "Of the network's arithmetic in training.", {}, {},
     {"single", "double"}},
    {"train.initial_values", choice, "Rows of the loss, or built into the network.", {}, {},
     {"soft", "built-in"}},
    {"train.collocation", choice, "How the times are placed. Adaptive ones follow the residual.",
     {}, {}, {"chebyshev", "uniform", "adaptive"}},
    {"train.times", integer, "Collocation times per window and speed.", {}, {8, 20'000}},
    {"train.speeds", choice, "Points across the range, or only the listed speeds.", {}, {},
     {"continuous", "discrete"}},
    {"train.speed_count", integer, "How many speeds to take from a range.", {}, {2, 256}},
    {"train.physics", flag, "False trains on the data alone.", true},
    {"train.start", path, "A results file with a DeepONet, from whose curves marching starts."},
    {"train.start_run", integer, "Its run, if it holds several.", {}, kNotNegative},
    {"data.samples", integer, "Synthetic samples of u per training speed, from the reference "
     "solver.", int64_t{0}, {0, 20'000}},
    {"data.share", number, "The first part of the motion, which they cover evenly.", 1.0,
     {0, 1, true}},
    {"data.noise", number, "As a share of their RMS.", 0.0, kNotNegative},
    {"data.weight", number, "Of their misfit in the loss, or where the search for it starts.", 1.0,
     kPositive},
    {"data.weighting", choice, "Keep the weight, balance the gradients of data and physics, or "
     "cross-validate.", "fixed", {}, {"fixed", "balanced", "cross-validated"}},
    {"test.v0", numbers, "Speeds to compare with the reference solver after training. With none "
     "inside the range, six unseen ones are added."},
    {"test.laws", integer, "Unseen laws on which a DeepONet is compared with the reference solver; "
     "1,000 by default.", {}, {1, 1e5}},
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
  }, .fingerprints = {{"train.start", start}}};
  // clang-format on
}

}  // namespace hailpinn
