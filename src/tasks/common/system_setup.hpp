#pragma once

// From the keys of [system], [conditions] and [load] to the physics. All throw InputError.

#include "forward/frame.hpp"
#include "physics/response.hpp"
#include "tasks/task.hpp"

namespace hailpinn {

// Those tables, with [output] and [limit].
KeyGroup system_keys();

// What identification adds to the law that the keys describe.
struct Unstated {
  std::vector<Term> terms;
  bool load = false;           // comes with the records
  bool candidates = false;     // the law need not have them
  bool fits = false;           // the records are to say what the study does not
  std::optional<double> mass;  // of the first record's striker
};

MeasuredLaw read_measured_law(const Settings& settings, InputFiles& files,
                              const Unstated& unstated = {});

// The same for an operator, which takes neither a typed law nor gravity.
MeasuredLaw read_operator_law(const Settings& settings, InputFiles& files,
                              const Unstated& unstated = {});

// Applies conditions.mass or conditions.diameter.
MeasuredLaw with_stated_striker(const Settings& settings, MeasuredLaw law);

// With `as_range`, conditions.v0 may be a range, and is one by default for a substrate.
Family read_family(const Settings& settings, const System& system, bool as_range);

// Whether the law has sign_v, and neither the study nor a saved law gives its width.
bool lacks_sign_width(const Settings& settings, const Law& law);
// Gives it the default then, which suits the slowest motion of the family, and so is as good as dry
// friction to all.
System with_sign_width(System system, const Settings& settings, const Family& family);

std::string force_units(const System& system);

// Adds t, u, v, a and force by (speed, point) to a group, with `suffix` on each name.
void add_curves(Result& result, const System& system, const std::string& group,
                const std::string& suffix, const std::vector<std::vector<Sample>>& curves);

// Adds a field for each member: lists if `as_lists`, else the one summary's numbers.
void add_summaries(Result& result, const System& system, const std::vector<Summary>& summaries,
                   bool as_lists);

// Refuses curves that would take more than about 400 MB.
int curve_points(const Settings& settings, size_t curves);

}  // namespace hailpinn
