#pragma once

// The problem as every method sees it: what is free in each record, its scales and first guesses.

#include "estimation/series.hpp"
#include "inverse/problem.hpp"
#include "inverse/rig/findings.hpp"
#include "inverse/rig/layout.hpp"
#include "inverse/signal/pulses.hpp"
#include "inverse/signal/sketch.hpp"

namespace hailpinn {

// The state from which a stretch of a record is integrated.
struct Knot {
  double t = 0, u = 0, v = 0;
  std::vector<double> more;  // the further states of RigLayout; empty until they are worked out

  static auto members(auto& x) { return std::tie(x.t, x.u, x.v, x.more); }
};

// One channel of a record.
struct Trace {
  Channel channel;
  Values values;
  double offset = 0;  // known, or a first guess
  bool offset_free = false;
  bool quiet = false;  // it reads zero before first contact
  double size = 0;     // RMS about the offset
  double noise = 0;    // a first guess
};

// One record. It refers to the Problem's samples, or shares those of `isolated`.
struct Track {
  const Record* record;
  Values time;
  double step = 0;  // the usual one between samples
  std::vector<Trace> traces;
  std::shared_ptr<const Spline> load;

  bool impact = false;   // the motion starts at first contact, where u = 0
  Knot start;            // known, or a first guess
  bool settles = false;  // see Guess
  bool onset_free = false, u0_free = false, v0_free = false;
  double jump_doubt = kInfinity;   // the step between the two samples that a jump puts it between
  double onset_doubt = kInfinity;  // the same, unless the rig smears a jump
  double end = 0;                  // of the contact, roughly, or else of the record

  double half_cycle = 0;
  double length = 0, speed = 0;  // the peaks of |u| and |v|
  Sketch sketch;

  std::shared_ptr<const Isolated> isolated;  // null if the record is taken as it stands
  const Record* stated = nullptr;            // `record` without Setup::findings
  std::shared_ptr<const Record> amended;     // and with them, if there are any
  std::span<const Bounce> bounces;           // after the first contact
  double mass = 1, gravity = 0;
  RigLayout rig;

  // Its knots stand where the model needs them, and not only to keep the fit stable.
  [[nodiscard]] bool keeps_knots() const { return !bounces.empty() || rig.load_error >= 0; }
  // Whether a knot's first state is the instant of contact, and not u.
  [[nodiscard]] bool timed(size_t knot) const { return knot == 0 ? onset_free : !bounces.empty(); }
  // Whether a fit moves the start: it is unknown, or was stated with an uncertainty.
  [[nodiscard]] bool u0_fitted() const { return u0_free || (record->u0_sd > 0 && !impact); }
  [[nodiscard]] bool v0_fitted() const { return v0_free || record->v0_sd > 0; }
  // Roughly when a bounce begins, and not before its samples.
  [[nodiscard]] double landing(size_t bounce) const {
    return std::max(bounces[bounce].peak - half_cycle / 2, time[bounces[bounce].first]);
  }
  // Leaves out the later bounces, or takes them in again.
  void span_bounces(bool all);
  [[nodiscard]] double load_at(double t) const { return load ? (*load)(t) : 0; }
  [[nodiscard]] Trace* find(Channel channel);
};

// What is estimated of one record.
struct Motion {
  std::vector<Knot> knots;                    // the start, then those of multiple shooting
  std::array<double, 4> offsets{}, noises{};  // by trace
  double slack = 1;    // on the tolerance of the integrator, while the fit is rough
  bool hasty = false;  // it gives up early on a stiff law, as one fit of many in a search may

  static auto members(auto& x) { return std::tie(x.knots, x.offsets, x.noises, x.slack, x.hasty); }
};

struct Estimate {
  std::vector<double> coefficients;  // in the order of Problem::unknown
  std::vector<Motion> motions;       // by track
  std::vector<double> rig;           // in the order of Setup::rig; empty for their starts
  bool own_gains = false;            // each record has an error of gain, and not its sensor

  // Those of a calibration.
  [[nodiscard]] std::vector<double> parameters() const {
    std::vector<double> values = coefficients;
    values.insert(values.end(), rig.begin(), rig.end());
    return values;
  }
  static auto members(auto& x) { return std::tie(x.coefficients, x.motions, x.rig, x.own_gains); }
};

// Some things a record only hints at: a lead-in that blends into the contact, or an offset beside
// `const`. The plain reading does without them. The generous one estimates them.
enum class Reading { plain, generous };

struct Setup {
  System system;  // without its weight, and with the unknown terms at zero
  std::vector<Unknown> unknown;
  std::vector<Track> tracks;  // the fitted records
  Reading reading = Reading::plain;
  int doubts = 0;    // how many more unknowns the generous reading has
  bool bare = true;  // see is_bare()
  double gravity = 0, mass_sd = 0, gravity_sd = 0;
  std::vector<RigUnknown> rig;  // what records share beside the law
  Findings findings;
  Guess guess;
  struct Stated {
    bool bare;
    double gravity, mass_sd, mass_tolerance, drift_tolerance;
  } stated;
  std::shared_ptr<const Problem> owner;  // keeps the samples, if nothing else does

  Setup(const Problem& whole, Reading how) : Setup(whole, how, whole.assumed, whole.guess) {}
  Setup(const Problem& whole, Reading how, const Findings& found, const Guess& start);

  // A test record as a track. It takes the offsets that it does not state from `fit`.
  [[nodiscard]] Track test_track(const Record& record, const Estimate& fit) const;

  // For records that leave their zero or first contact to the law, and so have false optima.
  [[nodiscard]] std::vector<Guess> other_guesses() const;

  [[nodiscard]] int terms() const { return static_cast<int>(unknown.size()); }
  [[nodiscard]] bool learns() const { return !unknown.empty() && unknown.back().weight >= 0; }
  // Whether the law depends on where zero displacement lies.
  [[nodiscard]] bool sprung() const;
  [[nodiscard]] double mass() const { return system.mass.value_or(1); }
  [[nodiscard]] System at(Values coefficients) const {
    return with_values(system, unknown, coefficients);
  }
  [[nodiscard]] Law law(Values coefficients) const { return at(coefficients).law; }
  // The same records under another law.
  [[nodiscard]] Setup under(const Rival& rival) const;
  // The same samples and sketches on another rig.
  [[nodiscard]] Setup with(const Findings& found) const;
  // The sketches' states and the guessed offsets, with the coefficients as near zero as may be.
  [[nodiscard]] Estimate first_guess() const;

 private:
  [[nodiscard]] bool has(Term term) const;
  [[nodiscard]] Track open(const Record& record) const;
  void hold_offsets(const Problem& problem);
  void draw(Track& track) const;
  void amend(Track& track) const;
  void scale_named_law();
  void lay_out_rig();
};

// The parameters of a setup's rig: by name as another fit has them, or else at their starts.
std::vector<double> rig_as_in(const Setup& setup, const Setup& other, const Estimate& estimate);

// Whether a law with this term depends on where zero displacement lies.
constexpr bool restores(Term term) {
  return kTerms[term].role == Role::elastic || kTerms[term].u_power > 0;
}

Motion first_motion(const Track& track);

// The smallest of a record's noise levels, each as a share of its trace.
double noise_share(const Track& track, const Motion& motion);

}  // namespace hailpinn
