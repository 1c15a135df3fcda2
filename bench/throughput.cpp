// Seconds per step and scenario, for a batch of seeds. throughput.py sets these beside JAX's.
//
//   bench_throughput adam|lm cuda|torch-cpu|cpu SCENARIOS STEPS REPEATS

#include <iostream>

#include "device/batch.hpp"
#include "forward/train.hpp"
#include "physics/presets.hpp"

namespace hailpinn {
namespace {

// All that training does, its error estimates included.
double seconds_for(const Recipe& recipe, Engine* engine, int scenarios) {
  System system = preset("soft").system;
  system.contact = Contact::bonded;
  const auto train_one = [&](uint64_t seed, Device* device) {
    train({.system = system,
           .family = {0, 2, 6, 2.4e-3},
           .recipe = recipe,
           .seed = seed,
           .device = device});
  };
  const Stopwatch watch;
  if (engine) run_batch(*engine, scenarios, [&](int i, Device& device) { train_one(i, &device); });
  for (int i = 0; !engine && i < scenarios; ++i) train_one(i, nullptr);
  return watch.seconds();
}

int measure(const std::string& optimiser, const std::string& device, int scenarios, int steps,
            int repeats) {
  const std::unique_ptr<Engine> engine(device == "cpu" ? nullptr
                                                       : hailpinn_open_torch(device == "cuda", 0));
  if (!engine && device == "cuda") {
    std::cerr << "there is no GPU\n";
    return 1;
  }
  Recipe recipe = optimiser == "adam" ? published_recipe()
                                      : Recipe{.architecture = Architecture::dense,
                                               .width = 10,
                                               .depth = 3,
                                               .tolerance = std::nullopt};
  recipe.epochs = 2;
  seconds_for(recipe, engine.get(), scenarios);  // loads the kernels, and fills the memory pools
  recipe.epochs = steps;
  for (int i = 0; i < repeats; ++i)
    std::cout << seconds_for(recipe, engine.get(), scenarios) / scenarios / steps << '\n';
  return 0;
}

}  // namespace
}  // namespace hailpinn

int main(int argc, char** argv) try {
  if (argc != 6)
    throw std::invalid_argument("give adam|lm cuda|torch-cpu|cpu SCENARIOS STEPS REPEATS");
  return hailpinn::measure(argv[1], argv[2], std::stoi(argv[3]), std::stoi(argv[4]),
                           std::stoi(argv[5]));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
