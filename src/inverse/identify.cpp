#include "inverse/identify.hpp"

#include <map>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "estimation/profile.hpp"
#include "inverse/attempt.hpp"
#include "inverse/discovery/network_growth.hpp"
#include "inverse/discovery/network_layout.hpp"
#include "inverse/rig/rig_fit.hpp"
#include "inverse/shooting/refine.hpp"
#include "inverse/starts/methods.hpp"
#include "inverse/uncertainty/assessment.hpp"
#include "inverse/uncertainty/prediction.hpp"

namespace hailpinn {
namespace {

constexpr double kMostUnexplained = 0.1;
constexpr double kClearGain = 9;  // in deviance: three standard deviations

}  // namespace

Attempt::Attempt(Setup reading, Method by, const IdentifyOptions& options, const FitBudget& budget,
                 Values rig)
    : setup(std::move(reading)), method(setup.bare ? by : Method::shooting) {
  if (!setup.bare) {
    fit = fit_on_rig(setup, options.seed, history, budget, rig);
    first = fit.estimate.coefficients;
    return;
  }
  Estimate start =
      method == Method::two_phase
          ? fit_two_phase(setup, options.two_phase, options.seed, history)
          : (method == Method::pinn ? fit_networks : regress)(setup, options.seed, history);
  first = start.coefficients;
  fit = refine(setup, std::move(start), &history, budget);
  grow_network(setup, fit, options.correlated);
}

Attempt::Attempt(Setup reading, Estimate start, const FitBudget& budget)
    : setup(std::move(reading)), method(Method::shooting), first(start.coefficients) {
  fit = refine(setup, std::move(start), &history, budget);
}

bool Attempt::suspect() const {
  for (size_t r = 0; r < setup.tracks.size(); ++r) {
    for (size_t c = 0; const Trace& trace : setup.tracks[r].traces) {
      if (fit.estimate.motions[r].noises[c++] > std::max(2.5 * trace.noise, 0.02 * trace.size))
        return true;
    }
  }
  return !fit.converged;
}

bool earns_its_unknowns(const Attempt& generous, const Attempt& plain) {
  const double gain = plain.fit.deviance - generous.fit.deviance,
               chance = kClearGain + 2 * plain.setup.doubts;
  if (!(gain > chance)) return false;
  const Covariance covariance(by_shooting(generous.setup, generous.fit.estimate), true);
  double inflation = 1;
  for (int j = 0; j < generous.setup.terms(); ++j)
    inflation = std::max(inflation, covariance.inflation(j));
  return gain > chance * inflation;
}

namespace {

Attempt best_reading(const Problem& problem, Method method, const IdentifyOptions& options) {
  const auto attempt = [&](Reading reading) {
    return Attempt(Setup(problem, reading), method, options);
  };
  if (!problem.hinted_lead_in && problem.system.unilateral()) return attempt(Reading::plain);
  return choose([&] { return attempt(Reading::plain); },
                [](const Attempt& plain) { return plain.setup.doubts > 0; },
                [&] { return attempt(Reading::generous); }, earns_its_unknowns);
}

// A poor fit is tried again from another method's estimate before the law takes the blame.
Attempt best_attempt(const Problem& problem, const IdentifyOptions& options) {
  // The published method is there to be compared with, so nothing stands in for it.
  if (options.method == Method::two_phase)
    return {Setup(problem, Reading::plain), options.method, options};
  if (!is_bare(problem)) return best_reading(problem, Method::shooting, options);
  const Method other = options.method == Method::pinn ? Method::shooting : Method::pinn;
  const auto better = [](const Attempt& second, const Attempt& first) {
    return second.fit.converged && second.fit.deviance < first.fit.deviance - kClearGain;
  };
  return choose([&] { return best_reading(problem, options.method, options); },
                std::mem_fn(&Attempt::suspect),
                [&] { return best_reading(problem, other, options); }, better);
}

void judge_record(const RecordResult& record, const Track& track, Identification& result) {
  for (size_t c = 0; c < record.channels.size(); ++c) {
    const ChannelResult& channel = record.channels[c];
    const Values values = track.traces[c].values;
    const bool all_noise = channel.rmse > 0.95 * std::abs(track.record->signals[c].gain) *
                                              rms_about(values, mean_of(values));
    if (channel.unexplained < kMostUnexplained && !all_noise) continue;
    result.adequate = false;
    const std::string_view name = kChannelNames[static_cast<int>(channel.channel)];
    result.notes.push_back(
        all_noise
            ? formatted("{}: the law explains next to nothing of the {}", record.name, name)
            : formatted("{}: the law leaves {:.0f} % of the {} unexplained, beyond white noise",
                        record.name, 100 * channel.unexplained, name));
  }
  if (record.stretches > 1) {
    result.notes.push_back(
        formatted("{}: one pass magnifies errors too much, so its curve and RMSE are those of {} "
                  "joined stretches",
                  record.name, record.stretches));
  }
}

// The regression that starts `shooting` is no estimate of its own, so it is not compared.
void compare_methods(const Attempt& attempt, Method asked, Identification& result) {
  if (attempt.method != asked && attempt.setup.bare) {
    result.methods_agree = false;
    result.notes.push_back(formatted(
        "the method {} led to a poorer fit or none, so this one is from {}",
        kMethodNames[static_cast<int>(asked)], kMethodNames[static_cast<int>(attempt.method)]));
  }
  std::vector<std::string> differing;
  for (size_t j = 0; j < result.terms.size(); ++j) {
    TermResult& term = result.terms[j];
    term.before_shooting = attempt.first[j];
    const double apart = std::abs(term.before_shooting - term.estimate);
    if (attempt.method == Method::shooting || attempt.setup.learns() ||
        apart <= std::max(3 * term.sd, 0.01 * std::abs(term.estimate)))
      continue;
    differing.emplace_back(kTerms[term.term].name);
  }
  if (differing.empty()) return;
  result.methods_agree = false;
  result.notes.push_back(formatted(
      "the networks and the shooting pass differ on {}; the latter is reported", join(differing)));
}

void note_isolation(const Setup& setup, Identification& result) {
  std::map<Channel, std::vector<std::string>> reversed;
  for (const Track& track : setup.tracks) {
    if (!track.isolated) continue;
    for (const Channel channel : track.isolated->reversed)
      reversed[channel].push_back(track.record->name);
  }
  for (const auto& [channel, names] : reversed) {
    result.notes.push_back(
        formatted("{}{}: the {} has the opposite sign to an impact's, and was reversed", names[0],
                  names.size() > 1 ? formatted(" and {} more", names.size() - 1) : "",
                  kChannelNames[static_cast<int>(channel)]));
  }
}

void note_clocks(const Setup& setup, const Covariance& covariance, Identification& result) {
  const auto all = covariance.of_parameters().diagonal().array();
  if (!(all > 2 * covariance.of_parameters_by_noise().diagonal().array()).any()) return;
  const Record& worst = *std::ranges::max_element(setup.tracks, {}, [](const Track& track) {
                           return track.record->clock_doubt;
                         })->record;
  result.notes.push_back(
      formatted("{}: its rounded time step is uncertain by {:.2g} %, which widens the intervals; "
                "give rate if it is known",
                worst.name, 100 * worst.clock_doubt));
}

}  // namespace

Identification identify(const Problem& problem, const IdentifyOptions& options) {
  const OwnTime watch;
  check(problem);
  Attempt attempt = best_attempt(problem, options);
  const double seconds = watch.seconds();
  Identification result = conclude(problem, std::move(attempt), options);
  result.fit_seconds = seconds;
  return result;
}

Identification conclude(const Problem& problem, Attempt attempt, const IdentifyOptions& options) {
  const Setup& setup = attempt.setup;
  const Estimate& estimate = attempt.fit.estimate;
  Estimate reported = estimate;
  std::optional<Eigen::VectorXd> own_rows;
  if (options.method == Method::two_phase) {
    reported.coefficients = attempt.first;
    own_rows = OutputError(by_shooting(setup, reported)).rows();
  }

  Identification result{setup.at(reported.coefficients), attempt.fit.converged};
  result.system.law = without_spare_units(result.system.law);
  result.system.set_gravity(setup.gravity);
  result.history = std::move(attempt.history);
  result.fit = {setup.reading, problem.const_holds_offset, setup.unknown, setup.system.law.network,
                estimate};
  if (!result.converged) result.notes.emplace_back("the fit was still moving at its last step");

  Covariance covariance(by_shooting(setup, estimate), options.correlated);
  covariance.add_systematic_errors();
  result.terms = assess_terms(setup, reported.coefficients, covariance);
  result.rig = assess_rig(setup, covariance);
  note_clocks(setup, covariance, result);
  note_isolation(setup, result);
  result.degrees_of_freedom = covariance.degrees_of_freedom();
  result.force_curve = force_curve(setup, estimate, covariance);
  for (size_t r = 0; const Record& record : problem.records) {
    if (record.test) {
      result.records.push_back(predict_record(setup, reported, record));
    } else {
      result.records.push_back(
          assess_record(setup, reported, own_rows ? *own_rows : covariance.rows(), r, covariance));
      judge_record(result.records.back(), setup.tracks[r++], result);
    }
  }
  compare_methods(attempt, options.method, result);
  for (int j = 0; options.profile && j < std::ssize(result.terms); ++j) {
    result.profiles.push_back(profile(covariance, j));
  }
  for (History::Step& step : result.history.steps) step.coefficients.resize(result.terms.size());
  result.covariance = add_learned_terms(setup, estimate, covariance, result.terms);
  const Eigen::Index plain = count_plain(setup.unknown), size = std::ssize(result.terms);
  result.systematic_covariance.resize(result.covariance.size());
  Eigen::MatrixXd::Map(result.systematic_covariance.data(), size, size)
      .topLeftCorner(plain, plain) =
      (covariance.of_parameters() - covariance.of_parameters_by_noise())
          .topLeftCorner(plain, plain);
  if (options.profile) result.profiles.resize(result.terms.size(), {{}, {}, kNotKnown, kNotKnown});
  return result;
}

}  // namespace hailpinn
