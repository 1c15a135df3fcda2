#include "base/format.hpp"
#include "physics/adaptive.hpp"
#include "physics/newmark.hpp"
#include "physics/presets.hpp"
#include "physics/trajectory.hpp"
#include "saved/law_arrays.hpp"
#include "tasks/common/outcome_report.hpp"
#include "tasks/common/panel_setup.hpp"
#include "tasks/common/result_rows.hpp"
#include "tasks/common/table_cells.hpp"
#include "tasks/simulate/panel.hpp"
#include "tasks/simulate/strikes.hpp"

namespace hailpinn {
namespace {

KeyGroup simulate_keys() {
  using enum Type;
  // clang-format off
  return {.keys = {
    {"simulate.solver", choice, "The integrator.", "adaptive", {}, {"adaptive", "newmark"}},
    {"simulate.tolerance", number, "Of each adaptive step, 1e-13 by default; or of a panel's peaks, 0.02 by "
     "default.", {}, {1e-14, 0.5}},
    {"simulate.steps", integer, "Of Newmark's method.", int64_t{2000}, {1, kMostSteps / 2.0}},
    {"hail.diameter", numbers, "Stones for `simulate` to fire, in m.", {}, {0, 1, true}},
    {"hail.speed", choice, "That of IEC 61215, or of free fall.", "iec", {}, {"iec", "terminal"}},
    {"hail.drag", number, "Drag coefficient in free fall; by default a smooth sphere's.", 0.47,
     kPositive},
    {"hail.air_density", number, "In kg/m^3.", 1.225, kPositive},
  }};
  // clang-format on
}

// The worst over the shots, against the reference solver or, failing that, twice as many steps.
class NewmarkError {
 public:
  void add(const Response& response, const System& system, const Shot& shot, int64_t steps) {
    constexpr int kPoints = 1000;
    try {
      compared_ =
          std::fmax(compared_, relative_l2(response, solve_adaptive(system, shot), kPoints));
    } catch (const TooManySteps&) {
      // At second order, the finer run has a quarter of the error.
      const Response finer = solve_newmark(system, shot, 2 * steps);
      estimated_ = std::fmax(estimated_, 4.0 / 3 * relative_l2(response, finer, kPoints));
    }
  }

  void report(Result& result) const {
    result.add("relative_l2", compared_, "1");
    if (!std::isnan(estimated_)) result.add("error_estimate", estimated_, "1");
    if (const double worst = std::fmax(compared_, estimated_); worst > kUsableError) {
      result.status = Status::not_converged;
      remark(result, formatted("the error is {:.2g}, over the usable limit of {:g}: raise "
                               "simulate.steps",
                               worst, kUsableError));
    }
  }

 private:
  double compared_ = NAN, estimated_ = NAN;
};

class Simulator final : public Plan {
 public:
  Simulator(const Settings& settings, InputFiles& files)
      : law_(read_measured_law(settings, files)),
        diameters_(settings.numbers("hail.diameter")),
        strikes_(read_strikes(settings, law_)),
        report_(settings, strikes_[0]),
        newmark_(settings.get<std::string>("simulate.solver") == "newmark"),
        as_lists_(!diameters_.empty() ||
                  std::get_if<std::vector<double>>(settings.value("conditions.v0"))),
        steps_(settings.get<int64_t>("simulate.steps")),
        tolerance_(settings.get("simulate.tolerance", kReferenceTolerance)),
        points_(curve_points(settings, strikes_.size())) {
    if (tolerance_ > 1e-2)
      settings.refuse("simulate.tolerance", "must be at most 0.01 without a panel");
    law_.system.law.sign_width = std::ranges::min(
        column(strikes_, [](const Strike& each) { return each.law.system.law.sign_width; }));
  }

