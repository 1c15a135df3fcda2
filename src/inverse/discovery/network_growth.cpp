#include "inverse/discovery/network_growth.hpp"

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "estimation/linearised.hpp"
#include "inverse/discovery/description_length.hpp"
#include "inverse/discovery/network_layout.hpp"
#include "inverse/shooting/flow.hpp"

namespace hailpinn {
namespace {

using Unit = ForceNetwork::Unit;

constexpr FitBudget kSearchBudget{
    .rounds = 3, .steps = 15, .function_tolerance = 1e-4, .restarts = false};
constexpr int kOnePass = kMostLanes - kTermLane;  // unknowns that shooting takes at once
constexpr int kMostUnknowns = kOnePass - 10;      // the rest is for spares, or units on trial
// Less than three numbers cost, since the aim is the closest curve and not the true count of units.
constexpr double kUnitBits = 8;

struct Trained {
  Setup setup;
  Fit fit;
  double deviance = 0;

  [[nodiscard]] ForceNetwork network() const {
    return *setup.law(fit.estimate.coefficients).network;
  }
};

class NetworkGrowth {
 public:
  NetworkGrowth(const Setup& setup, bool correlated)
      : layout_(setup, setup.system.law.network->odd), description_(setup, correlated) {}

  Trained grow(Trained now) {
    now.deviance = description_.weigh(now.setup, now.fit.estimate);
    if (auto freed = train(now, now.network(), now.fit.estimate.coefficients))
      now = std::move(*freed);
    Trained best = now = prune(std::move(now), false);
    // Two units may do together what neither does alone.
    for (int misses = 0, round = 0; misses < 2 && round < kMostUnknowns; ++round) {
      std::optional<Trained> larger = add(now);
      if (!larger) break;
      now = std::move(*larger);
      Trained pruned = prune(now, true);
      if (bits(pruned) < bits(best) - 1) {
        best = now = std::move(pruned);
        misses = 0;
      } else {
        ++misses;
      }
    }
    best.fit = polish(best.setup, best.fit.estimate, nullptr);
    ForceNetwork network = best.network();
    const size_t chosen = network.units.size();
    std::ranges::copy(layout_.spares(), std::back_inserter(network.units));
    return with(best, std::move(network), best.fit.estimate.coefficients, chosen);
  }

 private:
  [[nodiscard]] double bits(const Trained& trained) const {
    const auto& units = trained.setup.system.law.network->units;
    return description_.residual_bits(trained.deviance) +
           kUnitBits * static_cast<double>(std::ranges::count_if(units, &Unit::hidden));
  }

  // The setup and estimate of another network. The other terms' coefficients lead `coefficients`.
  [[nodiscard]] Trained with(const Trained& from, ForceNetwork network, Values coefficients,
                             size_t first_held) const {
    Trained next = from;
    layout_.seek(next.setup, std::move(network), first_held);
    const int plain = count_plain(next.setup.unknown);
    auto values = values_in(next.setup.system, next.setup.unknown);
    for (int j = 0; j < plain; ++j)
      values[j] =
          std::clamp(coefficients[j], from.setup.unknown[j].lower, from.setup.unknown[j].upper);
    next.fit.estimate.coefficients = std::move(values);
    return next;
  }

  std::optional<Trained> train(const Trained& from, ForceNetwork network, Values coefficients) {
    check_interrupt();
    Trained next = with(from, std::move(network), coefficients, SIZE_MAX);
    try {
      next.fit = polish(next.setup, next.fit.estimate, nullptr, kSearchBudget);
      next.deviance = description_.weigh(next.setup, next.fit.estimate);
    } catch (const Failure&) {
      return std::nullopt;
    }
    return next;
  }

