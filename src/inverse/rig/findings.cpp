#include "inverse/rig/findings.hpp"

#include <algorithm>
#include <cmath>

namespace hailpinn {

Record amended(Record record, const Findings& findings) {
  const auto doubt = [&](double& sd, double value, double tolerance, double found) {
    sd = std::max({sd, std::abs(value) * found, std::abs(value) * findings.tolerances * tolerance});
  };
  if (record.filter.order == 0) record.filter = findings.filter;
  if (record.ringing == 0) record.ringing = findings.modes;
  if (findings.load_noise && !record.load.empty() && record.load_noise == 0.0)
    record.load_noise.reset();
  doubt(record.v0_sd, record.v0.value_or(0), record.v0_tolerance, findings.speeds);
  doubt(record.mass_sd, record.mass.value_or(0), record.mass_tolerance, 0);
  for (Signal& signal : record.signals) {
    signal.drifts |= findings.drift;
    doubt(signal.gain_sd, signal.gain, signal.gain_tolerance,
          std::max(findings.calibration, findings.gains));
  }
  return record;
}

}  // namespace hailpinn
