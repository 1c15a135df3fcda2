#include "inverse/diagnosis/inquiry.hpp"

#include "base/interrupt.hpp"
#include "inverse/diagnosis/suspects.hpp"

namespace hailpinn {
namespace {

using Place = Ranking::Place;

constexpr FitBudget kTrial{.rounds = 3, .steps = 12, .function_tolerance = 1e-3, .restarts = false};
constexpr int kMostRounds = 8;
constexpr size_t kLawsTried = 4;

class Inquiry {
 public:
  Inquiry(Ranking& ranking, const LawSearch& search)
      : ranking_(ranking), search_(search), searched_{ranking.best().findings()} {}

  void add_effects(bool thorough) {
    for (int round = 0; round < kMostRounds; ++round) {
      const Place& before = ranking_.best();
      if (!(thorough && round == 0) && !before.unphysical &&
          before.attempt.misfit().share < kLeastMisfit)
        return;
      const std::vector<const Place*> laws = leaders(before.findings());
      for (const Findings& suspect : suspects(before.attempt.setup)) {
        for (const Place* law : laws) try_on(*law, suspect);
      }
      if (ranking_.best().findings() == before.findings()) return;
      settle();
    }
  }

  // An effect stays only if the misfit is far larger without it. Otherwise it may only patch a flaw
  // of every law on offer.
  const Place& clear_effects() {
    const Place* best = &ranking_.best();
    for (const Place* before = nullptr; std::exchange(before, best) != best;) {
      const double misfit = best->attempt.misfit().share;
      for (const Findings& lesser : acquittals(best->findings(), searched_[0])) {
        try_on(*best, lesser);
        const std::vector<const Place*> without = ranking_.places(&lesser);
        if (without.empty() || (ranking_.bits(*without[0]) > ranking_.bits(*best) &&
                                without[0]->attempt.misfit().share >= std::numbers::sqrt2 * misfit))
          continue;
        search(*without[0]);
        best = ranking_.places(&lesser)[0];
        break;
      }
    }
    return *best;
  }

 private:
  // Typed laws come first, since sets of terms that fit alike are much the same law.
  [[nodiscard]] std::vector<const Place*> leaders(const Findings& rig) const {
    std::vector<const Place*> laws;
    for (size_t sets = 0; const Place* each : ranking_.places(&rig)) {
      const bool asked = each->name_bits == kAskedBits;
      if (asked || (laws.size() < kLawsTried && (each->rival >= 0 || sets++ < 2)))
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
    if (rig != law.findings())
      ranking_.enter({on_rig(law.attempt, rig, kTrial), law.law, law.rival, law.name_bits});
    return find(law, rig);
  } catch (const Failure&) {
    return nullptr;
  }

  void search(const Place& on) try {
    if (std::ranges::contains(searched_, on.findings())) return;
    searched_.push_back(on.findings());
    ranking_.enter_all(search_(on.attempt));
  } catch (const Failure&) {
    return;  // every law runs away on that rig
  }

  // The best form of the new effect, and the best law with it.
  void settle() {
    for (const Place* before = nullptr;
         std::exchange(before, &ranking_.best()) != &ranking_.best();) {
      for (const Findings& variant : variants(before->findings())) {
        if (!find(*before, variant)) try_on(*before, variant);
      }
      if (&ranking_.best() == before) search(*before);
    }
  }

  Ranking& ranking_;
  const LawSearch& search_;
  std::vector<Findings> searched_;  // the first is what the study gives
};

}  // namespace

const Place* inquire(Ranking& ranking, const LawSearch& search, bool thorough) {
  Inquiry inquiry(ranking, search);
  inquiry.add_effects(thorough);
  return &inquiry.clear_effects();
}

std::optional<Problem> excerpt(const Problem& problem, const Setup& setup) {
  constexpr size_t kMostRecords = 6;
  constexpr double kHalfCycles = 40, kFewestSamples = 2000;  // in all records together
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
        std::max(kHalfCycles * track.half_cycle / track.step, kFewestSamples) / std::sqrt(kept);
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