  void run(Result& result, RunContext&) override {
    std::vector<Summary> summaries;
    std::vector<std::vector<Sample>> curves;
    NewmarkError error;
    for (const auto& [law, shot] : strikes_) {
      auto& curve = curves.emplace_back(points_, Sample{NAN, NAN, NAN, NAN, NAN});
      Summary& summary = summaries.emplace_back(kUnstopped);
      try {
        const Response response = newmark_ ? solve_newmark(law.system, shot, steps_)
                                           : solve_adaptive(law.system, shot, tolerance_);
        summary = response.summary();
        for (int i = 0; i < points_; ++i)
          curve[i] = response.sample(grid_time(response.end(), i, points_));
        if (law.system.unilateral() && !shot.duration && !response.contact_time())
          remark(result, formatted("at {} m/s the striker never leaves", shot.v0));
        if (newmark_) error.add(response, law.system, shot, steps_);
      } catch (const Failure&) {
        // Far beyond its range a fitted law may turn over, which leaves the smaller stones valid.
        if (diameters_.empty() || !law.measured()) throw;
      }
    }
    const auto speeds = column(strikes_, [](const Strike& each) { return each.shot.v0; });
    if (!diameters_.empty()) {
      result.add("diameter", diameters_, "m");
      result.add("mass", column(diameters_, hailstone_mass), "kg");
    }
    if (as_lists_) result.add("v0", speeds, "m/s");
    add_summaries(result, law_.system, summaries, as_lists_);
    report_.add(result, strikes_, summaries, as_lists_);
    if (newmark_) error.report(result);
    if (points_ > 0) result.add_series("curves/v0", "speed", speeds, "m/s");
    add_curves(result, law_.system, "curves", "", curves);
    add_law(result, law_.system);
    add_measurement(result, law_);
  }

 private:
  MeasuredLaw law_;
  std::vector<double> diameters_;
  std::vector<Strike> strikes_;
  OutcomeReport report_;
  bool newmark_, as_lists_;
  int64_t steps_;
  double tolerance_;
  int points_;
};

TableLine outcome_line(const Entry& entry) {
  TableLine line;
  for (const char* name : {"diameter", "v0", "contact_time"})
    put(line, name, entry.number(name), 4);
  for (const std::string_view each : kOutcomeNames) {
    const std::string name(each);
    put(line, name, entry.number(name), 4);
    if (const double low = entry.number(name + "_low"); !std::isnan(low))
      line.back().second += formatted(" ({:.4g} to {:.4g})", low, entry.number(name + "_high"));
    if (const double chance = entry.number(name + "_chance"); !std::isnan(chance)) {
      line.emplace_back(formatted("P(> {:.6g})", entry.number(name + "_limit")),
                        formatted("{:.3f}", chance));
    }
  }
  if (entry.result.find("beyond_measured"))
    line.emplace_back("range", entry.flag("beyond_measured") ? "BEYOND" : "measured");
  return line;
}

TableLines table(const Result& result) {
  if (result.find("frequencies")) return panel_table(result);
  const auto of_outcomes = [](const Field& field) {
    return field.name == "diameter" || field.name == "beyond_measured" ||
           field.name.ends_with("_chance") || field.name == "peak_force_sd";
  };
  TableLines lines;
  if (std::ranges::any_of(result.fields, of_outcomes)) {
    for (size_t i = 0; i < count_of<double>(result.find("peak_force")); ++i)
      lines.push_back(outcome_line({result, i}));
  } else {
    put_fields(lines, result, {{"v0", 6}, {"contact_time", 6}, {"peak_displacement", 6}});
    put_fields(lines, result, {{"peak_deceleration", 6}, {"peak_force", 6}, {"restitution", 6}});
    put_fields(lines, result, {{"relative_l2", 2}});
  }
  return lines;
}

std::unique_ptr<Plan> plan(const Settings& settings, InputFiles& files) {
  return has_panel(settings) ? plan_panel(settings, files) : make_plan<Simulator>(settings, files);
}

}  // namespace

Task simulate_task() {
  return {"simulate", {system_keys, simulate_keys, panel_keys}, plan, table, true};
}

}  // namespace hailpinn