  // The best of a few that promise most, each with all weights trained again.
  std::optional<Trained> add(const Trained& now) {
    constexpr size_t kTries = 3;
    constexpr double kLeastGain = 3;  // of chi-squared
    const int known = now.setup.terms();
    if (known + 3 > kMostUnknowns) return std::nullopt;
    const std::vector<Unit> offers = layout_.offers();
    const ForceNetwork network = now.network();
    std::vector<std::pair<double, Unit>> promises;
    for (size_t first = 0, room = kOnePass - known; first < offers.size(); first += room) {
      const auto batch = std::span(offers).subspan(first, std::min(room, offers.size() - first));
      ForceNetwork wide = network;
      wide.units.insert(wide.units.end(), batch.begin(), batch.end());
      const Trained trial =
          with(now, std::move(wide), now.fit.estimate.coefficients, network.units.size());
      const Linearised nearby(by_shooting(trial.setup, description_.blurred(trial.fit.estimate)));
      for (size_t i = 0; i < batch.size(); ++i) {
        std::vector<double> held = read_outs_free(now);
        held.resize(known + batch.size(), 0);
        held[known + i] = Linearised::kFree;
        const auto forecast = nearby.hold(held);
        if (!batch[i].damps() || forecast.values[known + i] > 0)
          promises.emplace_back(forecast.rise, batch[i]);
      }
    }
    std::ranges::stable_sort(promises, {}, &std::pair<double, Unit>::first);
    std::optional<Trained> best;
    for (size_t i = 0; i < std::min(kTries, promises.size()); ++i) {
      if (-promises[i].first < std::max(kLeastGain, -promises[0].first * 0.3)) break;
      ForceNetwork larger = network;
      larger.units.push_back(promises[i].second);
      auto next = train(now, std::move(larger), now.fit.estimate.coefficients);
      if (next && (!best || next->deviance < best->deviance)) best = std::move(next);
    }
    return best;
  }

  // For a forecast: a centre or width is far from linear over the steps that it would be asked for.
  static std::vector<double> read_outs_free(const Trained& now) {
    std::vector<double> held = now.fit.estimate.coefficients;
    for (size_t j = 0; j < held.size(); ++j) {
      if (now.setup.unknown[j].weight < 0 || now.setup.unknown[j].weight % 3 == 0)
        held[j] = Linearised::kFree;
    }
    return held;
  }

  // Removes units while the description shortens. The two that would be missed least are tried.
  Trained prune(Trained now, bool keep_newest) {
    while (true) {
      const Linearised nearby(by_shooting(now.setup, description_.blurred(now.fit.estimate)));
      std::vector<std::pair<Linearised::Forecast, int>> losses;
      for (int j = 0; j + 1 < now.setup.terms(); ++j) {
        const int weight = now.setup.unknown[j + 1].weight;
        if (weight < 0 || weight % 3 != 1) continue;
        std::vector<double> held = read_outs_free(now);
        held[j] = 0;
        if (keep_newest && j + 3 == now.setup.terms()) continue;
        std::vector<double> loose(held.size(), Linearised::kFree);
        std::copy_n(held.begin() + j, 3, loose.begin() + j);
        // Even with the other units free to move, it would be missed too much.
        if (description_.residual_bits(description_.deviance_change(nearby.hold(loose).rise)) >
            10 * kUnitBits)
          continue;
        losses.emplace_back(nearby.hold(held), weight / 3);
      }
      std::ranges::stable_sort(losses, {}, [](const auto& each) { return each.first.rise; });
      bool removed = false;
      for (size_t i = 0; i < std::min<size_t>(losses.size(), 2) && !removed; ++i) {
        const auto& [forecast, unit] = losses[i];
        ForceNetwork smaller = *now.setup.law(forecast.values).network;
        smaller.units.erase(smaller.units.begin() + unit);
        auto next = train(now, std::move(smaller), forecast.values);
        removed = next && bits(*next) < bits(now);
        if (removed) now = std::move(*next);
      }
      if (!removed) return now;
      keep_newest = false;
    }
  }

  NetworkLayout layout_;
  DescriptionLength description_;
};

}  // namespace

void grow_network(Setup& setup, Fit& fit, bool correlated) {
  if (!setup.learns()) return;
  Trained best = NetworkGrowth(setup, correlated).grow({setup, fit});
  setup = std::move(best.setup);
  fit = std::move(best.fit);
}

}  // namespace hailpinn
