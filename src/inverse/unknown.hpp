#pragma once

#include "estimation/forward_model.hpp"
#include "physics/law.hpp"

namespace hailpinn {

// A number of the law that is sought. In a list, the weights come last.
struct Unknown {
  Term term = 0;
  double lower = -kInfinity;
  double upper = kInfinity;
  int weight = -1;  // of the law's network, in place of the term's coefficient
};

// How many lead the list as coefficients of their terms.
int count_plain(std::span<const Unknown> unknown);

Law with_values(Law law, std::span<const Unknown> unknown, Values values);
std::vector<double> values_in(const Law& law, std::span<const Unknown> unknown);

// The derivative of the law by each unknown.
void slopes_by(std::span<const Unknown> unknown, const Law& law, const TermInput& input,
               double* slopes);

}  // namespace hailpinn
