#pragma once

// What a sampled signal shows before any model is fitted. Missing samples are NaN.

#include <span>

namespace hailpinn {

using Values = std::span<const double>;

int count_present(Values values);
double mean_of(Values values);
double rms_about(Values values, double centre);

// The level of white noise, from fourth differences. A coarsely sampled signal adds to it.
double white_noise(Values values);

// The usual step between samples, whatever gaps there are.
double usual_step(Values time);

// Half the period of the sinusoid that changes as fast as this signal does.
double half_cycle(Values time, Values values, double noise);

// The index of the first time that is not before `t`.
int index_at(Values time, double t);

}  // namespace hailpinn
