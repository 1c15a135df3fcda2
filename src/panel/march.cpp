#include "panel/march.hpp"

#include "base/interrupt.hpp"
#include "panel/readings.hpp"

namespace hailpinn {
namespace {

// The struck face's deflection on an even grid, at times that begin close together, as the wave
// sets out.
class Film {
 public:
  Film(const Plate& plate, int frames, double duration)
      : grid_(plate.mesh, even_points(plate.panel.size)),
        values_(grid_.zeros()),
        frames_(frames),
        duration_(duration) {
    picture.x = grid_.rules[0].points;
    picture.y = grid_.rules[1].points;
  }

  void expose(const Stepper& stepper, double time, double step) {
    if (const auto next = static_cast<double>(times.size() + 1);
        next <= frames_ && time + step / 2 >= duration_ * std::pow(next / frames_, 2)) {
      times.push_back(time);
      grid_.evaluate(stepper.fields().data(), kSines, values_);
      const Rows<double> frame = values_.leftCols(std::ssize(picture.y)).cast<double>();
      picture.values.emplace_back(frame.data(), frame.data() + frame.size());
    }
  }

  Picture picture;
  std::vector<double> times;

 private:
  static std::array<Quadrature, 2> even_points(const Place& size) {
    constexpr int kMostCells = 48;
    std::array<Quadrature, 2> rules;
    for (const int d : {0, 1}) {
      const int cells =
          std::max(8, static_cast<int>(kMostCells * size[d] / std::ranges::max(size)));
      for (int i = 0; i <= cells; ++i) rules[d].points.push_back(size[d] * i / cells);
      rules[d].weights.resize(cells + 1);
    }
    return rules;
  }

  PointGrid grid_;
  Rows<float> values_;
  int frames_;
  double duration_;
};

// Each change costs a factorisation, so steps double and halve. All then end on the duration.
class Clock {
 public:
  Clock(const Steps& steps, double duration) : steps_(steps), duration_(duration) {
    const double longest =
        steps.first * std::exp2(std::floor(std::log2(steps.longest / steps.first)));
    const double count = std::ceil(duration / longest);
    steps_.longest = duration / count;
    step_ = steps_.first *= steps_.longest / longest;
    while (step_ > duration / 8) step_ = steps_.first /= 2;
  }

  [[nodiscard]] bool over() const { return time_ > duration_ - step_ / 4; }

  // 0 if no step is short enough.
  double next(double calm, double stable) {
    const double wanted =
        std::clamp(steps_.growth * calm, steps_.first, steps_.longest) * (1 + 1e-9);
    while (step_ > std::min(wanted, stable) && step_ > steps_.first / 64) step_ /= 2;
    if (!(step_ <= stable)) return 0;
    if (2 * step_ <= std::min(wanted, stable / 1.5) && std::lround(time_ / step_) % 2 == 0)
      step_ *= 2;
    time_ += step_;
    return step_;
  }

 private:
  Steps steps_;
  double duration_, step_, time_ = 0;
};

void find_peaks(const std::vector<Gauge>& gauges, ShotResult& result) {
  result.peak_force = peak_of(result.time, result.force);
  result.peak_deflection = peak_of(result.time, result.deflection);
  // Newmark's own speeds and accelerations ring in the waves that are too quick for the step.
  for (size_t g = 0; std::vector<double>& signal : result.gauges) {
    const Gauge::Kind kind = gauges[g++].kind;
    if (kind >= Gauge::Kind::velocity) signal = derivative_of(result.time, signal);
    if (kind == Gauge::Kind::acceleration) signal = derivative_of(result.time, signal);
    result.gauge_peaks.push_back(peak_of(result.time, signal));
  }
}

}  // namespace

Steps::Steps(const Pulse& pulse, bool has_gauges, double duration, double level)
    : first(pulse.rise / (10 * level)),
      longest(has_gauges ? pulse.duration / 16
                         : std::clamp(duration / 1000, pulse.duration / 10, pulse.duration / 2)),
      growth(1 / (24 * level)) {
  longest = std::max(first, longest / level) * (1 + 1e-9);
}

std::optional<ShotResult> march(const Plate& plate, const Impact& impact,
                                const std::vector<Gauge>& gauges, const Steps& steps, double latest,
                                int frames) {
  std::vector<Place> marked{impact.at};
  for (const auto& [corner, opposite] : singular_corners(plate.panel)) marked.push_back(opposite);
  PointGrid grid(plate.mesh, PointGrid::rules_for(plate.mesh, marked));
  Stepper stepper(plate, grid, impact.at);
  Drive drive(impact, plate.laminate);
  StressWatch watch(plate, grid);
  std::optional<Film> film;
  if (frames > 0) film.emplace(plate, frames, latest);
  std::vector<GaugeReader> readers;
  readers.reserve(gauges.size());
  for (const Gauge& gauge : gauges) readers.emplace_back(plate, gauge);

  ShotResult result{{0}, {0}, {0}, {gauges.size(), {0}}};
  Clock clock(steps, latest);
  double stress = 1, deepest = 0,
         most_work = 1e-300 + impact.system.mass.value_or(0) * impact.v0 * impact.v0 / 2;
  const auto surplus = [&] { return (stepper.energy() - stepper.work()) / most_work; };
  for (int unseen = 0; !clock.over();) {
    check_interrupt();
    const double step = clock.next(drive.calm(), stepper.longest_step());
    if (step == 0) return std::nullopt;
    const double radius = drive.radius(step);
    const Give give = stepper.predict(step, radius);
    if (!std::isfinite(give.deflection)) return std::nullopt;
    const double force = drive.step(step, give);
    stepper.finish(force);

    result.time.push_back(drive.time());
    result.force.push_back(force);
    result.deflection.push_back(stepper.deflection());
    for (size_t g = 0; const GaugeReader& read : readers)
      result.gauges[g++].push_back(read(stepper));
    if (film) film->expose(stepper, drive.time(), step);
    // Far below its peak, the stress is looked at less often.
    if (++unseen >= (stress > 0.6 ? 2 : stress > 0.3 ? 4 : 8) || clock.over()) {
      stress = watch.look(stepper, drive.time());
      unseen = 0;
    }
    most_work = std::max(most_work, stepper.work());
    if (std::isnan(result.energy_error) && (drive.spent() || clock.over()))
      result.energy_error = std::abs(surplus());
    if (std::abs(stepper.deflection()) > std::abs(deepest)) deepest = stepper.deflection();
    if (!impact.duration && drive.spent() && stress < 0.6 && stepper.deflection() / deepest < 0.25)
      break;
  }
  result.work = stepper.work();
  if (!(surplus() < 0.05)) return std::nullopt;
  find_peaks(gauges, result);
  drive.report(result);
  watch.report(result);
  if (film) std::tie(result.frames, result.frame_times) = std::tie(film->picture, film->times);
  return result;
}

}  // namespace hailpinn
