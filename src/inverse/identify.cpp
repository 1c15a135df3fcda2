#include "inverse/identify.hpp"

#include <map>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/stopwatch.hpp"
#include "estimation/profile.hpp"
#include "inverse/diagnosis/alternatives.hpp"
#include "inverse/diagnosis/despiked.hpp"
#include "inverse/diagnosis/explain.hpp"
#include "inverse/diagnosis/suspects.hpp"
#include "inverse/diagnosis/verdict.hpp"
#include "inverse/discovery/network_layout.hpp"
#include "inverse/uncertainty/assessment.hpp"
#include "inverse/uncertainty/prediction.hpp"

namespace hailpinn {
namespace {

void note_evidence(const Problem& problem, const Attempt& attempt, const Evidence& evidence,
                   Identification& result) {
  // Only those in the part of a record that is fitted.
  std::vector<Spike> spikes = evidence.spikes;
  std::erase_if(spikes, [&](const Spike& each) {
    const auto before = std::span(problem.records).first(each.record);
    const Values time = attempt.setup.tracks[std::ranges::count(before, false, &Record::test)].time;
    return !std::ranges::binary_search(time, problem.records[each.record].time[each.sample]);
  });
  if (!spikes.empty()) {
    const Record& first = problem.records[spikes[0].record];
    result.rig_effects.emplace_back("spikes");
    result.notes.push_back(
        formatted("{} left out, {} in {} at {:.6g} s",
                  spikes.size() == 1 ? "a spike was" : formatted("{} spikes were", spikes.size()),
                  spikes.size() == 1 ? "which is" : "of which one is", first.name,
                  first.origin + first.time[spikes[0].sample]));
  }
  for (auto& [name, sentence] : describe(attempt.setup, attempt.fit.estimate)) {
    result.rig_effects.push_back(std::move(name));
    result.notes.push_back(std::move(sentence));
  }
  result.better_law = evidence.better_law;
  if (evidence.better_law.empty()) return;
  result.notes.push_back(
      formatted("the law {} would fit better: it leaves {} unexplained, and this one {:.2g} %",
                evidence.better_law,
                evidence.better_misfit > 0 ? formatted("{:.2g} %", 100 * evidence.better_misfit)
                                           : "only noise",
                100 * result.misfit));
}

// All that a prediction needs to know beside the covariance.
void add_backing(const Problem& problem, const Attempt& attempt, const Evidence& evidence,
                 const Misfit& misfit, bool correlated, Identification& result) {
  const Setup& setup = attempt.setup;
  MeasuredLaw& law = result.backing;
  double tolerance = 0;
  for (const Track& track : setup.tracks) {
    const Record& record = *track.record;
    law.fastest = std::max(
        {law.fastest.value_or(0), track.speed * !track.impact, record.v0.value_or(track.start.v)});
    law.lightest = std::min(law.lightest.value_or(kInfinity), track.mass);
    law.heaviest = std::max(law.heaviest.value_or(0), track.mass);
    tolerance =
        std::max(tolerance, std::hypot(record.v0_tolerance, record.signals[0].gain_tolerance,
                                       std::max(record.mass_tolerance, problem.mass_tolerance)));
  }
  if (!setup.system.mass) law.lightest = law.heaviest = std::nullopt;
  if ((tolerance == 0 && !problem.diagnose) || problem.assumed.tolerances) return;
  law.tolerance = tolerance;
  law.misfit = doubt_of_misfit(setup, misfit);
  law.filter = setup.findings.filter;
  law.ringing = setup.findings.modes;
  if (const auto cutoff = std::ranges::find(result.rig, "cutoff", &RigResult::name);
      law.filter.order > 0 && cutoff != result.rig.end())
    std::tie(law.filter.cutoff, law.filter.cutoff_sd) = std::tie(cutoff->estimate, cutoff->sd);
  if (result.adequate) law.alternatives = alternatives(attempt, evidence.ranking, correlated);
  if (law.alternatives.empty()) law.stand_alone();
}

// The regression that starts `shooting` is no estimate of its own, so it is not compared.
void compare_methods(const Attempt& attempt, Method asked, Identification& result) {
  const Setup& setup = attempt.setup;
  const bool estimates =
      attempt.method != Method::shooting && !setup.learns() && !setup.guess.linear;
  result.methods_agree = attempt.method == asked || !setup.bare;
  for (size_t j = 0; TermResult& term : result.terms) {
    term.before_shooting = attempt.first[j++];
    const double apart = std::abs(term.before_shooting - term.estimate);
    if (estimates && apart > std::max(3 * term.sd, 0.01 * std::abs(term.estimate)))
      result.methods_agree = false;
  }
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
        formatted("{}{}: the {} has the opposite sign to {}, and was reversed", names[0],
                  names.size() > 1 ? formatted(" and {} more", names.size() - 1) : "",
                  kChannelNames[static_cast<int>(channel)],
                  setup.system.unilateral() ? "an impact's" : "the motion"));
  }
}

