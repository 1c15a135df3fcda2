#include "panel/shot.hpp"

#include <numbers>

#include "base/error.hpp"
#include "base/format.hpp"
#include "panel/frequencies.hpp"
#include "panel/grading.hpp"
#include "panel/march.hpp"

namespace hailpinn {
namespace {

constexpr double kRefinement = 1.5, kFirstError = 0.03;
// These keep a shot within about 400 MB and a few minutes.
constexpr double kMostWaves = 400, kMostBoundary = 3200, kMostWork = 4e9, kMostSamples = 1e7;

double worst_strain(const Panel& panel, const ShotResult& result) {
  return result.worst_face().stress / panel.layers[result.worst_face().layer].young;
}

// The change of the peaks from one level to the next. A gauge that reads next to nothing is held to
// a share of what it would read at the stone.
void compare(const Panel& panel, const std::vector<Gauge>& gauges, const Pulse& pulse,
             const ShotResult& coarse, ShotResult& fine) {
  // Two levels may agree by chance, but the error hardly falls faster than this.
  fine.mesh_error = (std::isnan(coarse.mesh_error) ? kFirstError : coarse.mesh_error) / 4;
  fine.least_settled = coarse.least_settled;
  const auto weigh = [&](const std::string& name, double before, double now, double least = 0) {
    const double change = now == before ? 0 : std::abs(now - before) / std::max(now, least);
    if (change > fine.mesh_error)
      std::tie(fine.mesh_error, fine.least_settled) = std::tie(change, name);
  };
  weigh("peak_force", coarse.peak_force, fine.peak_force);
  weigh("peak_deflection", coarse.peak_deflection, fine.peak_deflection);
  weigh("peak_stress", coarse.worst_face().stress, fine.worst_face().stress);
  const double strain = worst_strain(panel, fine), depth = fine.peak_deflection;
  const std::array sizes{strain, strain, depth, depth / pulse.duration,
                         depth / (pulse.duration * pulse.rise)};
  for (size_t g = 0; g < gauges.size(); ++g) {
    weigh("sensor " + gauges[g].name, coarse.gauge_peaks[g], fine.gauge_peaks[g],
          0.03 * sizes[static_cast<int>(gauges[g].kind)]);
  }
  weigh("the energy balance", 1 + fine.energy_error, 1);
}

// What thin plies leave out. The factors bound the differences from 3D elasticity that were seen.
double model_error(const Plate& plate, const Impact& impact, const std::vector<Gauge>& gauges,
                   const Pulse& pulse, const ShotResult& result) {
  const Laminate& laminate = plate.laminate;
  const double h = laminate.struck_ply,
               wave = h * laminate.wavenumber(std::numbers::pi / pulse.rise);
  const double strain = worst_strain(plate.panel, result);
  double error = 0.003 + 0.025 * std::pow(std::min(h / pulse.radius, 1.0), 2) + 0.05 * wave * wave;
  // Beside the disc, a strain errs by as much wherever it is in the thickness.
  double magnified = 1;
  for (size_t g = 0; const Gauge& gauge : gauges) {
    const double peak = result.gauge_peaks[g++];
    if (gauge.kind <= Gauge::Kind::strain_y &&
        std::hypot(gauge.at[0] - impact.at[0], gauge.at[1] - impact.at[1]) < 1.3 * pulse.radius)
      magnified = std::max(magnified, strain / std::max(peak, 0.3 * strain));
  }
  error *= magnified;
  if (plate.panel.large && !laminate.cores.empty())
    error += (laminate.deflections > 1 && !laminate.tilts ? 4 : 1.5) * strain;
  const double squeeze =
      laminate.ignored_squeeze * result.peak_force / (std::numbers::pi * std::pow(pulse.radius, 2));
  return error + (squeeze > 0
                      ? squeeze / (impact.has_stone() ? result.indentation : result.peak_deflection)
                      : 0);
}

class Refinement {
 public:
  Refinement(const Panel& panel, const Impact& impact, const std::vector<Gauge>& gauges)
      : laminate(panel), pulse(impact, laminate), panel_(panel), impact_(impact), gauges_(gauges) {}

  Laminate laminate;
  Pulse pulse;

