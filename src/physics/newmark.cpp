#include "physics/newmark.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/interrupt.hpp"
#include "physics/event_solver.hpp"

namespace hailpinn {
namespace {

constexpr bool is_quartic(Term term) {
  const double u = kTerms[term].u_power, v = kTerms[term].v_power;
  return v == 0 ? u == 1 || u == 2 || u == 3 || u == 4 : u == 0 && v == 1;
}

// The damped quartic of the substrates, without branches or sums of zeros.
[[gnu::always_inline]] inline Slopes quartic_at(const Law& law, const State& state) {
  Slopes sum{-0.0, -0.0, -0.0};  // adding to minus zero compiles to nothing
  for_each_term([&](Term term, auto formula) __attribute__((always_inline)) {
    constexpr auto kWanted = [] {
      std::array<bool, kTermCount> wanted{};
      for (Term each = 0; each < kTermCount; ++each) wanted[each] = is_quartic(each);
      return wanted;
    }();
    if (!kWanted[term]) return;
    const Slopes part = formula(TermInput{state});
    const double coefficient = law.coefficients[term];
    sum.value += coefficient * part.value;
    if (kTerms[term].role == Role::elastic) sum.by_u += coefficient * part.by_u;
    if (kTerms[term].role == Role::damping) sum.by_v += coefficient * part.by_v;
  });
  return sum;
}

// A step's unknowns are corrections to a prediction of the acceleration and of z's rate.
struct Step {
  State state;
  double a = 0, z_rate = 0;
  double a_change = 0, z_change = 0;
};

template <bool Quartic>
class Newmark {
 public:
  Newmark(const System& system, const Scales& scales, double h)
      : system_(system), h_(h), by_u_(h * h / 4), by_v_(h / 2), settled_(1e-7 * scales.speed) {}

  [[nodiscard]] Node node(const Step& step, double t) const {
    return {t, corrected(step), step.a + step.a_change, step.z_rate + step.z_change};
  }

  // The time of a step is set by the chain from one correction to the next, so the prediction is
  // worked out without the last correction, which then enters by one multiplication.
  [[gnu::always_inline]] void advance(Step& step, double& earlier_a, double t) const {
    const double a = 2 * step.a - earlier_a, change = step.a_change;
    const State& old = step.state;
    Step next{{(old.u + h_ * old.v + by_u_ * (step.a + a)) + 6 * by_u_ * change,
               (old.v + by_v_ * (step.a + a)) + 4 * by_v_ * change},
              a + 2 * change};
    if constexpr (kHysteretic) {
      next.z_rate = step.z_rate + step.z_change;
      next.state.z = old.z + by_v_ * step.z_change + h_ * next.z_rate;
    }
    earlier_a = step.a + change;
    const double load = Quartic ? 0 : system_.load(t);
    const Newton first = newton(next.state, next.a, next.z_rate, load);
    next.a_change = first.a_change;
    next.z_change = first.z_change(first.a_change);
    step = settled(next.a_change, next.z_change) ? next : iterate(next, load, t);
  }

 private:
  static constexpr bool kHysteretic = !Quartic;

  struct Newton {
    double residual, a_change, z_alone = 0, z_by_a = 0;
    [[nodiscard]] double z_change(double change) const {
      return kHysteretic ? z_alone + z_by_a * change : 0;
    }
  };

  [[nodiscard]] State corrected(const Step& step) const {
    return {step.state.u + by_u_ * step.a_change, step.state.v + by_v_ * step.a_change,
            step.state.z + by_v_ * step.z_change};
  }

  // Newton's error is the square of its last correction, so this leaves about 1e-14.
  [[nodiscard]] bool settled(double a_change, double z_change) const {
    return by_v_ * std::abs(a_change) + std::abs(z_change) <= settled_;
  }

  [[nodiscard, gnu::always_inline]] Newton newton(const State& state, double a, double z_rate,
                                                  double load) const {
    const Law& law = system_.law;
    const Slopes force = Quartic ? quartic_at(law, state) : law.at(state, load);
    double slope = (1 + by_v_ * force.by_v) + by_u_ * force.by_u;
    Newton result{a + force.value, 0};
    if (kHysteretic && law.has(kHysteresisTerm)) {
      const Slopes flow = law.hysteresis.rate(state);
      const double pivot = 1 - by_v_ * flow.by_z;
      result.z_alone = (flow.value - z_rate) / pivot;
      result.z_by_a = by_v_ * flow.by_v / pivot;
      result.residual += by_v_ * force.by_z * result.z_alone;
      slope += by_v_ * force.by_z * result.z_by_a;
    }
    result.a_change = -result.residual / slope;
    return result;
  }

