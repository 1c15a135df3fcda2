// The keys of identification: records, synthetic records, the estimator and its uncertainty.

#include "base/format.hpp"
#include "base/record.hpp"
#include "physics/terms.hpp"
#include "study/keys.hpp"

namespace hailpinn {
namespace {

void add_record_keys(Keys& keys) {
  using enum Type;
  // clang-format off
  keys.insert(keys.end(), {
    {"record.file", path, "One `[[record]]` per file, or per pattern such as `shots/*.csv`."},
    {"record.time", text, "The time column, where that is not evident."},
    {"record.rate", number, "Samples per second, in place of a time column.", {}, kPositive},
    {"record.load", text, "The column of the external force."},
    {"record.rows", interval, "Data rows from 0, end excluded.", {}, {0, 1e12}},
    {"record.role", choice, "A test record is only predicted and scored.", "fit", {},
     {"fit", "test"}},
    {"record.u0", number, "Start displacement; estimated when absent."},
    {"record.v0", number, "Start or impact speed; estimated when absent."},
    {"record.offset", number, "Measured minus true, in SI, for every channel; estimated when "
     "absent."},
    {"record.allow_clipped", flag, "Accept a signal with a flat top.", false},
    {"record.scale.time", number, "Seconds per unit of the file.", {}, kPositive},
    {"record.scale.load", number, "Newtons per unit of the file."},
  });
  // clang-format on
  for (const std::string_view channel : kChannelNames) {
    keys.push_back({formatted("record.{}", channel), text, "Its column."});
    keys.push_back({formatted("record.scale.{}", channel), number, "SI per unit of the file."});
    keys.push_back({formatted("record.offset.{}", channel), number, "Of this channel alone."});
  }
}

void add_synthetic_keys(Keys& keys) {
  using enum Type;
  // clang-format off
  keys.insert(keys.end(), {
    {"synthetic.samples", integer, "Per record. `[synthetic]` makes one record per speed from the "
     "system's own coefficients.", int64_t{300}, {20, 1e7}},
    {"synthetic.channels", names, "What is recorded.",
     std::vector<std::string>{"displacement", "velocity"}, {},
     {kChannelNames.begin(), kChannelNames.end()}},
    {"synthetic.noise", number, "Gaussian, as a share of each channel's RMS.", 0.0, {0, 10}},
    {"synthetic.correlation", number, "Of the noise from one sample to the next.", 0.0,
     {-0.999, 0.999}},
    {"synthetic.clean_acceleration", flag, "Leave the acceleration free of noise.", false},
    {"synthetic.offset", number, "As a share of each channel's RMS, with alternating signs.", 0.0},
    {"synthetic.lead_in", number, "Time recorded before first contact, as a share of the "
     "duration.", 0.0, {0, 100}},
    {"synthetic.lead_in_shows", choice, "The target at rest, or the striker in flight.", "target",
     {}, {"target", "striker"}},
    {"synthetic.known_start", flag, "Tell the fit each start state or impact speed.", true},
    {"synthetic.known_offsets", flag, "Tell the fit the offsets.", true},
  });
  // clang-format on
}

}  // namespace

void add_identify_keys(Keys& keys) {
  using enum Type;
  keys.push_back(
      {"system.unknown",
       names,
       "The terms to identify, or for `discover` to choose from. They need no starting values.",
       {},
       {},
       term_names()});
  keys.push_back({"system.odd", flag,
                  "The law that is learned or discovered changes sign with the motion.", false});
  for (const TermInfo& term : kTerms) {
    if (is_learned(find_term(term.name))) continue;
    keys.push_back({formatted("system.bounds.{}", term.name), interval,
                    "Of this unknown coefficient; an end may be `inf`."});
  }
  add_record_keys(keys);
  add_synthetic_keys(keys);
  // clang-format off
  keys.insert(keys.end(), {
    {"identify.method", choice, "The estimator.", "pinn", {}, {"pinn", "shooting", "two-phase"}},
    {"identify.lead_in", flag, "Look for a lead-in that the records only hint at. Turn it off "
     "if they start at first contact.", true},
    {"identify.alpha", number, "Two-phase: the physics gradient, as a share of the data's.", 0.1,
     {0, 1e3}},
    {"identify.form", choice, "Two-phase: of the residual; by default weak for an impact.", "auto",
     {}, {"auto", "weak", "strong"}},
    {"identify.width", integer, "Two-phase: units per hidden layer.", int64_t{64}, {2, 512}},
    {"identify.depth", integer, "Two-phase: hidden layers.", int64_t{3}, {1, 8}},
    {"identify.warm_up", integer, "Two-phase: the most epochs on the data alone.", int64_t{25'000},
     {1, 1e7}},
    {"identify.rounds", integer, "Two-phase: rounds of least squares and refinement.", int64_t{12},
     {0, 1000}},
    {"identify.epochs", integer, "Two-phase: of each round.", int64_t{1000}, {1, 1e7}},
    {"discover.runners_up", integer, "How many of the next best laws are shown.", int64_t{4},
     {0, 100}},
    {"uncertainty.correlated", flag, "Let the intervals allow for misfit that is correlated in "
     "time.", true},
    {"uncertainty.profile", flag, "Add the profile likelihood of each coefficient.", false},
    {"uncertainty.bootstrap", integer, "Number of replicates.", int64_t{0}, {0, 1e6}},
    {"uncertainty.resampling", choice, "A replicate's noise: Gaussian with the residual's "
     "correlation, or runs of the residual itself.", "parametric", {}, {"parametric", "block"}},
  });
  // clang-format on
}

}  // namespace hailpinn