  [[nodiscard]] std::string excess(double level, double duration) const {
    const Grading grading = grade(level);
    const auto nx = static_cast<double>(grading.knots[0].size() + 4),
               ny = static_cast<double>(grading.knots[1].size() + 4);
    if (std::max(nx, ny) > kMostWaves)
      return formatted("{:.0f} waves along a side, over the limit of {}", std::max(nx, ny),
                       kMostWaves);
    double boundary = 0;
    for (const Clamp& clamp : panel_.clamps) {
      const auto points = [&](int d) {
        const auto inside = [&](double knot) {
          return knot > clamp.low[d] && knot < clamp.high[d];
        };
        return clamp.low[d] < grading.knots[d].back()
                   ? 2 + std::ranges::count_if(grading.knots[d], inside)
                   : 0;
      };
      boundary += static_cast<double>(points(0) * points(1));
    }
    for (int e = 0; e < 4; ++e) {
      if (panel_.edges[e] != Edge::simply_supported && !(e % 2 == 1 && grading.mirrored[e / 2]))
        boundary += (e < 2 ? ny : nx) * static_cast<double>(laminate.along.rows());
    }
    if (boundary > kMostBoundary)
      return formatted("{:.0f} unknowns at its supports, over the limit of {}", boundary,
                       kMostBoundary);
    const double steps = duration / Steps(pulse, !gauges_.empty(), duration, level).longest;
    if (steps * nx * ny * laminate.fields() > kMostWork ||
        steps * static_cast<double>(3 + gauges_.size()) > kMostSamples)
      return formatted("{:.2g} steps of {:.0f} waves", steps, nx * ny);
    return "";
  }

  // The first fixes the duration for the rest.
  std::optional<ShotResult> solve(double level, double latest, int frames) {
    const Plate plate{panel_, laminate, grade(level).mesh()};
    const auto marched = [&] {
      return march(plate, impact_, gauges_, Steps(pulse, !gauges_.empty(), latest, level), latest,
                   frames);
    };
    auto result = marched();
    // The strain between the plies is the first to turn unstable, and the least in size.
    if (!result && std::exchange(laminate.tilts, false)) result = marched();
    if (!result) return result;
    impact_.duration = impact_.duration.value_or(result->time.back());
    result->model_error = model_error(plate, impact_, gauges_, pulse, *result);
    return result;
  }

 private:
  [[nodiscard]] Grading grade(double level) const {
    return grade_for_shot(panel_, laminate, impact_, gauges_, pulse, level);
  }

  const Panel& panel_;
  Impact impact_;
  const std::vector<Gauge>& gauges_;
};

}  // namespace

ShotResult solve_shot(const Panel& panel, const Impact& impact, const std::vector<Gauge>& gauges,
                      const ShotOptions& options) {
  Refinement refinement(panel, impact, gauges);
  // The deflection has peaked within half of the slowest period.
  double latest = impact.duration.value_or(0);
  if (!impact.duration) {
    latest = refinement.pulse.end + 0.6 / (options.lowest_frequency > 0
                                               ? options.lowest_frequency
                                               : natural_frequencies(panel, 1)[0]);
  }
  ShotResult best;
  for (int k = 0; refinement.excess(std::pow(kRefinement, k), latest).empty(); ++k) {
    const bool first = best.time.empty();
    auto result = refinement.solve(std::pow(kRefinement, k), latest, first ? 0 : options.frames);
    if (!result) continue;
    latest = result->time.back();
    if (!first) compare(panel, gauges, refinement.pulse, best, *result);
    best = std::move(*result);
    if (best.mesh_error < std::max(options.tolerance - best.model_error, options.tolerance / 2))
      break;
  }
  if (best.time.empty())
    throw Failure("the panel deflects too far, or moves for too long, to be followed");
  return best;
}

std::string too_large(const Panel& panel, const Impact& impact,
                      const std::vector<Gauge>& gauges) try {
  const Refinement refinement(panel, impact, gauges);
  // Half a period of a strip across the panel, or of its backing, needs no solving.
  const Laminate& laminate = refinement.laminate;
  const double k = std::numbers::pi / std::ranges::min(panel.size);
  const double stiffness = laminate.bending(k, kImpactRate) * std::pow(k, 4) + panel.backing;
  const double swing = std::numbers::pi * std::sqrt(laminate.areal_mass() / stiffness);
  return refinement.excess(kRefinement, impact.duration.value_or(refinement.pulse.end + swing));
} catch (const Failure&) {
  return "";  // the run will say so
}

}  // namespace hailpinn
