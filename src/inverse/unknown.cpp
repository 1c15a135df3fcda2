#include "inverse/unknown.hpp"

namespace hailpinn {

int count_plain(std::span<const Unknown> unknown) {
  return static_cast<int>(std::ranges::count(unknown, -1, &Unknown::weight));
}

System with_values(System system, std::span<const Unknown> unknown, Values values) {
  Law& law = system.law;
  std::shared_ptr<ForceNetwork> changed;
  for (size_t j = 0; j < unknown.size(); ++j) {
    if (unknown[j].weight < 0) {
      system.number(unknown[j].term) = values[j];
      continue;
    }
    if (!changed) law.network = changed = std::make_shared<ForceNetwork>(*law.network);
    changed->weight(unknown[j].weight) = values[j];
  }
  return system;
}

std::vector<double> values_in(const System& system, std::span<const Unknown> unknown) {
  std::vector<double> values(unknown.size());
  std::ranges::transform(unknown, values.begin(), [&](const Unknown& each) {
    return each.weight < 0 ? system.number(each.term) : system.law.network->weight(each.weight);
  });
  return values;
}

void slopes_by(std::span<const Unknown> unknown, const Law& law, const TermInput& input,
               double* slopes) {
  ForceNetwork::Weights of_unit{};
  for (const Unknown& each : unknown) {
    // A unit's weights are in a row, from its read-out on.
    if (each.weight % 3 == 0 || (each.weight > 0 && &each == unknown.data()))
      of_unit = law.network->by_weights(law.network->unit_of(each.weight), input);
    *slopes++ = each.weight < 0 ? term_at(each.term, input).value : of_unit[each.weight % 3];
  }
}

}  // namespace hailpinn
