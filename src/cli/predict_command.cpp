#include <iostream>

#include "base/error.hpp"
#include "base/format.hpp"
#include "cli/arguments.hpp"
#include "cli/csv_writer.hpp"
#include "cli/predict_laws.hpp"
#include "cli/predict_loads.hpp"
#include "forward/error_estimate.hpp"
#include "forward/predictor.hpp"
#include "records/number_list.hpp"
#include "saved/deeponet_arrays.hpp"
#include "saved/model_arrays.hpp"

namespace hailpinn {
namespace {

constexpr int kMostPoints = 10'000'000;

// Calls `use` on one batch of speeds after another.
void for_speeds(const Arguments& arguments, const Family& family, const NumberSink& use) {
  const auto listed = arguments.find<std::vector<double>>("v0");
  const auto file = arguments.find<std::string>("v0-file");
  if (listed) use(*listed);
  if (file) read_number_list(*file, Listed::speeds, use);
  if (listed || file) return;
  if (family.low != family.high) throw InputError("give the speeds with --v0 or --v0-file");
  use({&family.low, 1});
}

Predictor::Grid read_grid(const Arguments& arguments, const Family& family) {
  Predictor::Grid grid{arguments.find<int>("points").value_or(200),
                       arguments.find<double>("duration")};
  if (grid.points < 2 || grid.points > kMostPoints) {
    throw InputError(formatted("--points must be from 2 to {}", kMostPoints));
  }
  if (grid.duration && !(*grid.duration > 0 && std::isfinite(*grid.duration))) {
    throw InputError("--duration must be a number above 0");
  }
  if (const auto file = arguments.find<std::string>("times-file")) {
    if (arguments.has("points") || grid.duration)
      throw InputError("--times-file replaces --points and --duration");
    read_number_list(*file, Listed::times, [&](std::span<const double> times) {
      grid.times.insert(grid.times.end(), times.begin(), times.end());
    });
    const auto [first, last] = std::ranges::minmax(grid.times);
    if (first < 0)
      throw InputError(formatted("{}: times must be at least 0, not {}", *file, first));
    grid.duration = last;
  }
  if (!grid.duration) grid.duration = family.duration;
  return grid;
}

// Refuses a speed whose curve the model cannot vouch for.
class Gate {
 public:
  Gate(const SavedModel& saved, Surrogate& surrogate, std::optional<double> duration,
       double tolerance)
      : saved_(saved), surrogate_(surrogate), duration_(duration), tolerance_(tolerance) {}

  void check(double v0) {
    const Model& model = saved_.model;
    const Family& family = model.family;
    if (!std::isfinite(v0) || (model.system.unilateral() && family.u0 == 0 && v0 <= 0)) {
      throw InputError(formatted("a speed must be finite and, for an impact, above 0, not {}", v0));
    }
    const bool inside = model.frame.covers(v0);
    if (inside && duration_ == family.duration && saved_.error_estimate <= tolerance_) return;
    // Say first if it is the duration that the model cannot reach.
    if (inside) surrogate_.respond(v0, duration_);
    const double error = estimate_error(surrogate_, v0, duration_).displacement;
    if (error <= tolerance_) return;
    const std::string remedy =
        inside ? "train a better model"
               : formatted(
                     "it was trained on {} to {} m/s, so train with conditions.v0 = {{ from = {}, "
                     "to = {} }}",
                     family.low, family.high, std::min(v0, family.low), std::max(v0, family.high));
    throw Failure(formatted(
        "at v0 = {} m/s the model's estimated error is {:.2g}, over the tolerance of {:.2g}: {}{}",
        v0, error, tolerance_, remedy, error < 0.1 ? ", or accept more with --tolerance" : ""));
  }

 private:
  const SavedModel& saved_;
  Surrogate& surrogate_;
  std::optional<double> duration_;
  double tolerance_;
};

}  // namespace

int predict_command(const Words& words) {
  Arguments arguments("hailpinn predict FILE.h5 --v0 SPEED... [options]");
  auto add = arguments.add();
  add("run", options::value<int64_t>()->value_name("N"), "which run's model, if there are several");
  add("v0", options::value<std::vector<double>>()->multitoken()->value_name("SPEED..."), "in m/s");
  add("v0-file", options::value<std::string>()->value_name("FILE"), "a column of speeds");
  add("points", options::value<int>()->value_name("N"), "even times per curve (200)");
  add("duration", options::value<double>()->value_name("T"),
      "in s; by default as in training, or until separation");
  add("times-file", options::value<std::string>()->value_name("FILE"),
      "a column of times, in place of both");
  add("summary", "print contact time, peaks and restitution in place of curves");
  add("tolerance", options::value<double>()->value_name("E"),
      "the largest estimated error to accept; by default the model's own");
  add_law_options(arguments);
  add_load_options(arguments);
  if (!arguments.parse(words, 1)) return kAllOk;
  if (has_law_option(arguments)) return predict_laws(arguments, read_grid(arguments, {}));
  if (asks_for_loads(arguments)) return predict_loads(arguments, read_grid(arguments, {}));
  if (holds_deeponet(arguments.files()[0], arguments.find<int64_t>("run")))
    return predict_laws(arguments, read_grid(arguments, {}));

  const SavedModel saved = read_model(arguments.files()[0], arguments.find<int64_t>("run"));
  const Family& family = saved.model.family;
  const Predictor::Grid grid = read_grid(arguments, family);
  const double own = saved.tolerance.value_or(std::fmin(kUsableError, 2 * saved.error_estimate));
  const double tolerance = arguments.find<double>("tolerance").value_or(own);
  if (!(tolerance > 0)) throw InputError("--tolerance must be above 0");
  // The estimate that would vouch for each curve has then been proved wrong.
  if (saved.tested_error > 2 * std::max(tolerance, saved.error_estimate)) {
    throw Failure(formatted(
        "the model's error against the reference solver is {:.2g}, over the tolerance of {:.2g}: "
        "train a better model",
        saved.tested_error, tolerance));
  }
  Surrogate surrogate(saved.model);

  // Every speed is checked before any is printed.
  Gate gate(saved, surrogate, grid.duration, tolerance);
  double fastest = 0;
  for_speeds(arguments, family, [&](std::span<const double> speeds) {
    for (const double v0 : speeds) {
      gate.check(v0);
      if (std::abs(v0) > std::abs(fastest)) fastest = v0;
    }
  });
  if (saved.law.measured() &&
      saved.law.beyond(surrogate.respond(fastest, grid.duration).summary().peak_displacement)) {
    std::cerr << formatted(
        "hailpinn: at {} m/s the result lies beyond the {:.3g} m that the law was measured on\n",
        fastest, saved.law.reach());
  }

  if (arguments.has("summary")) {
    CsvWriter csv("v0,contact_time,peak_displacement,peak_deceleration,peak_force,restitution");
    for_speeds(arguments, family, [&](std::span<const double> speeds) {
      for (const double v0 : speeds) {
        const Summary s = surrogate.respond(v0, grid.duration).summary();
        csv.row({v0, s.contact_time, s.peak_displacement, s.peak_deceleration, s.peak_force,
                 s.restitution});
      }
    });
    return kAllOk;
  }
  Predictor predictor(surrogate, grid, std::min(own, tolerance) / 2);
  CsvWriter csv("v0,t,u,v,a,force");
  for_speeds(arguments, family, [&](std::span<const double> speeds) {
    predictor.predict(speeds, [&](double v0, std::span<const Sample> curve) {
      for (const Sample& s : curve) csv.row({v0, s.t, s.u, s.v, s.a, s.force});
    });
  });
  return kAllOk;
}

}  // namespace hailpinn
