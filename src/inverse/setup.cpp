#include "inverse/setup.hpp"

#include <ranges>

#include "base/error.hpp"
#include "base/format.hpp"
#include "inverse/discovery/network_layout.hpp"
#include "inverse/signal/first_contact.hpp"
#include "inverse/signal/load_spline.hpp"
#include "physics/catalogue.hpp"
#include "physics/scales.hpp"

namespace hailpinn {
namespace {

// No method starts within this share of the signal, so a cleaner record counts as this noisy.
constexpr double kFirstNoise = 1e-3;
constexpr double kKnotsPerHalfCycle = 5;

// After the turn, the contact lasts until the sketch is back at zero or no longer pushed.
double end_of_contact(const Sketch& sketch) {
  for (int quarter = 4; quarter < 4 * sketch.intervals(); ++quarter) {
    const auto [u, v, a] = sketch.at(sketch.knot(quarter / 4.0));
    if (v < 0 && (u < 0 || a > 0)) return sketch.knot(quarter / 4.0);
  }
  return sketch.knot(sketch.intervals());
}

void measure_scales(Track& track) {
  const Sketch& sketch = track.sketch;
  for (int half = 0; half <= 2 * sketch.intervals(); ++half) {
    const double t = sketch.knot(half / 2.0);
    if (t > track.end ||
        index_at(track.time, t - sketch.spacing()) == index_at(track.time, t + sketch.spacing()))
      continue;
    const Kinematics state = sketch.at(t);
    track.length = std::max(track.length, std::abs(state.u));
    track.speed = std::max(track.speed, std::abs(state.v));
  }
  if (!(track.length > 0 && track.speed > 0 && std::isfinite(track.length + track.speed))) {
    throw Failure(formatted("{}: it shows no motion", track.record->name));
  }
  for (Trace& trace : track.traces) {
    trace.size = rms_about(trace.values, trace.offset);
    trace.noise = std::max(trace.noise, kFirstNoise * trace.size);
  }
}

}  // namespace

Trace* Track::find(Channel channel) {
  const auto found = std::ranges::find(traces, channel, &Trace::channel);
  return found == traces.end() ? nullptr : &*found;
}

void Track::span_bounces(bool all) {
  if (!isolated || isolated->bounces.empty()) return;
  const size_t count = all ? record->time.size() : isolated->bounces[0].first;
  time = Values(record->time).first(count);
  for (size_t c = 0; Trace& trace : traces)
    trace.values = Values(record->signals[c++].values).first(count);
  bounces = all ? isolated->bounces : std::span<const Bounce>();
}

Setup::Setup(const Problem& whole, Reading how, const Findings& found, const Guess& start)
    : system(whole.system),
      unknown(whole.unknown),
      reading(how),
      bare(is_bare(whole)),
      gravity(whole.system.gravity),
      mass_sd(whole.mass_sd),
      gravity_sd(whole.gravity_sd),
      findings(found),
      guess(start),
      stated{bare, gravity, mass_sd, whole.mass_tolerance, whole.drift_tolerance} {
  system.load = {};
  system.set_gravity(0);
  for (const Unknown& each : unknown) {
    if (!is_typed(each.term)) system.law.coefficients[each.term] = each.weight < 0 ? 0 : 1;
  }
  for (const Record& record : whole.records) {
    if (!record.test) tracks.push_back(open(record));
  }
  hold_offsets(whole);
  double slowest = 0;
  for (Track& track : tracks) {
    if (track.impact) doubts += find_first_contact(track, reading, !bare, guess);
    draw(track);
    if (slowest == 0 || (track.speed > 0 && track.speed < slowest)) slowest = track.speed;
  }
  // Where first contact is only hinted at, the force curve could start at either of two roots. A
  // contact cannot pull, which rules out the one with a negative slope.
  for (Unknown& each : unknown) {
    const bool hinted = system.unilateral() && reading == Reading::generous && doubts > 0;
    if (hinted && each.term == find_term("u") && each.upper > 0)
      each.lower = std::max(each.lower, 0.0);
  }
  system.law.sign_width = whole.sign_width.value_or(kSignWidthShare * slowest);
  lay_out_rig();
  start_network(*this, whole.odd);
}

void Setup::amend(Track& track) const {
  track.amended =
      findings == Findings{} ? nullptr : std::make_shared<Record>(amended(*track.stated, findings));
  track.record = track.amended ? track.amended.get() : track.stated;
  track.gravity = gravity;
  const bool smeared = track.record->filter.order > 0 || track.record->ringing > 0;
  track.onset_doubt = smeared ? kInfinity : track.jump_doubt;
}

void Setup::scale_named_law() {
  // The flexible law is laid over the depths of the records.
  if (const Term depth = system.find("depth"); depth >= 0 && system.number(depth) == 0)
    system.number(depth) = std::ranges::max_element(tracks, {}, &Track::length)->length;
  // What relaxes faster than this is a dashpot, and only slows the integrator.
  const auto tau = std::ranges::find(unknown, system.find("tau"), &Unknown::term);
  if (tau != unknown.end() && tau->lower == 0) {
    const double shortest = std::ranges::min_element(tracks, {}, &Track::half_cycle)->half_cycle;
    tau->lower = std::min(shortest / 300, tau->upper / 2);
  }
}

void Setup::lay_out_rig() {
  if (system.formula && find_in_catalogue(system.formula->text)) scale_named_law();
  bare = stated.bare && !system.formula && findings == Findings{};
  gravity = findings.gravity ? kGravity : stated.gravity;
  const double share = std::max(findings.calibration, findings.tolerances * stated.mass_tolerance);
  mass_sd = std::max(stated.mass_sd, share * system.mass.value_or(0));
  rig.clear();
  for (Track& track : tracks) {
    amend(track);
    track.rig = bare ? RigLayout{} : lay_out(*this, track, rig);
  }
}

bool Setup::has(Term term) const {
  return system.law.has(term) || std::ranges::count(unknown, term, &Unknown::term) > 0;
}

bool Setup::sprung() const {
  return system.formula || std::ranges::any_of(std::views::iota(0, kTermCount), [&](Term term) {
           return restores(term) && has(term);
         });
}

Track Setup::open(const Record& given) const {
  const bool strikes = system.unilateral() && given.load.empty() && given.u0.value_or(0) == 0;
  auto isolated = isolate(given, strikes, stated.gravity);
  const Record& record = isolated ? isolated->record : given;
  Track track{&record, record.time, usual_step(record.time)};
  track.isolated = std::move(isolated);
  track.stated = &record;
  track.mass = record.mass.value_or(mass());
  track.gravity = stated.gravity;
  track.load = load_spline(record.time, record);
  track.start = {record.time[0], record.u0.value_or(0), record.v0.value_or(0)};
  track.impact = strikes;
  track.u0_free = !record.u0 && !track.impact;
  track.v0_free = !record.v0;
  track.settles =
      guess.settles && track.u0_free && record.signals[0].channel != Channel::displacement;
  for (const Signal& signal : record.signals) {
    // An oscillation is centred on its offset, and a decay ends on it.
    const Values values = signal.values;
    const double centre =
        system.unilateral()
            ? 0
            : mean_of(values.last(track.settles ? 1 + values.size() / 20 : values.size()));
    track.traces.push_back({.channel = signal.channel,
                            .values = signal.values,
                            .offset = signal.offset.value_or(centre),
                            .offset_free = !signal.offset,
                            .noise = white_noise(signal.values)});
  }
  // A bonded law can be struck as well.
  if (!track.impact && !track.load && record.u0 == 0.0) track.impact = starts_at_rest(track);
  track.span_bounces(false);
  return track;
}

// Holds at zero each displacement offset that the start or `const` could stand in for.
void Setup::hold_offsets(const Problem& problem) {
  std::vector<Trace*> loose;
  bool anchored = false;
  for (Track& track : tracks) {
    Trace* trace = track.find(Channel::displacement);
    if (!sprung() && !trace) track.u0_free = false;
    if (!trace) continue;
    if (!trace->offset_free || !track.u0_free) {
      anchored = true;
    } else if (sprung()) {
      loose.push_back(trace);
    } else {
      trace->offset = 0;
      trace->offset_free = false;
    }
  }
  if (anchored || loose.empty() || !problem.seeks(kConstTerm) || !problem.const_holds_offset)
    return;
  // Far from zero, a nonlinear law may yet tell the two apart.
  const double centre = loose[0]->offset;
  if (std::abs(centre) > rms_about(loose[0]->values, centre)) {
    ++doubts;
    if (reading == Reading::generous) return;
  }
  // One held offset fixes `const`, and the other records' offsets are then relative to it.
  for (Trace* trace : loose) trace->offset -= centre;
  loose[0]->offset_free = false;
}

void Setup::draw(Track& track) const {
  Trace& lead = track.traces[0];
  const double known_push = system.law.coefficients[kLoadTerm];
  const double push = (known_push != 0 ? known_push * mass() : 1) / track.mass,
               finest = 1.3 * track.step;
  const bool leaves = track.impact && system.unilateral();
  track.end = track.time.back();
  if (leaves) {
    track.end = std::min(track.end, track.start.t + 3 * track.half_cycle);
  } else {
    const int first = index_at(track.time, track.start.t);
    track.half_cycle =
        half_cycle(track.time.subspan(first), lead.values.subspan(first), lead.noise);
  }
  const double spacing = std::max({track.half_cycle / kKnotsPerHalfCycle / (leaves ? 2 : 1), finest,
                                   (track.end - track.start.t) / (4.0 * std::ssize(track.time))});
  track.sketch = Sketch(track, track.end, spacing, push);
  // A small fast motion may ride on the slow one that set the spacing.
  for (int pass = 0; pass < 3 && !leaves && track.sketch.misfit() > 5e-3; ++pass) {
    if (track.sketch.spacing() < 4 * track.step) break;
    Sketch finer(track, track.end, track.sketch.spacing() / 2, push);
    if (finer.misfit() > 0.6 * track.sketch.misfit()) break;
    track.sketch = std::move(finer);
    track.half_cycle /= 2;
  }
  const Kinematics first = track.sketch.at(track.start.t);
  if (lead.channel == Channel::displacement && lead.offset_free && !track.u0_free && !lead.quiet) {
    lead.offset += first.u - track.start.u;
    track.sketch.shift(track.start.u - first.u);
  }
  if (track.u0_free) track.start.u = first.u;
  if (track.v0_free) track.start.v = first.v;
  if (leaves) track.end = end_of_contact(track.sketch);
  measure_scales(track);
  track.span_bounces(true);
}

Track Setup::test_track(const Record& record, const Estimate& fit) const {
  Track track = open(record);
  for (Trace& trace : track.traces) {
    if (!trace.offset_free) continue;
    trace.offset = 0;
    trace.offset_free = false;
    // From the first fitted record that has the channel, or better from one of the same file.
    bool found = false;
    for (size_t r = 0; r < tracks.size(); ++r) {
      const auto& fitted = tracks[r].traces;
      const auto same = std::ranges::find(fitted, trace.channel, &Trace::channel);
      if (same == fitted.end() || (found && tracks[r].record->name != record.name)) continue;
      trace.offset = fit.motions[r].offsets[same - fitted.begin()];
      found = true;
    }
  }
  if (track.impact) find_first_contact(track, reading, !stated.bare, guess);
  draw(track);
  amend(track);
  // What only this record has cannot be estimated from it, and is left out.
  std::vector<RigUnknown> known = rig;
  if (!bare) track.rig = lay_out(*this, track, known, false);
  return track;
}

std::vector<Guess> Setup::other_guesses() const {
  bool hidden = false, adrift = false, floating = false;
  for (const Track& track : tracks) {
    const Trace& lead = track.traces[0];
    const bool loose = lead.offset_free && !lead.quiet && track.traces.size() == 1;
    hidden |= track.onset_free &&
              (track.jump_doubt < kInfinity ? track.jump_doubt > 1.5 * track.step
                                            : loose && lead.channel <= Channel::velocity);
    adrift |= track.impact && loose && lead.channel == Channel::velocity && track.v0_free;
    floating |= track.u0_free && lead.channel != Channel::displacement && !track.load &&
                track.end - track.start.t < 20 * track.half_cycle;
  }
  std::vector<Guess> guesses;
  if (adrift) guesses = {{.restitution = 0.9}, {.restitution = 0.5}};
  if (hidden && !adrift) guesses = {{0.12}, {-0.1}, {0.3}};
  if (floating) {
    guesses.insert(guesses.end(),
                   {{.settles = true}, {.linear = true}, {.settles = true, .linear = true}});
  }
  return guesses;
}

Setup Setup::under(const Rival& rival) const {
  Setup other = *this;
  other.system.formula = rival.formula;
  other.system.parameters = rival.parameters;
  other.unknown = rival.unknown;
  other.lay_out_rig();
  return other;
}

Setup Setup::with(const Findings& found) const {
  Setup other = *this;
  other.findings = found;
  other.lay_out_rig();
  return other;
}

std::vector<double> rig_as_in(const Setup& setup, const Setup& other, const Estimate& estimate) {
  std::vector<double> values;
  for (const RigUnknown& each : setup.rig) {
    const auto known = std::ranges::find(other.rig, each.name, &Parameter::name);
    // Which of its modes a rig could do without is not known, so they are all sought again.
    const bool fewer = setup.findings.modes < other.findings.modes && each.name.contains(".mode");
    values.push_back(known == other.rig.end() || fewer ? each.start
                                                       : estimate.rig[known - other.rig.begin()]);
  }
  return values;
}

Estimate Setup::first_guess() const {
  Estimate guess;
  for (const Unknown& each : unknown)
    guess.coefficients.push_back(std::clamp(0.0, each.lower, each.upper));
  for (const Track& track : tracks) {
    Motion& motion = guess.motions.emplace_back(first_motion(track));
    if (system.unilateral()) continue;
    // Knots sit on samples, so that a gap is crossed by the law and not by the sketch.
    const double apart = std::max(track.half_cycle / (track.keeps_knots() ? 2 : 1), 4 * track.step);
    for (size_t i = 1; i + 1 < track.time.size(); ++i) {
      const double t = track.time[i];
      if (t < motion.knots.back().t + apart || t > track.end - apart / 2) continue;
      if (std::isnan(track.traces[0].values[i - 1] + track.traces[0].values[i + 1])) continue;
      if (track.time[i + 1] - track.time[i - 1] > apart) continue;
      const Kinematics state = track.sketch.at(t);
      motion.knots.push_back({t, state.u, state.v});
    }
  }
  return guess;
}

Motion first_motion(const Track& track) {
  Motion motion{{track.start}};
  for (size_t c = 0; c < track.traces.size(); ++c) {
    motion.offsets[c] = track.traces[c].offset;
    motion.noises[c] = track.traces[c].noise;
  }
  return motion;
}

double noise_share(const Track& track, const Motion& motion) {
  double share = 1;
  for (size_t c = 0; c < track.traces.size(); ++c) {
    share = std::min(share, motion.noises[c] / track.traces[c].size);
  }
  return share;
}

}  // namespace hailpinn
