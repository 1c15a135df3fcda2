#include "tasks/common/load_setup.hpp"

#include "base/format.hpp"
#include "physics/adaptive.hpp"
#include "physics/load_table.hpp"
#include "records/record_source.hpp"

namespace hailpinn {
namespace {

bool reading_matters(const System& system, const Shot& shot, Spline other) try {
  constexpr double kTolerance = 1e-7;
  System twin = system;
  twin.load.table = std::make_shared<Spline>(std::move(other));
  const Response one = solve_adaptive(system, shot, kTolerance);
  const Response two = solve_adaptive(twin, shot, kTolerance);
  const double peak = one.summary().peak_force;
  return relative_l2(two, one, 1000) > kReadingTolerance ||
         std::abs(two.summary().peak_force - peak) > kReadingTolerance * peak;
} catch (const Failure&) {
  return true;
}

}  // namespace

Load read_load(const Settings& settings, InputFiles& files) {
  if (!settings.first_under("load.")) return {};
  const std::string shape = settings.has("load.file")
                                ? settings.get<std::string>("load.shape", "table")
                                : settings.get<std::string>("load.shape");
  if (shape == "half-sine") {
    return {Load::Shape::half_sine, settings.number("load.amplitude"),
            settings.number("load.start"), settings.number("load.duration")};
  }
  if (shape == "harmonic") {
    return {.shape = Load::Shape::harmonic,
            .amplitude = settings.number("load.amplitude"),
            .frequency = settings.number("load.frequency"),
            .phase = settings.number("load.phase")};
  }
  const auto file = settings.get<std::string>("load.file");
  Series series = at_key(settings, "load.file", [&] {
    return read_series(files.table(file), settings.find<std::string>("load.time"),
                       settings.find<std::string>("load.column"));
  });
  if (series.time.size() < 2) settings.refuse("load.file", "must have at least two rows");
  return {.shape = Load::Shape::table,
          .amplitude = settings.get("load.amplitude", 1.0),
          .table = std::make_shared<Spline>(
              join_rows(std::move(series.time), std::move(series.values),
                        settings.choice<Interpolation>("load.interpolation")))};
}

void check_load(const Settings& settings, const System& system, const Shot& shot) {
  const Load& load = system.load;
  const auto [first, last] = load.support();
  if (first >= *shot.duration || last <= 0) {
    settings.refuse(
        load.table ? "load.file" : "load.start",
        formatted("puts the load from {:.12g} to {:.12g} s, wholly outside the duration "
                  "from 0 to {} s; shift its times, or lengthen conditions.duration",
                  first, last, *shot.duration));
  }
  if (!load.table ||
      settings.choice<Interpolation>("load.interpolation") != Interpolation::automatic)
    return;
  auto other = other_reading(*load.table);
  if (other && reading_matters(system, shot, std::move(*other))) {
    settings.refuse("load.file",
                    "could hold corners or samples of a smooth curve, and the response depends on "
                    "which; set load.interpolation to \"linear\" or \"cubic\"");
  }
}

}  // namespace hailpinn
