#include "inverse/discovery/network_layout.hpp"

#include <numeric>

namespace hailpinn {
namespace {

using Kind = ForceNetwork::Kind;
using Unit = ForceNetwork::Unit;

// A learned term that comes with units is sought as a factor, like any other.
bool awaits_units(const Law& law, const Unknown& each) {
  return is_learned(each.term) && each.weight < 0 && !law.has_units(each.term);
}

}  // namespace

NetworkLayout::NetworkLayout(const Setup& setup, bool odd) : odd_(odd) {
  for (const Unknown& each : setup.unknown) {
    if (each.weight >= 0 || awaits_units(setup.system.law, each))
      (each.term == kPotentialTerm ? springs_ : dampers_) = true;
  }
  constexpr int kPoints = 400;  // of each record, so that all count alike
  for (const Track& track : setup.tracks) {
    for (int i = 0; i < kPoints; ++i) {
      const double u = track.sketch.at(std::lerp(track.start.t, track.end, (i + 0.5) / kPoints)).u;
      visited_.push_back(odd ? std::abs(u) : u);
    }
    fastest_ = std::max(fastest_, track.speed);
  }
  std::ranges::sort(visited_);
  low_ = odd || setup.system.unilateral() ? 0 : std::min(visited_.front(), 0.0);
  high_ = std::max(visited_.back(), 0.0);
}

void NetworkLayout::add_row(std::vector<Unit>& units, Kind kind, int count, double width,
                            int only) const {
  // Halfway between an even spread and that of the samples.
  const auto at = [&](double place) {
    const double share = place / count;
    const auto rank = static_cast<size_t>(share * static_cast<double>(visited_.size() - 1));
    return std::midpoint(std::lerp(low_, high_, share), std::clamp(visited_[rank], low_, high_));
  };
  for (int i = 0; i < count && (kind == Kind::bend ? springs_ : dampers_); ++i) {
    if (only < 0 || i == only)
      units.push_back({kind, {0, at(i + 0.5), width * (at(i + 1) - at(i))}});
  }
}

ForceNetwork NetworkLayout::first(const Setup& setup) const {
  const double low = odd_ && !setup.system.unilateral() ? -high_ : low_;
  const auto& known = setup.system.law.network;
  ForceNetwork network = known ? *known : ForceNetwork{{}, odd_, low, high_, fastest_};
  const auto lacks = [&](const char* name) {
    return std::ranges::count(setup.unknown, find_term(name), &Unknown::term) == 0;
  };
  if (springs_ && lacks("u")) network.units.push_back({Kind::spring});
  add_row(network.units, Kind::bend, 4, 0.5);
  if (dampers_ && lacks("v")) network.units.push_back({Kind::dashpot});
  add_row(network.units, Kind::step, 1, 0.25);
  return network;
}

std::vector<Unit> NetworkLayout::offers() const {
  std::vector<Unit> units;
  for (const int count : {2, 5, 14}) add_row(units, Kind::bend, count, 0.5);
  for (const int end : {0, 39}) add_row(units, Kind::bend, 40, 0.5, end);
  for (const double direction : {1, -1}) add_row(units, Kind::step, 4, direction);
  for (const auto& [exponent, width] : {std::pair{0.5, 0.1}, {-0.5, 0.02}, {-0.5, 0.2}}) {
    if (dampers_) units.push_back({Kind::power, {0, exponent, width * fastest_}});
  }
  return units;
}

std::vector<Unit> NetworkLayout::spares() const {
  std::vector<Unit> units;
  add_row(units, Kind::bend, 20, 0.5, 0);
  add_row(units, Kind::bend, 4, 0.3);
  add_row(units, Kind::step, 2, 1);
  if (dampers_) units.push_back({Kind::power, {0, 0.5, 0.3 * fastest_}});
  return units;
}

// Beyond these, a unit is a corner or a parabola to the records, and its weights drift.
std::pair<double, double> NetworkLayout::bounds(const Unit& unit, int part) const {
  const double span = high_ - low_;
  if (part == 0) return {unit.damps() ? 0 : -kInfinity, kInfinity};
  if (unit.kind == Kind::power)
    return part == 1 ? std::pair{-0.5, 1.5} : std::pair{3e-3 * fastest_, fastest_};
  if (part == 1) return {odd_ ? 5e-3 * span : low_ - 0.1 * span, high_ + 0.5 * span};
  return unit.weights[2] > 0 ? std::pair{2e-3 * span, span} : std::pair{-span, -2e-3 * span};
}

void NetworkLayout::seek(Setup& setup, ForceNetwork network, size_t first_held) const {
  const auto learns = [&](Term term) { return term == kPotentialTerm ? springs_ : dampers_; };
  std::erase_if(setup.unknown,
                [&](const Unknown& each) { return is_learned(each.term) && learns(each.term); });
  for (size_t k = 0; k < network.units.size(); ++k) {
    Unit& unit = network.units[k];
    if (!learns(term_of(unit))) continue;
    setup.system.law.coefficients[term_of(unit)] = 1;
    for (int part = 0; part < (unit.hidden() && k < first_held ? 3 : 1); ++part) {
      const auto [lower, upper] = bounds(unit, part);
      unit.weights[part] = std::clamp(unit.weights[part], lower, upper);
      setup.unknown.push_back({term_of(unit), lower, upper, static_cast<int>(3 * k) + part});
    }
  }
  setup.system.law.network = std::make_shared<ForceNetwork>(std::move(network));
}

void start_network(Setup& setup, bool odd) {
  const Law& law = setup.system.law;
  if (std::ranges::none_of(setup.unknown,
                           [&](const Unknown& each) { return awaits_units(law, each); }))
    return;
  const NetworkLayout layout(setup, law.network ? law.network->odd : odd);
  layout.seek(setup, layout.first(setup), 0);
}

Law without_spare_units(Law law) {
  if (!law.network) return law;
  ForceNetwork network = *law.network;
  std::erase_if(network.units,
                [](const Unit& unit) { return unit.hidden() && unit.weights[0] == 0; });
  law.network = std::make_shared<ForceNetwork>(std::move(network));
  return law;
}

}  // namespace hailpinn
