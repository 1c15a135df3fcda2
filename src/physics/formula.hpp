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

// Any thread may call it.
using MachineCode = std::function<void(double* outputs, const double* inputs)>;

// The exact partial derivatives of a formula's outputs by its inputs.
struct FormulaSlopes {
  struct Entry {
    int output, input;
  };
  std::vector<Entry> entries;  // those that are not always 0, by output
  // Writes the outputs, then each entry. One is not finite where a root or a power sets out from 0.
  MachineCode evaluate;
};

struct Formula {
  // Its inputs are these, then the states in the order of their names, then the parameters.
  enum Input { u, v, t, load, u_max, v0, mass, first_state };
  static constexpr int kMostStates = 13, kMostParameters = 64;
  static constexpr int kMostInputs = first_state + kMostStates + kMostParameters;
  // A scale multiplies a power whose exponent is not a plain number, as k does in k * u^n. The two
  // trade against each other along a line only in the scale's logarithm. A frequency stands beside
  // t in a sine or a cosine.
  enum class Kind { plain, scale, exponent, frequency };

  FormulaText text;
  std::vector<std::string> parameters;  // those that it uses
  std::vector<Kind> kinds;              // by parameter
  bool remembers = false;               // it uses u_max
  bool jumps = false;                   // it uses sign or if, and so need not be continuous
  MachineCode evaluate;                 // the force, the braking force and the rate of each state
  // They are compiled when first asked for, and live as long as the formula.
  std::function<const FormulaSlopes&()> slopes;

  [[nodiscard]] int states() const { return static_cast<int>(text.states.size()); }
};

}  // namespace hailpinn
