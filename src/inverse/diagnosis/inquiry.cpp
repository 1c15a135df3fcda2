#include "inverse/diagnosis/inquiry.hpp"

#include "base/interrupt.hpp"
#include "inverse/diagnosis/suspects.hpp"

namespace hailpinn {
namespace {

using Place = Ranking::Place;

constexpr FitBudget kTrial{.rounds = 3, .steps = 12, .function_tolerance = 1e-3, .restarts = false};
constexpr int kMostRounds = 8;
constexpr size_t kLawsTried = 3;

class Inquiry {
 public:
  Inquiry(Ranking& ranking, const LawSearch& search, const Findings& given)
      : ranking_(ranking), search_(search), searched_{given} {}

  // A filter, a mode or noise in the load takes ten times as long to try as the others.
  void try_suspects(const Place& from, bool dynamic, size_t count) {
    const std::vector<const Place*> laws = leaders(from.findings(), count);
    for (const Findings& suspect : suspects(from.attempt.setup)) {
      const Findings& now = from.findings();
      if (dynamic != (suspect.filter != now.filter || suspect.modes != now.modes ||
                      suspect.load_noise != now.load_noise))
        continue;
      for (const Place* law : laws) {
        if (!find(*law, suspect)) try_on(*law, suspect);
      }
    }
  }

  void add_effects(bool thorough) {
    const Place* before = ranking_.places(searched_.data())[0];
    for (int round = 0, idle = 0; round < kMostRounds && idle < 2;
         ++round, before = &ranking_.best()) {
      const auto settled = [&] { return ranking_.best().settled(); };
      const Findings& rig = before->findings();
      try_suspects(*before, false,
                   rig.modes + rig.filter.order + rig.load_noise > 0 ? kLawsTried : 3 * kLawsTried);
      if (thorough || !settled())
        try_suspects(*before, true, settled() ? 1 : kLawsTried + (rig.modes == 0));
      for (const Place* each : ranking_.places()) {
        if (each->findings().filter.order == 0) continue;
        if (ranking_.bits(*each) < ranking_.bits(*before)) best_variant(each);
        break;
      }
      if (ranking_.best().findings() == before->findings()) return;
      if (settled()) continue;
      search(ranking_.best(), false);
      // Effects that each gain so little would not stay.
      idle = ranking_.best().misfit() > 0.8 * before->misfit() ? idle + 1 : 0;
    }
  }

  // The best law once no effect is left that it can do without.
  const Place* conclude() {
    const Place* best = without_needless_effects(&ranking_.best());
    // No other law is wanted if the one that was asked for leaves only noise.
    while (!(best->asked() && best->settled()) && search(*best, true))
      best = without_needless_effects(best_variant(ranking_.places(&best->findings())[0]));
    return best;
  }

 private:
  // Typed laws come first, since sets of terms that fit alike are much the same law.
  [[nodiscard]] std::vector<const Place*> leaders(const Findings& rig, size_t count) const {
    std::vector<const Place*> laws;
    for (size_t sets = 0; const Place* each : ranking_.places(&rig)) {
      if (each->asked() || (laws.size() < count && (each->rival >= 0 || sets++ < 1)))
        laws.push_back(each);
    }
    return laws;
  }

  const Place* find(const Entrant& law, const Findings& rig) {
    for (const Place* each : ranking_.places(&rig)) {
      if (each->law == law.law && each->name_bits == law.name_bits) return each;
    }
    return nullptr;
  }

  // Null if the law runs away there.
  const Place* try_on(const Entrant& law, const Findings& rig) try {
    check_interrupt();
    if (rig != law.findings()) {
      Attempt trial = on_rig(law.attempt, rig, kTrial);
      if (drifts_too_far(trial.setup, trial.fit.estimate)) return nullptr;
      ranking_.enter({std::move(trial), law.law, law.rival, law.name_bits});
    }
    return find(law, rig);
  } catch (const Failure&) {
    return nullptr;
  }

