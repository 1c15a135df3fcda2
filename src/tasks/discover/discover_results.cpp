#include "tasks/discover/discover_results.hpp"

#include "base/text.hpp"
#include "physics/response.hpp"
#include "tasks/common/system_setup.hpp"

namespace hailpinn {
namespace {

std::vector<std::string> names_of(const std::vector<Term>& terms) {
  std::vector<std::string> names(terms.size());
  std::ranges::transform(terms, names.begin(), [](Term term) { return kTerms[term].name; });
  return names;
}

}  // namespace

void add_discovery(Result& result, const Discovery& found, const Problem& problem,
                   const std::optional<Truth>& truth) {
  const Axis terms{"term", found.path.terms.size(), names_of(found.path.terms)};
  Array coefficients{"discovery/coefficient",
                     {{"rank", found.candidates.size()}, terms},
                     {},
                     "those of the term's coefficient"};
  std::vector<std::string> laws;
  std::vector<double> bits, misfits;
  for (const Candidate& candidate : found.candidates) {
    laws.push_back(join(names_of(candidate.terms), " + "));
    bits.push_back(candidate.extra_bits);
    misfits.push_back(candidate.rmse);
    for (const Term term : found.path.terms) {
      const size_t j = std::ranges::find(candidate.terms, term) - candidate.terms.begin();
      coefficients.values.push_back(j < candidate.terms.size() ? candidate.coefficients[j]
                                                               : kNotKnown);
    }
  }
  const std::string units = "those of the first channel";
  result.add("law", laws[0]);
  result.add("runners_up.law", std::vector(laws.begin() + 1, laws.end()));
  result.add("runners_up.extra_bits", std::vector(bits.begin() + 1, bits.end()), "bit");
  result.add("runners_up.rmse", std::vector(misfits.begin() + 1, misfits.end()), units);
  result.arrays.push_back(std::move(coefficients));
  result.add_series("discovery/extra_bits", "rank", bits, "bit");
  result.add_series("discovery/rmse", "rank", misfits, units);

  Array shares{"discovery/lasso_share", {{"knot", found.path.shares.size()}, terms}, {}, "1"};
  for (const auto& knot : found.path.shares)
    shares.values.insert(shares.values.end(), knot.begin(), knot.end());
  result.arrays.push_back(std::move(shares));
  result.add_series("discovery/lasso_penalty", "knot", found.path.penalties, "1");

  if (!truth) return;
  result.add("right_terms", std::ranges::all_of(problem.unknown, [&](const Unknown& each) {
               return found.chosen.system.law.has(each.term) == truth->system.law.has(each.term);
             }));
}

void add_learned(Result& result, const Identification& found) {
  constexpr int kSpeeds = 41;
  const Law& law = found.system.law;
  const ForceNetwork& network = *law.network;
  const ForceCurve& curve = found.force_curve;
  const double mass = found.system.mass.value_or(1);

  // The energy of the whole force at rest, by Simpson's rule from u = 0.
  const auto stored = [&](double u) {
    constexpr int kPanels = 64;
    Law formulas = law;
    formulas.coefficients[kPotentialTerm] = 0;
    double sum = 0;
    for (int i = 0; i <= kPanels; ++i)
      sum += (i % kPanels == 0 ? 1 : 2 + 2 * (i % 2)) * formulas.contact_force({u * i / kPanels});
    return law.coefficients[kPotentialTerm] * network.potential(u) + sum * u / (3 * kPanels);
  };
  std::vector<double> energies, speeds(kSpeeds);
  double widest = 0, peak = 0;
  for (size_t i = 0; i < curve.u.size(); ++i) {
    energies.push_back(mass * stored(curve.u[i]));
    widest = std::max(widest, curve.high[i] - curve.force[i]);
    peak = std::max(peak, std::abs(curve.force[i]));
  }
  result.add("network.units", int64_t{std::ssize(network.units)});
  result.add("network.band", widest / peak, "1");
  result.add_series("force_curve/potential", "point", energies, found.system.mass ? "J" : "J/kg");
  if (!law.has(kDissipationTerm)) return;

  for (int k = 0; k < kSpeeds; ++k)
    speeds[k] = network.fastest * (2 * grid_time(1, k, kSpeeds) - 1);
  Array damping{"force_curve/damping",
                {{"point", curve.u.size()}, {"speed", kSpeeds}},
                {},
                force_units(found.system)};
  for (const double u : curve.u) {
    for (const double v : speeds)
      damping.values.push_back(mass * (law.contact_force({u, v}) - law.contact_force({u})));
  }
  result.add_series("force_curve/v", "speed", speeds, "m/s");
  result.arrays.push_back(std::move(damping));
}

}  // namespace hailpinn
