#include "inverse/uncertainty/bootstrap.hpp"

#include "base/error.hpp"
#include "base/random.hpp"
#include "inverse/shooting/clocks.hpp"
#include "estimation/covariance.hpp"
#include "inverse/shooting/demand.hpp"
#include "inverse/shooting/refine.hpp"

namespace hailpinn {
namespace {

std::vector<double> gaussian_like(const Autoregression& misfit, size_t count, Random& random) {
  std::vector<double> white(count + misfit.memory());
  for (double& value : white) value = random.normal();
  const std::vector<double> coloured = misfit.colour(white);
  return {coloured.begin() + misfit.memory(), coloured.begin() + std::ssize(white)};
}

// For each sample, the one whose residual it takes: runs from random places on a circle of `pool`.
std::vector<int> draw_runs(const std::vector<int>& pool, size_t count, size_t length,
                           Random& random) {
  std::vector<int> sources(count);
  for (size_t i = 0, from = 0; i < count; ++i, ++from) {
    if (i % length == 0)
      from = static_cast<size_t>(random.uniform() * static_cast<double>(pool.size()));
    sources[i] = pool[from % pool.size()];
  }
  return sources;
}

// The fitted curves of one record with new noise, by trace.
std::vector<std::vector<double>> resample(const Track& track, const Motion& motion,
                                          const Shooting& shooting, const Eigen::VectorXd& rows,
                                          size_t r, Resampling resampling, Random& random) {
  const size_t count = track.time.size();
  std::vector<std::vector<double>> curves;
  std::vector<Autoregression> misfits;
  size_t run = 1;
  for (size_t c = 0; c < track.traces.size(); ++c) {
    misfits.emplace_back(curves.emplace_back(shooting.series(rows, r, c)), shooting.freedom(r));
    run = std::clamp<size_t>(2 * misfits[c].memory(), run, std::max(run, count / 4));
  }
  const Random shared = random;
  for (size_t c = 0; c < track.traces.size(); ++c) {
    std::vector<double>& curve = curves[c];
    std::vector<double> noise;
    if (resampling == Resampling::parametric) {
      noise = gaussian_like(misfits[c], count, random);
    } else {
      std::vector<int> pool;
      for (int i = 0; i < std::ssize(curve); ++i) {
        if (shooting.uses(r, c, i)) pool.push_back(i);
      }
      random = shared;
      for (const int source : draw_runs(pool, count, run, random)) noise.push_back(curve[source]);
      const double centre = mean_of(curve);
      for (double& value : noise) value = centre - value;
    }
    for (int i = 0; i < std::ssize(curve); ++i) {
      const double fresh = track.traces[c].values[i] + motion.noises[c] * (curve[i] + noise[i]);
      curve[i] = shooting.uses(r, c, i) ? fresh : kNotKnown;
    }
  }
  return curves;
}

// New noise leaves each clock as it was, so its error is drawn apart.
void add_clock_errors(const Setup& setup, const Estimate& estimate, Random& random,
                      std::vector<double>& replicate) {
  if (doubtful_clocks(setup).empty()) return;
  Covariance covariance(setup, estimate, false);
  covariance.allow_for_clocks(setup, estimate);
  for (const ClockError& error : covariance.clock_errors()) {
    const double draw = random.normal();
    double* next = replicate.data();
    for (int j = 0; const Unknown& each : setup.unknown) {
      *next = std::clamp(*next + draw * error.terms[j++], each.lower, each.upper);
      ++next;
    }
    for (const double change : error.peak_force) *next++ += draw * change;
    for (const double change : error.absorbed_energy) *next++ += draw * change;
  }
}

Interval spread_of(std::vector<double> values) {
  if (values.size() < 2) return {};
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  const auto point = [&](double share) {
    const double place = std::clamp(share * (count + 1) - 1, 0.0, count - 1);
    const size_t below = std::min(static_cast<size_t>(place), values.size() - 2);
    return std::lerp(values[below], values[below + 1], place - static_cast<double>(below));
  };
  return {point(0.5), rms_about(values, mean_of(values)) * std::sqrt(count / (count - 1)),
          point(0.025), point(0.975)};
}

}  // namespace

std::vector<double> flatten(const Setup& setup, const Estimate& estimate) {
  std::vector<double> fit{setup.reading == Reading::generous ? 1.0 : 0.0};
  const auto append = [&](const auto& values) {
    std::ranges::copy(values, std::back_inserter(fit));
  };
  append(estimate.coefficients);
  for (const Motion& motion : estimate.motions) {
    append(motion.offsets);
    append(motion.noises);
    fit.push_back(static_cast<double>(motion.knots.size()));
    for (const Knot& knot : motion.knots) append(std::array{knot.t, knot.u, knot.v});
  }
  return fit;
}

Reading reading_of(Values fit) { return fit[0] != 0 ? Reading::generous : Reading::plain; }

Estimate unflatten(const Setup& setup, Values fit) {
  const double* next = fit.data() + 1;
  Estimate estimate{std::vector<double>(setup.terms()), std::vector<Motion>(setup.tracks.size())};
  for (double& coefficient : estimate.coefficients) coefficient = *next++;
  for (Motion& motion : estimate.motions) {
    for (double& offset : motion.offsets) offset = *next++;
    for (double& noise : motion.noises) noise = *next++;
    motion.knots.resize(static_cast<size_t>(*next++));
    for (Knot& knot : motion.knots) {
      for (double* field : {&knot.t, &knot.u, &knot.v}) *field = *next++;
    }
  }
  return estimate;
}

void append_law(const Problem& problem, const Setup& setup, std::vector<double>& fit) {
  const size_t start = fit.size();
  const auto append = [&](auto... values) { (fit.push_back(static_cast<double>(values)), ...); };
  append(problem.const_holds_offset, setup.terms());
  for (const Unknown& each : setup.unknown) append(each.term, each.lower, each.upper, each.weight);
  if (const auto& network = setup.system.law.network) {
    append(network->odd, network->low, network->high, network->fastest);
    for (const auto& [kind, weights] : network->units)
      append(kind, weights[0], weights[1], weights[2]);
  }
  append(start);
}

Problem as_fitted(Problem problem, Values fit) {
  const double* next = &fit[static_cast<size_t>(fit.back())];
  const auto whole = [&] { return static_cast<int>(*next++); };
  problem.const_holds_offset = whole() != 0;
  problem.unknown.resize(whole());
  for (Unknown& each : problem.unknown) {
    each = {whole(), *next++, *next++, whole()};
    if (each.weight >= 0) problem.system.law.coefficients[each.term] = 1;
  }
  if (next == &fit.back()) return problem;
  ForceNetwork network{.odd = whole() != 0, .low = *next++, .high = *next++, .fastest = *next++};
  while (next != &fit.back())
    network.units.push_back(
        {static_cast<ForceNetwork::Kind>(whole()), {*next++, *next++, *next++}});
  problem.system.law.network = std::make_shared<ForceNetwork>(std::move(network));
  return problem;
}

std::vector<double> replicate(const Problem& problem, Values fit, Resampling resampling,
                              uint64_t seed, int index) {
  const Setup setup(problem, reading_of(fit));
  const Estimate estimate = unflatten(setup, fit);
  Shooting shooting(setup, estimate);
  const Eigen::VectorXd rows = shooting.rows();
  Random random(seed, Purpose::bootstrap, index);
  Setup again = setup;
  std::vector<std::vector<std::vector<double>>> curves(setup.tracks.size());
  for (size_t r = 0; r < curves.size(); ++r) {
    curves[r] =
        resample(setup.tracks[r], estimate.motions[r], shooting, rows, r, resampling, random);
    for (size_t c = 0; c < curves[r].size(); ++c) again.tracks[r].traces[c].values = curves[r][c];
  }
  try {
    const Fit refit = polish(again, estimate, nullptr);
    if (!refit.converged) return {};
    std::vector<double> result = refit.estimate.coefficients;
    result.resize(setup.terms() + 2 * curves.size());
    for (size_t r = 0; r < curves.size(); ++r) {
      const Demand asked = demand(again, refit.estimate, r);
      result[setup.terms() + r] = asked.peak_force.value;
      result[setup.terms() + curves.size() + r] = asked.absorbed_energy.value;
    }
    add_clock_errors(setup, estimate, random, result);
    return result;
  } catch (const Failure&) {
    return {};
  }
}

BootstrapSummary summarise(const Problem& problem, Values displacements,
                           std::span<const std::vector<double>> replicates) {
  const auto spread = [&](const auto& quantity) {
    std::vector<double> values;
    for (const auto& each : replicates) {
      if (!each.empty()) values.push_back(quantity(each));
    }
    return spread_of(std::move(values));
  };
  size_t next = 0;
  const auto columns = [&](size_t count) {
    std::vector<Interval> intervals(count);
    for (Interval& interval : intervals)
      interval = spread([i = next++](Values each) { return each[i]; });
    return intervals;
  };
  const size_t fitted = std::ranges::count(problem.records, false, &Record::test);
  BootstrapSummary summary{
      static_cast<int>(std::ranges::count_if(replicates, &std::vector<double>::empty)),
      columns(problem.unknown.size()), columns(fitted), columns(fitted)};
  for (const double u : displacements) {
    summary.force.push_back(spread([&](Values each) {
      const Law law = with_values(problem.system.law, problem.unknown, each);
      return problem.system.mass.value_or(1) * law.contact_force({u});
    }));
  }
  return summary;
}

}  // namespace hailpinn
