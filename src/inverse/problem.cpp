#include "inverse/problem.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "physics/catalogue.hpp"

namespace hailpinn {
namespace {

constexpr int kFewestSamples = 8;

}  // namespace

void remove_spikes(Problem& problem, std::span<const Spike> spikes) {
  for (const auto& [record, signal, sample] : spikes)
    problem.records[record].signals[signal].values[sample] = kNotKnown;
}

Unknown typed_unknown(const System& system, Term term) {
  const NamedLaw* named = find_in_catalogue(system.formula->text);
  if (!named) return {term};
  const auto found = named->bounds.find(std::string(system.name(term)));
  return found == named->bounds.end() ? Unknown{term, 0}
                                      : Unknown{term, found->second[0], found->second[1]};
}

bool is_bare(const Problem& problem) {
  const auto exact = [](const Signal& each) {
    return each.gain_sd == 0 && each.offset_sd == 0 && !each.drifts;
  };
  const auto ideal = [&](const Record& each) {
    return each.u0_sd == 0 && each.v0_sd == 0 && each.mass_sd == 0 &&
           (!each.mass || each.mass == problem.system.mass) && each.filter.order == 0 &&
           each.ringing == 0 && each.load_noise == 0.0 && std::ranges::all_of(each.signals, exact);
  };
  return !problem.system.formula && problem.system.gravity == 0 && problem.mass_sd == 0 &&
         problem.gravity_sd == 0 && std::ranges::all_of(problem.records, ideal) &&
         std::ranges::all_of(problem.unknown, [](const Unknown& each) { return each.sd == 0; });
}

void check_terms(const Problem& problem) {
  if (problem.unknown.empty()) throw InputError("system.unknown names no term to identify");
  for (const Unknown& unknown : problem.unknown) {
    const std::string_view name = problem.system.name(unknown.term);
    if (std::ranges::count(problem.unknown, unknown.term, &Unknown::term) > 1) {
      throw InputError(formatted("system.unknown names {} twice", name));
    }
    if (!(unknown.lower < unknown.upper)) {
      throw InputError(
          formatted("the lower bound of {} must be under its upper bound; to fix "
                    "the coefficient, give it in system.terms",
                    name));
    }
  }
  if (problem.has(kHysteresisTerm)) {
    throw InputError(
        "a law with bouc_wen cannot be identified: type it as system.force, with z in "
        "system.states");
  }
}

void check_record(const Problem& problem, const Record& record) {
  const auto refuse = [&](std::string_view why) {
    throw InputError(formatted("{}: {}", record.name, why));
  };
  const auto finite = [](double value) { return std::isfinite(value); };
  if (record.signals.empty()) refuse("it has no displacement, velocity, acceleration or force");
  const auto fewest =
      record.test ? kStartSamples + 1 : kFewestSamples + std::ssize(problem.unknown);
  for (const Signal& signal : record.signals) {
    const std::string_view name = kChannelNames[static_cast<int>(signal.channel)];
    const auto count = std::ranges::count_if(signal.values, finite);
    if (signal.newtons && signal.channel == Channel::force && !record.mass && !problem.system.mass)
      refuse("its force is in newtons, so the mass that it acts on is needed: give system.mass");
    if (signal.values.size() != record.time.size()) refuse("its columns differ in length");
    if (count < fewest) {
      refuse(formatted("its {} has {} samples, and at least {} are needed", name, count, fewest));
    }
    const double first = *std::ranges::find_if(signal.values, finite);
    if (std::ranges::none_of(signal.values, [&](double x) { return finite(x) && x != first; })) {
      refuse(formatted("its {} never changes", name));
    }
  }
  if (!record.load.empty() && !problem.has(kLoadTerm)) {
    refuse(
        "it has a load, but the law has no load term: add \"load\" to system.unknown, or give "
        "its coefficient in system.terms");
  }
  if (!record.load.empty() && std::ranges::count_if(record.load, finite) < 2) {
    refuse("its load has fewer than 2 samples");
  }
  if (record.load.empty() && record.load_noise != 0.0) refuse("load_noise is given, but no load");
  if (record.filter.phaseless && 2 * record.filter.cutoff * usual_step(record.time) >= 1) {
    refuse(formatted("a digital filter at {:g} Hz needs over twice as many samples a second",
                     record.filter.cutoff));
  }
  if (problem.system.unilateral() && record.load.empty() && record.u0.value_or(0) == 0) {
    if (record.v0 && *record.v0 <= 0) refuse("the impact speed v0 must be positive");
    if (!record.v0 && record.signals[0].channel > Channel::velocity) {
      refuse("an impact recorded by acceleration or force alone needs its speed: give v0");
    }
  }
}

void check_fitted(const Problem& problem) {
  if (std::ranges::all_of(problem.records, &Record::test)) {
    throw InputError("there is no record to fit");
  }

  const auto loaded = [](const Record& record) { return !record.test && !record.load.empty(); };
  if (problem.seeks(kLoadTerm) && std::ranges::none_of(problem.records, loaded)) {
    throw InputError("system.unknown names load, but no fitted record has a load column");
  }
}

void check(const Problem& problem) {
  check_terms(problem);
  for (const Record& record : problem.records) check_record(problem, record);
  check_fitted(problem);
}

}  // namespace hailpinn
