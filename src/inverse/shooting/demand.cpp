#include "inverse/shooting/demand.hpp"

namespace hailpinn {
namespace {

template <int Width>
class DemandIntegrator {
 public:
  using T = Tangent<Width>;

  DemandIntegrator(Dynamics<Width> dynamics, const Track& track, std::span<const Leg> legs)
      : dynamics_(std::move(dynamics)) {
    for (Term term = 0; term < kTermCount; ++term) {
      if (kTerms[term].role == Role::damping) damping_ |= 1U << term;
    }
    for (const Leg& leg : legs) {
      Flow<Width> flow(dynamics_, track, leg);
      // Only the first knot is the record's start.
      mask_ = T::ones_from(0);
      mask_[kStartLane] = mask_[kStartLane + 1] = &leg == legs.data();
      const T impact_speed = flow.at(flow.reached()).v;
      while (flow.reached() < flow.end() && !flow.separated() && flow.advance()) {
        take_in(flow, flow.piece().begin, std::min(flow.reached(), flow.end()));
      }
      // Without damping, the difference would be the integrator's error alone.
      if (flow.separated() && track.impact && dynamics_.system.law.has(Role::damping)) {
        work_ = 0.5 * (times<Width>(impact_speed, impact_speed) -
                       times<Width>(flow.point().v, flow.point().v));
      }
    }
  }

  void write(DerivedQuantity& peak_force, DerivedQuantity& absorbed_energy) const {
    write(peak_[0] < 0 ? -peak_ : peak_, peak_force);
    write(work_, absorbed_energy);
  }

 private:
  void take_in(const Flow<Width>& flow, double from, double to) {
    const auto force = [&](double x, unsigned terms = ~0U) {
      const auto [u, v] = flow.at(std::lerp(from, to, x));
      return dynamics_.sum(u, v, 0, terms);
    };
    for (const auto& [x, weight] : kGaussPoints) {
      work_ += (to - from) * weight * mask_ *
               times<Width>(force(x, damping_), flow.at(std::lerp(from, to, x)).v);
    }
    raise_peak(peak_, [&](double x) { return mask_ * force(x); });
  }

  void write(const T& per_mass, DerivedQuantity& to) const {
    const T quantity = dynamics_.system.mass.value_or(1) * per_mass;
    to.value = quantity[0];
    for (int lane = kStartLane; lane < kTermLane + dynamics_.count; ++lane)
      to.gradient[lane - kStartLane + (lane < kTermLane ? 0 : dynamics_.first)] = quantity[lane];
  }

  Dynamics<Width> dynamics_;
  unsigned damping_ = 0;
  T mask_{}, peak_{}, work_{};
};

}  // namespace

std::vector<DerivedQuantity> demand(const Setup& setup, Values coefficients, const Track& track,
                                    std::span<const Leg> legs) {
  std::vector<DerivedQuantity> both(2, {0, std::vector<double>(2 + setup.terms())});
  in_passes(setup.terms(), [&]<int Width>(int first) {
    DemandIntegrator<Width>({setup, coefficients, first}, track, legs).write(both[0], both[1]);
    return true;
  });
  return both;
}

}  // namespace hailpinn
