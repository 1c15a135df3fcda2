#pragma once

// Why a fit leaves more than noise. Effects of the rig are added one at a time, each tried with the
// few best laws, since a wrong law can hide the effect and a wrong effect can flatter a law.

#include "inverse/diagnosis/entrant.hpp"

namespace hailpinn {

// The laws that are worth weighing on the rig of this fit, fitted. It may throw Failure.
using LawSearch = std::function<std::vector<Entrant>(const Attempt& on)>;

// What a law is named for when a study has asked for it: it is believed until another is clearly
// better.
inline constexpr double kAskedBits = -6;

// A share of the signals that is not worth a search for its cause.
inline constexpr double kLeastMisfit = 3e-4;

// Enters more fits in the ranking, and gives the one that explains the records best. With
// `thorough`, the suspects are tried even if the first fits leave only noise.
const Ranking::Place* inquire(Ranking& ranking, const LawSearch& search, bool thorough);

// So little of long or many records that an inquiry stays quick; or nothing if they are that small.
std::optional<Problem> excerpt(const Problem& problem, const Setup& setup);

}  // namespace hailpinn
