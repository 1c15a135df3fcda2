#pragma once

#include "estimation/forward_model.hpp"
#include "physics/system.hpp"

namespace hailpinn {

// A number of the law that is sought. In a list, the weights come last.
struct Unknown {
  Term term = 0;
  double lower = -kInfinity;
  double upper = kInfinity;
  int weight = -1;          // of the law's network, in place of the term's coefficient
  double mean = 0, sd = 0;  // of a number that was stated with its uncertainty
};

// How many lead the list as coefficients of their terms.
int count_plain(std::span<const Unknown> unknown);

System with_values(System system, std::span<const Unknown> unknown, Values values);
std::vector<double> values_in(const System& system, std::span<const Unknown> unknown);

// The derivative of the terms by each unknown.
void slopes_by(std::span<const Unknown> unknown, const Law& law, const TermInput& input,
               double* slopes);

}  // namespace hailpinn
