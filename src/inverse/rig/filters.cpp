#include "inverse/rig/filters.hpp"

#include <complex>

#include "base/roots.hpp"

namespace hailpinn {
namespace {

using Pole = std::complex<double>;

// The roots of the reverse Bessel polynomial, by Durand and Kerner's iteration from those given,
// and scaled to -3 dB at 1.
void make_bessel(std::vector<Pole>& poles) {
  const int order = static_cast<int>(poles.size());
  const auto polynomial = [&](Pole s) {
    Pole older = 1, value = s + 1.0;
    for (int n = 2; n <= order; ++n)
      older = std::exchange(value, (2.0 * n - 1) * value + s * s * older);
    return value;
  };
  for (Pole& pole : poles) pole *= Pole(order, 0.1);
  for (int pass = 0; pass < 50; ++pass) {
    for (Pole& pole : poles) {
      Pole others = 1;
      for (const Pole& other : poles) others *= &other == &pole ? 1 : pole - other;
      pole -= polynomial(pole) / others;
    }
  }
  const auto excess = [&](double w) { return std::norm(polynomial({0, w}) / polynomial(0)) - 2; };
  const double cutoff = find_root(excess, {0.5, excess(0.5)}, {4, excess(4)});
  for (Pole& pole : poles) pole /= cutoff;
}

}  // namespace

std::vector<Section> sections_of(const Filter& filter) {
  std::vector<Pole> poles(filter.order);
  for (int k = 0; k < filter.order; ++k)
    poles[k] = std::polar(1.0, std::numbers::pi * (0.5 + (k + 0.5) / filter.order));
  if (filter.kind == Filter::Kind::bessel) make_bessel(poles);
  std::vector<Section> sections;
  for (const Pole pole : poles) {
    const double size = std::abs(pole);
    if (pole.imag() > -1e-9)
      sections.push_back({size, -pole.real() / size, pole.imag() > 1e-9 ? 2 : 1});
  }
  return sections;
}

}  // namespace hailpinn
