#pragma once

// The rows of a forward problem. Their numbers are a patch of lanes on the CPU, and those of one
// point on a GPU.

#include "kernels/activation.hpp"

namespace hailpinn {

template <class J>
concept AnyJet = requires(J jet) { jet.second; };

template <AnyJet J>
HAILPINN_KERNEL J product(const J& factor, const J& network) {
  return {factor.value * network.value, factor.value * network.first + factor.first * network.value,
          factor.value * network.second + 2 * factor.first * network.first +
              factor.second * network.value};
}

// From derivatives by the product's jets to derivatives by the network's.
template <AnyJet J>
HAILPINN_KERNEL J pull_back(const J& factor, const J& seeds) {
  return {factor.value * seeds.value + factor.first * seeds.first + factor.second * seeds.second,
          factor.value * seeds.first + 2 * factor.first * seeds.second,
          factor.value * seeds.second};
}

// The displacement is u + gain y, and its derivative by scaled time is slope + gain y'.
template <class V>
struct RowTerms {
  V u, slope, z, load, gain, span, weight, slope_weight, target;
};

// Both rows also give their derivatives by the jet of y. `force` is the law, by u and by v.
template <class V, AnyJet J>
HAILPINN_KERNEL V equation_row(const RowTerms<V>& in, const J& y, const J& force, J& by_y) {
  const V scale = in.weight * in.span * in.span;
  by_y = {scale * force.first, in.weight * in.span * force.second, in.weight};
  return in.weight * y.second + scale * force.value / in.gain;
}

template <class V, AnyJet J>
HAILPINN_KERNEL V misfit_row(const RowTerms<V>& in, double root, const V& u, const V& slope,
                             J& by_y) {
  by_y.value = root * in.weight * in.gain;
  by_y.first = root * in.slope_weight * in.gain;
  return root * (in.weight * u + in.slope_weight * slope - in.target);
}

}  // namespace hailpinn