// Where something other than noise makes most of an interval.
void note_widening(const Attempt& attempt, const Covariance& covariance, Identification& result) {
  const Setup& setup = attempt.setup;
  const Eigen::ArrayXd noise = covariance.of_parameters_by_noise().diagonal().head(setup.terms());
  const auto outweighs = [&](bool hidden) {
    Eigen::ArrayXd sum = 0 * noise;
    for (const Covariance::Shift& shift : covariance.shifts()) {
      if (shift.hidden == hidden) sum += shift.parameters.head(setup.terms()).array().square();
    }
    return (sum > noise).any();
  };
  if (outweighs(false)) {
    const Record& worst = *std::ranges::max_element(setup.tracks, {}, [](const Track& track) {
                             return track.record->clock_doubt;
                           })->record;
    result.notes.push_back(
        formatted("{}: its rounded time step is uncertain by {:.2g} %, which widens the intervals; "
                  "give rate if it is known",
                  worst.name, 100 * worst.clock_doubt));
  }
  if (outweighs(true)) {
    result.notes.emplace_back(
        "a drift of the displacement would pass for damping, which widens the intervals; give v0, "
        "or "
        "uncertainty.drift");
  }
  if (attempt.ambiguity.size() > 0 && (attempt.ambiguity.diagonal().array() > noise).any()) {
    result.notes.emplace_back(
        "another start of the motion fits about as well, which widens the intervals; give u0 or "
        "the "
        "offset, or identify.lead_in = false, if that is known");
  }
}

}  // namespace

Identification identify(const Problem& problem, const IdentifyOptions& options) {
  check(problem);
  Despiked clean(problem);
  const OwnTime watch;
  Attempt attempt = naming_impulse(*clean, [&] { return best_attempt(*clean, options); });
  // A check that leaves the estimate as it is counts as its assessment.
  double seconds = watch.seconds();
  const double deviance = attempt.fit.deviance;
  if (clean.remove_after(attempt)) attempt = best_attempt(*clean, options);
  const Explanation explanation(*clean, attempt, options);
  if (attempt.fit.deviance != deviance) seconds = watch.seconds();
  Evidence evidence = explanation.evidence();
  evidence.spikes = clean.spikes();
  Identification result = conclude(*clean, std::move(attempt), options, evidence);
  result.fit_seconds = seconds;
  return result;
}

Identification conclude(const Problem& problem, Attempt attempt, const IdentifyOptions& options,
                        const Evidence& evidence) {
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
  result.fit = {setup.reading,  problem.const_holds_offset,
                setup.unknown,  setup.system.law.network,
                estimate,       -1,
                setup.findings, evidence.spikes,
                setup.guess};
  if (!result.converged)
    result.notes.emplace_back(
        "the fit was still moving at its last step: seek fewer numbers, or add records");

  Covariance covariance(by_shooting(setup, estimate), options.correlated);
  covariance.add_systematic_errors();
  if (attempt.ambiguity.size() > 0) covariance.add_to_parameters(attempt.ambiguity);
  result.terms = assess_terms(setup, reported.coefficients, covariance);
  result.rig = assess_rig(setup, covariance);
  const Misfit misfit(covariance.optimum());
  result.misfit = misfit.share;
  note_evidence(problem, attempt, evidence, result);
  note_widening(attempt, covariance, result);
  note_isolation(setup, result);
  result.degrees_of_freedom = covariance.degrees_of_freedom();
  result.force_curve = force_curve(setup, estimate, covariance);
  for (size_t r = 0; const Record& record : problem.records) {
    if (record.test) {
      result.records.push_back(predict_record(setup, reported, record));
    } else {
      result.records.push_back(assess_record(
          setup, reported, own_rows ? *own_rows : covariance.rows(), r++, covariance));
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
  judge(setup, misfit, result);
  add_backing(problem, attempt, evidence, misfit, options.correlated, result);
  return result;
}

}  // namespace hailpinn
