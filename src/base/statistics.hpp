#pragma once

// Distributions for intervals and tests. A tail is the chance of passing x, and a quantile is the
// value that is not passed with the given chance. Degrees of freedom need not be whole.

#include <span>

namespace hailpinn {

double chi_squared_tail(double freedom, double x);
double chi_squared_quantile(double freedom, double chance);

// Of the ratio of two variances. `below` may be infinite.
double fisher_tail(double above, double below, double x);
double fisher_quantile(double above, double below, double chance);

// For a chance of over a half. With infinite freedom it is the normal distribution's.
double student_quantile(double freedom, double chance);

// Of a sample, which may end in infinities. The i-th of n values stands at the chance i / (n + 1),
// so that one more draw falls between two quantiles as often as they say. NaN if it is empty.
double quantile(std::span<const double> sorted, double chance);

}  // namespace hailpinn
