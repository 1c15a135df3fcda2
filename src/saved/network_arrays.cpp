#include "saved/network_arrays.hpp"

#include "base/error.hpp"
#include "saved/scalar_arrays.hpp"

namespace hailpinn {
namespace {

template <class Network, class Visit>
void network_scalars(Network& network, Visit visit) {
  visit("network_odd", network.odd, "");
  visit("network_low", network.low, "m");
  visit("network_high", network.high, "m");
  visit("network_fastest", network.fastest, "m/s");
}

}  // namespace

void add_network(Result& result, const ForceNetwork& network) {
  network_scalars(network, scalar_writer(result, "law"));
  const Axis units{"unit", network.units.size()};
  Array kinds{"law/network_kind", {units}, {}, "0 spring, 1 bend, 2 dashpot, 3 step, 4 power"};
  Array weights{"law/network_weights", {units, {"weight", 3}}, {}, "SI"};
  for (const ForceNetwork::Unit& unit : network.units) {
    kinds.values.push_back(static_cast<int>(unit.kind));
    weights.values.insert(weights.values.end(), unit.weights.begin(), unit.weights.end());
  }
  result.arrays.push_back(std::move(kinds));
  result.arrays.push_back(std::move(weights));
}

std::shared_ptr<const ForceNetwork> read_network(std::map<std::string, Array>& law,
                                                 const std::string& place) {
  const auto &kinds = law["network_kind"].values, &weights = law["network_weights"].values;
  if (kinds.empty()) return nullptr;
  ForceNetwork network;
  network_scalars(network, scalar_reader(law));
  bool sound = weights.size() == 3 * kinds.size() &&
               std::ranges::all_of(weights, [](double x) { return std::isfinite(x); });
  for (size_t k = 0; sound && k < kinds.size(); ++k) {
    const double* own = &weights[3 * k];
    sound = kinds[k] >= 0 && kinds[k] <= static_cast<int>(ForceNetwork::Kind::power) && own[2] != 0;
    if (!sound) break;
    network.units.push_back({static_cast<ForceNetwork::Kind>(kinds[k]), {own[0], own[1], own[2]}});
    sound = !network.units.back().damps() || own[0] >= 0;
  }
  if (!sound) throw InputError(place + ": its network is damaged");
  return std::make_shared<ForceNetwork>(std::move(network));
}

}  // namespace hailpinn
