#include "base/format.hpp"
#include "inverse/discovery/discover.hpp"
#include "tasks/common/fit_plan.hpp"
#include "tasks/common/result_rows.hpp"

namespace hailpinn {
namespace {

KeyGroup discover_keys() {
  using enum Type;
  // clang-format off
  return {.keys = {
    {"discover.runners_up", integer, "How many of the next best laws are shown.", int64_t{4},
     {0, 100}},
    {"discover.catalogue", flag, "Weigh the named laws too, for unilateral contact; by default, "
     "unless `system.unknown` is given."},
    {"discover.candidates.NAME", text, "A law to weigh, written as `system.force` is. Its "
     "`system.parameters` are rough starts."},
  }};
  // clang-format on
}

std::vector<std::string> names_of(const std::vector<Term>& terms) {
  return column<std::string>(terms, [](Term term) { return kTerms[term].name; });
}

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
    laws.push_back(candidate.name);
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
  const System &ours = found.chosen.system, &theirs = truth->system;
  const auto text = [](const System& system) {
    return system.formula ? system.formula->text : FormulaText{};
  };
  const auto alike = [&](const Unknown& each) {
    return ours.law.has(each.term) == theirs.law.has(each.term);
  };
  result.add("right_terms",
             text(ours) == text(theirs) && std::ranges::all_of(problem.unknown, alike));
}

class Discoverer final : public FitPlan {
 public:
  Discoverer(const Settings& settings, InputFiles& files)
      : FitPlan(settings, files, {.discovers = true}),
        runners_up_(settings.count("discover.runners_up")) {}

  void run(Result& result, RunContext& context) override {
    const Discovery found = discover(problem(), options_, runners_up_);
    add_identification(result, found.chosen, curves_);
    add_discovery(result, found, job_.problem, job_.truth);
    finish(result, context, found.chosen);
  }

 private:
  int runners_up_;
};

TableLines table(const Result& result) {
  TableLines lines = fit_table(result);
  // Its terms name a law of the library, but not a rival.
  const auto names = term_names(result, "estimate");
  if (result.find("law") && (names.empty() || find_term(names.back()) < 0))
    line_at(lines, 0).emplace(line_at(lines, 0).begin(), "law", Entry{result}.text("law"));
  const auto* bits = std::get_if<std::vector<double>>(result.find("runners_up.extra_bits"));
  for (size_t i = 0; bits && i < bits->size(); ++i) {
    line_at(lines, i).emplace_back("runner-up", Entry{result, i}.text("runners_up.law"));
    lines[i].emplace_back("extra bits", formatted("{:.1f}", (*bits)[i]));
  }
  return lines;
}

}  // namespace

Task discover_task() {
  return {"discover", {system_keys, fit_keys, discover_keys}, make_plan<Discoverer>, table};
}

}  // namespace hailpinn
