#include "tasks/common/fit_plan.hpp"

#include "tasks/common/result_rows.hpp"

namespace hailpinn {
namespace {

// An estimate, to the second digit of its standard deviation.
std::string measured(double value, double sd) {
  const double digits = 2 + std::floor(std::log10(std::abs(value))) - std::floor(std::log10(sd));
  return to_text(value, std::isfinite(digits) ? static_cast<int>(std::clamp(digits, 2.0, 9.0)) : 6);
}

}  // namespace

FitPlan::FitPlan(const Settings& settings, InputFiles& files, JobKind kind)
    : job_(read_identify_job(settings, files, kind)),
      options_{settings.choice<Method>("identify.method"), seed_of(settings),
               settings.get<bool>("uncertainty.correlated"),
               settings.get<bool>("uncertainty.profile")},
      curves_(settings.count("output.points") > 0),
      resampling_(settings.choice<Resampling>("uncertainty.resampling")),
      replicates_(settings.count("uncertainty.bootstrap")) {}

const Problem& FitPlan::problem() {
  Problem& problem = job_.problem;
  if (!problem.records.empty()) return problem;
  Problem made = make_problem(*job_.truth, job_.synthetic, problem.unknown, options_.seed);
  problem.records = std::move(made.records);
  if (!problem.sign_width) problem.sign_width = made.sign_width;
  problem.hinted_lead_in &= made.hinted_lead_in;
  return problem;
}

const Problem& FitPlan::fitted(const SavedFit& fit) {
  if (!fitted_) fitted_ = as_fitted(problem(), fit);
  return *fitted_;
}

void FitPlan::finish(Result& result, RunContext& context, const Identification& found) const {
  if (found.system.law.network) add_learned(result, found);
  if (job_.truth) add_scores(result, found, *job_.truth);
  if (replicates_ > 0) context.follow_up = {replicates_, to_bytes(found.fit)};
}

std::vector<double> FitPlan::part(const std::string& state, int index) {
  const auto fit = from_bytes<SavedFit>(state);
  return replicate(fitted(fit), fit, resampling_, options_.seed, index);
}

void FitPlan::gather(Result& result, const std::string& state, const Parts& parts) {
  const Problem& chosen = fitted(from_bytes<SavedFit>(state));
  const auto curve = std::ranges::find(result.arrays, "force_curve/u", &Array::path);
  add_bootstrap(result, chosen, summarise(chosen, curve->values, parts), parts);
  if (const auto failed = std::ranges::count_if(parts, [](Values each) { return each.empty(); }))
    remark(result, formatted("{} of {} bootstrap replicates failed", failed, parts.size()));
}

TableLines fit_table(const Result& result, Headlines headlines) {
  TableLines lines;
  put_fields(lines, result, {{"adequate", 0}});
  const auto* rmse = std::get_if<std::vector<double>>(result.find("rmse"));
  if (rmse && rmse->size() > 1) {
    const auto [least, most] = std::ranges::minmax(*rmse);
    line_at(lines, 0).emplace_back("rmse", to_text(Range{least, most}, 3));
  } else {
    put_fields(lines, result, {{"rmse", 3}});
  }
  put_fields(lines, result, headlines);
  std::vector<std::pair<std::string, std::string>> shown_fields;  // their prefixes and names
  for (const std::string& name : term_names(result, "estimate"))
    shown_fields.emplace_back("terms." + name + ".", name);
  for (const std::string& name : names_between(result, "rig.", ".estimate"))
    shown_fields.emplace_back("rig." + name + ".", name);
  for (size_t i = 0; const auto& [prefix, name] : shown_fields) {
    const double sd = Entry{result}.number(prefix + "sd");
    const auto shown = [&](const char* part) {
      return measured(Entry{result}.number(prefix + part), sd);
    };
    TableLine& line = line_at(lines, i++);
    line.insert(line.end(), {{"term", name},
                             {"estimate", shown("estimate")},
                             {"sd", to_text(sd, 2)},
                             {"95 % interval", shown("low") + " to " + shown("high")}});
    if (const Value* determined = result.find(prefix + "determined"))
      line.emplace_back("determined", to_text(*determined));
  }
  return lines;
}

}  // namespace hailpinn
