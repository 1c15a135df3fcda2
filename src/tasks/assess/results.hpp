#pragma once

// An assessment as the fields and arrays of a result. One record, or one panel, gives single
// values, and several give lists.

#include "decision/corridor.hpp"
#include "decision/triage.hpp"
#include "store/result.hpp"
#include "tasks/assess/setup.hpp"

namespace hailpinn {

// A panel that was not fitted has no diagnosis.
void add_diagnoses(Result& result, const AssessJob& job,
                   const std::vector<std::optional<Diagnosis>>& panels);
void add_corridors(Result& result, const AssessJob& job, const std::vector<Corridor>& corridors);
void add_features(Result& result, const System& system, const std::vector<Features>& features);
// `flagged` is 0 or 1 by record. Counts how it agrees with the diagnoses, if each record has one.
void add_triage(Result& result, const std::vector<Screening>& screenings, Values flagged,
                const std::vector<std::optional<Diagnosis>>& panels);

}  // namespace hailpinn
