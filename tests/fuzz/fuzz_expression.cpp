// Any bytes, as a typed law, must give an InputError, or compile with their derivatives and run.

#include <array>
#include <cstdint>

#include "formula/compile.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  using namespace hailpinn;
  const auto formula = compile({{data, data + size}, {{"z", "v - z"}}}, std::nullopt);
  const FormulaSlopes& slopes = formula->slopes();
  std::array<double, Formula::kMostInputs> inputs{};
  std::vector<double> outputs(3 + slopes.entries.size());
  for (const double value : {0.0, -1.5, 1e200}) {
    inputs.fill(value);
    formula->evaluate(outputs.data(), inputs.data());
    slopes.evaluate(outputs.data(), inputs.data());
  }
  return 0;
} catch (const hailpinn::InputError&) {
  return 0;
}
