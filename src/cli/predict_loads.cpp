#include "cli/predict_loads.hpp"

#include "base/format.hpp"
#include "cli/csv_writer.hpp"
#include "physics/load_table.hpp"
#include "records/record_source.hpp"
#include "saved/fourier_arrays.hpp"

namespace hailpinn {
namespace {

constexpr std::array kOwnOptions{"load", "column",  "time",   "rate",
                                 "rows", "corners", "smooth", "extrapolate"};

Interpolation read_interpolation(const Arguments& arguments) {
  if (!arguments.has("smooth"))
    return arguments.has("corners") ? Interpolation::linear : Interpolation::automatic;
  if (arguments.has("corners")) throw InputError("choose --corners or --smooth");
  return Interpolation::cubic;
}

// With the time of the file at which the table has its 0.
std::pair<Spline, double> read_load_file(const Arguments& arguments, const std::string& file) {
  std::optional<std::array<size_t, 2>> rows;
  if (const auto given = arguments.find<std::vector<int64_t>>("rows")) {
    if (given->size() != 2 || std::ranges::min(*given) < 0)
      throw InputError("--rows takes two numbers from 0: the first row, and the end");
    rows = {static_cast<size_t>(given->front()), static_cast<size_t>(given->back())};
  }
  Series series = read_series_from_origin(read_table(file), arguments.find<std::string>("time"),
                                          arguments.find<std::string>("column"),
                                          arguments.find<double>("rate"), rows);
  return {
      join_rows(std::move(series.time), std::move(series.values), read_interpolation(arguments)),
      series.origin};
}

// Asks which is meant, if the table has another reading with another answer on the same samples.
void check_reading(const Spline& table, const LoadModel& model, EvenLoad load,
                   const StateHistory& motion, const std::string& file) {
  const auto other = other_reading(table);
  if (!other) return;
  load.sample(*other);
  const StateHistory twin = answer_load(model, load).motion;
  if (relative_size(twin.col(0) - motion.col(0), motion.col(0)) <= kReadingTolerance) return;
  throw InputError(file +
                   ": it could hold corners or samples of a smooth curve, and the response depends "
                   "on which; give --corners or --smooth");
}

// Throws Failure unless there is evidence for the answer.
void vouch(const Arguments& arguments, const LoadModel& model, const LoadAnswer& answer,
           const std::string& file) {
  const double tolerance = arguments.find<double>("tolerance").value_or(model.tolerance);
  // A law that was learned from is the truth, so a small residual settles it at any size.
  const bool trusted = !model.network.measured || arguments.has("extrapolate");
  const double error = model.law ? answer.estimate : model.error;
  if (!answer.novelty.empty() && !(trusted && error <= tolerance)) {
    throw Failure(formatted("{}: the load is unlike those that the operator learned: {}{}; {}",
                            file, answer.novelty,
                            model.law ? formatted("; its estimated error is {:.2g}", error) : "",
                            !model.network.measured ? "train with a larger loads.reach"
                            : trusted ? "train on such records"
                                      : "train on such records, or pass --extrapolate"));
  }
  if (!(error <= tolerance) || !std::isfinite(answer.peak)) {
    throw Failure(formatted(
        "{}: {} is {:.2g}, over the tolerance of {:.2g}: train on loads like this one{}", file,
        !model.law               ? "the operator's error on its test records"
        : model.network.measured ? "the operator's distance from the equation"
                                 : "the operator's estimated error",
        error, tolerance, error < 0.1 ? ", or accept more with --tolerance" : ""));
  }
  if (!model.law)
    std::cerr << "hailpinn: the operator has no equation, so no residual was checked\n";
}

// The table's own times, which go on at its mean spacing for a longer duration.
std::vector<double> output_times(const Arguments& arguments, const Predictor::Grid& grid,
                                 const std::vector<double>& own, double origin, double duration) {
  std::vector<double> times = grid.times;
  for (double& t : times) t -= origin;
  if (!times.empty()) return times;
  if (arguments.has("points")) {
    for (int i = 0; i < grid.points; ++i)
      times.push_back(own[0] + grid_time(duration, i, grid.points));
    return times;
  }
  const double spacing = (own.back() - own[0]) / static_cast<double>(own.size() - 1);
  const double end = own[0] + duration + 1e-6 * spacing;
  times.assign(own.begin(), std::ranges::upper_bound(own, end));
  for (int i = 1; own.back() + i * spacing <= end; ++i) times.push_back(own.back() + i * spacing);
  return times;
}

}  // namespace

void add_load_options(Arguments& arguments) {
  auto add = arguments.add();
  add("load", options::value<std::string>()->value_name("FILE"),
      "for an operator over loads: a table of time and force");
  add("column", options::value<std::string>()->value_name("NAME"),
      "its force, if there are several");
  add("time", options::value<std::string>()->value_name("NAME"),
      "its time, if that is not evident");
  add("rate", options::value<double>()->value_name("HZ"),
      "its samples per second, in place of times");
  add("rows", options::value<std::vector<int64_t>>()->multitoken()->value_name("FROM TO"),
      "its data rows from 0, end excluded");
  add("corners", "join all its rows by straight lines");
  add("smooth", "join them all by a spline");
  add("extrapolate", "accept a load beyond the records that were learned");
}

bool asks_for_loads(const Arguments& arguments) {
  if (std::ranges::any_of(kOwnOptions, [&](const char* name) { return arguments.has(name); }))
    return true;
  const auto runs = runs_with_load_model(arguments.files()[0]);
  const auto run = arguments.find<int64_t>("run");
  return run ? std::ranges::count(runs, *run) > 0 : !runs.empty() && !arguments.has("v0");
}

int predict_loads(const Arguments& arguments, const Predictor::Grid& grid) {
  const auto [model, law] = read_load_model(arguments.files()[0], arguments.find<int64_t>("run"));
  const auto file = arguments.find<std::string>("load");
  if (!file || arguments.has("v0") || arguments.has("v0-file"))
    throw InputError("an operator over loads starts at rest, and takes its load with --load FILE");
  if (!(arguments.find<double>("tolerance").value_or(1) > 0))
    throw InputError("--tolerance must be above 0");
  const auto [table, origin] = read_load_file(arguments, *file);
  const double start = table.times()[0];
  if (!grid.times.empty() && std::ranges::min(grid.times) < origin + start)
    throw InputError(formatted("--times-file: the load starts only at {} s", origin + start));
  const double duration = !grid.times.empty()
                              ? *grid.duration - origin - start
                              : grid.duration.value_or(table.times().back() - start);
  const EvenLoad load = [&] {
    try {
      return EvenLoad(table, model.network.step, duration);
    } catch (const InputError& error) {
      throw InputError(*file + ": " + error.what());
    }
  }();
  const LoadAnswer answer = answer_load(model, load);
  if (read_interpolation(arguments) == Interpolation::automatic)
    check_reading(table, model, load, answer.motion, *file);
  vouch(arguments, model, answer, *file);
  if (law.beyond(answer.peak)) {
    std::cerr << formatted(
        "hailpinn: the result lies beyond the {:.3g} m that the law was measured on\n",
        law.reach());
  }

  if (arguments.has("summary")) {
    CsvWriter("peak_displacement,rms_displacement,error_estimate")
        .row({answer.peak, std::sqrt(answer.motion.col(0).square().mean()), answer.estimate});
    return kAllOk;
  }
  CsvWriter csv(model.law ? "t,load,u,v,a,force" : "t,load,u,v");
  for (const double t : output_times(arguments, grid, table.times(), origin, duration)) {
    const State state = load.state(answer.motion, t);
    const double force = table(t);
    if (model.law) {
      csv.row({origin + t, force, state.u, state.v, -model.law->at(state, force).value,
               law.system.mass.value_or(1) * model.law->contact_force(state)});
    } else {
      csv.row({origin + t, force, state.u, state.v});
    }
  }
  return kAllOk;
}

}  // namespace hailpinn
