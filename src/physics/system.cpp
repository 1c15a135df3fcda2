#include "physics/system.hpp"

namespace hailpinn {

double System::loading_force(double u, double v) const {
  const double of_terms = mass.value_or(1) * contact_force({u, v});
  if (!formula) return of_terms;
  std::array<double, Formula::kMostInputs> inputs{u, v, 0, 0, u, v > 0 ? v : 1, mass.value_or(1)};
  std::ranges::copy(parameters, &inputs[Formula::first_state + formula->states()]);
  std::array<double, 2 + Formula::kMostStates> outputs{};
  formula->evaluate(outputs.data(), inputs.data());
  // Many a law of contact is 0 / 0 at the surface.
  return of_terms + (u == 0 && std::isnan(outputs[0]) ? 0 : outputs[0]);
}

}  // namespace hailpinn
