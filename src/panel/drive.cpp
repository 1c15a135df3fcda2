#include "panel/drive.hpp"

#include <numbers>

#include "base/error.hpp"

namespace hailpinn {
namespace {

// Of the peak force. Less is not a contact of its own, and a stone that only leans is spent.
constexpr double kSlight = 0.02;

void read_off(Pulse& pulse, const std::vector<double>& time, const std::vector<double>& force) {
  double peak = 0, slopes = 0, impulse = 0;
  for (size_t i = 1; i < time.size(); ++i) {
    peak = std::max(peak, std::abs(force[i]));
    impulse += std::abs(force[i]) * (time[i] - time[i - 1]);
  }
  if (!(peak > 0)) throw Failure("no force acts on the panel");
  // By the energy of its slope, which is exact for a half sine and ignores a lone corner.
  double squares = 0;
  for (size_t i = 1; i < time.size(); ++i) {
    slopes += std::pow(force[i] - force[i - 1], 2) / (time[i] - time[i - 1]);
    squares += force[i] * force[i] * (time[i] - time[i - 1]);
  }
  pulse.rise = std::numbers::pi / 2 * std::sqrt(squares / slopes);
  pulse.duration = std::min(std::numbers::pi / 2 * impulse / peak, 6 * pulse.rise);
  pulse.end = time.back();
}

}  // namespace

Drive::Drive(const Impact& impact, const Laminate& laminate)
    : impact_(impact), ply_(laminate.struck_ply), load_end_(impact.system.load.support()[1]) {
  if (impact.has_stone()) stone_.emplace(impact.system, impact.v0);
}

double Drive::radius(double h) const {
  double radius = impact_.patch_radius.value_or(0);
  if (!impact_.patch_radius) {
    const double reached =
        std::max(stone_->deepest(), stone_->indentation() + h * stone_->closing_speed());
    const double depth = std::min(reached, impact_.stone_radius);
    radius = std::sqrt(depth * (2 * impact_.stone_radius - depth));
  }
  // Westergaard's radius, with which a thin plate has a solid's stress behind a small disc.
  return radius < 1.724 * ply_ ? std::sqrt(1.6 * radius * radius + ply_ * ply_) - 0.675 * ply_
                               : radius;
}

double Drive::step(double h, const Give& give) {
  time_ += h;
  if (!stone_) {
    if (time_ <= load_end_) event_ = time_;
    return impact_.system.load(time_);
  }
  const double before = stone_->force(), force = stone_->step(h, impact_.one_way ? Give{} : give);
  peak_ = std::max(peak_, force);
  if (before <= kSlight * peak_ && force > kSlight * peak_) ++contacts_;
  // A gentle touch can do with the steps as they are.
  if (before == 0 && force > 0 && stone_->closing_speed() > 0.3 * impact_.v0) event_ = time_ - h;
  if (before > 0 && force == 0 && std::isnan(contact_time_))
    std::tie(contact_time_, exit_speed_) = std::pair(stone_->separation(), -stone_->speed());
  return force;
}

bool Drive::spent() const {
  if (!stone_) return time_ > load_end_;
  return peak_ > 0 && stone_->force() < kSlight * peak_;
}

void Drive::report(ShotResult& result) const {
  result.contact_time = contact_time_;
  result.restitution = exit_speed_ / impact_.v0;
  result.contacts = contacts_;
  result.indentation = stone_ ? stone_->deepest() : NAN;
  result.patch_radius = radius(0);
}

Pulse::Pulse(const Impact& impact, const Laminate& laminate)
    : radius(Drive(impact, laminate).radius(0)) {
  std::vector<double> time{0}, force{0};
  if (!impact.has_stone()) {
    constexpr int kPoints = 2000;
    const Load& load = impact.system.load;
    const double first = std::max(load.support()[0], 0.0),
                 last = load.shape == Load::Shape::harmonic
                            ? std::min(*impact.duration, 4 / std::abs(load.frequency))
                            : std::min(load.support()[1], impact.duration.value_or(INFINITY));
    for (double t = first; t < last && time.size() < 1'000'000;) {
      time.push_back(t = std::min(t + (last - first) / kPoints, load.next_stop(t)));
      force.push_back(load(t));
    }
    read_off(*this, time, force);
    return;
  }
  // Steps that grow with the time find its scale, whatever that is.
  const double bending = laminate.bending(laminate.wavenumber(kImpactRate), kImpactRate);
  const double mobility = 1 / (8 * std::sqrt(bending * laminate.areal_mass()));
  Drive drive(impact, laminate);
  for (double deflection = 0, peak = 0; !drive.spent() && drive.time() < 100;) {
    const double h = 2e-7 + 0.06 * drive.time(), reach = drive.radius(0);
    deflection += h / 2 * mobility * force.back();
    force.push_back(drive.step(h, {deflection, 0, h / 2 * mobility, mobility}));
    deflection += h / 2 * mobility * force.back();
    time.push_back(drive.time());
    if (force.back() > peak) std::tie(peak, radius) = std::pair(force.back(), reach);
  }
  if (!drive.spent() && !impact.duration)
    throw Failure("the stone never leaves the panel: give conditions.duration");
  // A damper's jump at first contact is no measure of the pulse.
  time.erase(time.begin());
  force.erase(force.begin());
  read_off(*this, time, force);
}

}  // namespace hailpinn
