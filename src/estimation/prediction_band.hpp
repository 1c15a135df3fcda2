#pragma once

#include "estimation/forward_model.hpp"

namespace hailpinn {

struct PredictionBand {
  std::vector<double> low, high;  // by sample; NaN where one is not judged
};

// Bands, by sensor, that hold every sample of a calibration's only record at once, but for the
// chance `level`, if its parameters are right. Only the states, the offsets and any parameters past
// the rows of `changes` are fitted. The bands allow for the noise, the systematic errors, and
// `changes`, whose columns are independent errors of the parameters. Empty if the model cannot
// follow the record.
std::vector<PredictionBand> prediction_bands(Calibration at, const Eigen::MatrixXd& changes,
                                             double level);

}  // namespace hailpinn