  // False if the laws have been searched on that rig already, or all run away on it.
  bool search(const Place& on, bool in_full) try {
    if (std::ranges::contains(searched_, on.findings())) return false;
    if (in_full) searched_.push_back(on.findings());
    ranking_.enter_all(search_(on.attempt, in_full));
    return true;
  } catch (const Failure&) {
    return false;
  }

  const Place* best_variant(const Place* best) {
    for (const Place* before = nullptr; std::exchange(before, best) != best;) {
      for (const Findings& variant : variants(before->attempt)) {
        const Place* other = find(*before, variant);
        if (!other) other = try_on(*before, variant);
        if (other && ranking_.bits(*other) < ranking_.bits(*best)) best = other;
      }
    }
    return best;
  }

  const Place* without_needless_effects(const Place* best) {
    for (const Findings& lesser : acquittals(best->findings(), searched_[0])) {
      try_on(*best, lesser);
      const std::vector<const Place*> all = ranking_.places(&lesser);
      if (all.empty()) continue;
      const bool one_of_many = lesser.modes > 0 && lesser.modes < best->findings().modes;
      // A mode can stand in for part of a filter.
      const Place* without = lesser.modes < best->findings().modes ? best_variant(all[0]) : all[0];
      if (ranking_.bits(*without) < ranking_.bits(*best) ||
          (!one_of_many && !is_clear_gain(without->misfit(), best->misfit())))
        return without_needless_effects(without);
    }
    return best;
  }

  Ranking& ranking_;
  const LawSearch& search_;
  std::vector<Findings> searched_;  // the first is what the study gives
};

}  // namespace

bool is_clear_gain(double misfit_without, double misfit_with) {
  return misfit_without >= std::numbers::sqrt2 * misfit_with;
}

bool shows_plain_effect(Ranking& ranking) {
  const Place& first = ranking.best();
  const LawSearch none;
  Inquiry(ranking, none, first.findings()).try_suspects(first, false, 1);
  return &ranking.best() != &first;
}

const Place* inquire(Ranking& ranking, const LawSearch& search, const Findings& given,
                     bool thorough) {
  Inquiry inquiry(ranking, search, given);
  inquiry.add_effects(thorough);
  return inquiry.conclude();
}

std::optional<Problem> excerpt(const Problem& problem, const Setup& setup) {
  constexpr size_t kMostRecords = 6;
  constexpr double kHalfCycles = 40, kFewestSamples = 2000,
                   kMostSamples = 6000;  // in all records together
  const size_t count = setup.tracks.size(), kept = std::min(count, kMostRecords);
  std::vector<const Record*> fitted;
  for (const Record& each : problem.records) {
    if (!each.test) fitted.push_back(&each);
  }
  std::vector<std::pair<size_t, size_t>> parts;  // records, and how many of their samples
  bool whole = kept == count;
  for (size_t k = 0; k < kept; ++k) {
    const size_t r = kept == 1 ? 0 : k * (count - 1) / (kept - 1), all = fitted[r]->time.size();
    const Track& track = setup.tracks[r];
    const double wanted =
        std::clamp(kHalfCycles * track.half_cycle / track.step, kFewestSamples, kMostSamples) /
        std::sqrt(kept);
    parts.emplace_back(r, setup.system.unilateral() || 2 * wanted > static_cast<double>(all)
                              ? all
                              : static_cast<size_t>(wanted));
    whole &= parts.back().second == all;
  }
  if (whole) return std::nullopt;
  Problem part = problem;
  part.records.clear();
  for (const auto& [r, samples] : parts) {
    Record& record = part.records.emplace_back(*fitted[r]);
    record.time.resize(samples);
    if (!record.load.empty()) record.load.resize(samples);
    for (Signal& signal : record.signals) signal.values.resize(samples);
  }
  return part;
}

}  // namespace hailpinn
