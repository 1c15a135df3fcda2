#pragma once

// A law that was typed as expressions, in newtons and not per unit mass.

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace hailpinn {

struct FormulaText {
  std::string force;
  std::map<std::string, std::string> states;  // the rate of each, by name
  // What slows the striker, times its first mass, where that is not the force: a crushing stone
  // loses mass, and its debris presses on the target too.
  std::string braking;

  auto operator<=>(const FormulaText&) const = default;
};

struct Formula {
  // Its inputs are these, then the states in the order of their names, then the parameters.
  enum Input { u, v, t, load, u_max, v0, mass, first_state };
  static constexpr int kMostStates = 13, kMostParameters = 64;

  FormulaText text;
  std::vector<std::string> parameters;  // those that it uses
  bool remembers = false;               // it uses u_max
  // Writes the force, the braking force and the rate of each state. Any thread may call it.
  std::function<void(double* outputs, const double* inputs)> evaluate;
};

}  // namespace hailpinn
