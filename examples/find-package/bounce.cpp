// Trains a surrogate of a Hertzian impact over a range of speeds, and asks it about one of them.

#include <iostream>

#include "forward/surrogate.hpp"
#include "forward/train.hpp"

int main() {
  using namespace hailpinn;
  const System contact{Law{{"hertz", 3e9}}, Contact::unilateral};  // u'' + 3e9 u^1.5 = 0
  const Trained trained = train({.system = contact, .family = {.low = 2, .high = 6}});
  Surrogate surrogate(trained.model);
  const Summary impact = surrogate.respond(5, std::nullopt).summary();
  std::cout.precision(9);
  std::cout << "peak displacement at 5 m/s: " << impact.peak_displacement << " m\n";
}
