#pragma once

// Why a fit leaves more than noise. Effects of the rig are added one at a time, each tried with the
// few best laws, since a wrong law can hide the effect and a wrong effect can flatter a law.

#include "inverse/diagnosis/entrant.hpp"

namespace hailpinn {

// The laws that are worth weighing on the rig of this fit, fitted. Unless `in_full`, the rig is not
// yet complete, and the quickest will do. It may throw Failure.
using LawSearch = std::function<std::vector<Entrant>(const Attempt& on, bool in_full)>;

// An effect stays only if the misfit is far larger without it. Otherwise it may only patch a flaw
// of every law on offer.
bool is_clear_gain(double misfit_without, double misfit_with);

// Tries the best fit with the effects that are quick to fit, which may show where a look at the
// residual does not. True if one of them wins.
bool shows_plain_effect(Ranking& ranking);

// Enters more fits in the ranking, and gives the one that explains the records best. The laws have
// been searched on the `given` rig. With `thorough`, filters and ringing are tried even on a fit
// that is settled.
const Ranking::Place* inquire(Ranking& ranking, const LawSearch& search, const Findings& given,
                              bool thorough);

// So little of long or many records that an inquiry stays quick; or nothing if they are that small.
std::optional<Problem> excerpt(const Problem& problem, const Setup& setup);

}  // namespace hailpinn