  // Newton alone jumps back and forth over a steep friction step, so it keeps to a bracket.
  [[nodiscard, gnu::noinline]] Step iterate(Step step, double load, double t) const {
    double low = -1e300, high = 1e300;
    for (int iteration = 0; iteration < 100; ++iteration) {
      const Node now = node(step, t);
      const Newton next = newton(now.state, now.a, now.z_rate, load);
      (next.residual < 0 ? low : high) = now.a;
      const bool inside = !(std::abs(next.a_change) > (high - low) / 2);
      const double change = inside ? next.a_change : (low + high) / 2 - now.a;
      step.a_change += change;
      step.z_change += next.z_change(change);
      if (settled(change, next.z_change(change))) return step;
    }
    throw Failure(formatted(
        "Newmark's iteration fails at t = {:.4g} s: the law runs away, or needs more steps", t));
  }

  const System& system_;
  double h_, by_u_, by_v_, settled_;
};

template <bool Quartic>
void run(const System& system, const Node& start, const Scales& scales, double h, long steps,
         long stride, const std::function<bool(const Node&)>& keep) {
  const Newmark<Quartic> newmark(system, scales, h);
  Step step{start.state, start.a, start.z_rate};
  double earlier_a = step.a;
  const auto time = [&](long done) { return start.t + h * static_cast<double>(done); };
  for (long done = 0; keep(newmark.node(step, time(done))) && done < steps;) {
    for (const long until = std::min(steps, done + stride); done < until;) {
      newmark.advance(step, earlier_a, time(++done));
    }
  }
}

auto method_for(const Law& law) {
  bool quartic = true;
  for (Term term = 0; term < kTermCount; ++term) quartic &= !law.has(term) || is_quartic(term);
  return quartic ? run<true> : run<false>;
}

Node first_node(const System& system, const Shot& shot) {
  const Law& law = system.law;
  const State start{shot.u0, shot.v0, 0};
  return {0, start, -law.at(start, system.load(0)).value,
          law.has(kHysteresisTerm) ? law.hysteresis.rate(start).value : 0};
}

Response integrate(const System& system, const Shot& shot, const Scales& scales, double step,
                   long most_steps) {
  std::vector<Node> nodes{first_node(system, shot)};
  const auto advance = [&](double h, long steps) {
    const Node start = nodes.back();
    method_for(system.law)(system, start, scales, h, steps, 1, [&](const Node& node) {
      check_interrupt(std::ssize(nodes));
      if (node.t > start.t) nodes.push_back(node);
      scales.check_bounded(node.t, node.state);
      return node.t == 0 || !system.unilateral() || system.contact_margin(node.state) > 0;
    });
  };
  // The rule never damps what decays within a step, but turns its sign at each. So where a damper
  // is that quick, the first step is cut into growing parts, in which the transient dies out.
  const double decay = step * system.law.at(nodes[0].state).by_v;
  if (decay > 2) {
    constexpr double kGrowth = 1.05;
    const auto parts = static_cast<int>(std::log(50 * std::min(decay, 1e30)) / std::log(kGrowth));
    for (int part = parts; part >= 0; --part)
      advance(step * std::pow(kGrowth, -part) - nodes.back().t, 1);
    --most_steps;
  }
  advance(step, most_steps);
  return {system, interpolate(std::move(nodes)), shot.duration};
}

}  // namespace

void run_newmark(const System& system, const Shot& shot, const Scales& scales, double step,
                 long steps, long stride, const std::function<bool(const Node&)>& keep) {
  method_for(system.law)(system, first_node(system, shot), scales, step, steps, stride, keep);
}

Response solve_newmark(const System& system, const Shot& shot, long steps) {
  if (has_events(system)) return solve_events_evenly(system, shot, steps);
  const Scales scales = natural_scales(system, shot);
  const auto count = static_cast<double>(steps);
  if (shot.duration) return integrate(system, shot, scales, *shot.duration / count, steps);
  // A coarse pass finds the contact time that the steps divide.
  const double coarse = scales.time() / 50;
  const double end =
      integrate(system, shot, scales, coarse, std::lround(horizon(shot, scales) / coarse)).end();
  return integrate(system, shot, scales, end / count, 2 * steps);
}

}  // namespace hailpinn
