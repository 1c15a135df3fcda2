#pragma once

#include <algorithm>
#include <functional>

#include "kernels/pack.hpp"

namespace hailpinn {

// A value in lane 0 and its derivatives in the others. It is made of whole registers, since the
// compiler passes a vector wider than a register through memory, at ten times the cost.
template <int Width>
class Tangent {
 public:
  [[gnu::always_inline]] double operator[](int lane) const {
    return reinterpret_cast<const double*>(packs_)[lane];
  }
  [[gnu::always_inline]] double& operator[](int lane) {
    return reinterpret_cast<double*>(packs_)[lane];
  }

  // All of these go lane by lane.
  [[gnu::always_inline]] Tangent operator+(const Tangent& b) const { return zip(b, std::plus{}); }
  [[gnu::always_inline]] Tangent operator-(const Tangent& b) const { return zip(b, std::minus{}); }
  [[gnu::always_inline]] Tangent operator*(const Tangent& b) const {
    return zip(b, std::multiplies{});
  }
  [[gnu::always_inline]] Tangent operator*(double factor) const {
    return zip(*this, [factor](Part a, Part) { return factor * a; });
  }
  [[gnu::always_inline]] friend Tangent operator*(double factor, const Tangent& a) {
    return a * factor;
  }
  [[gnu::always_inline]] Tangent operator-() const { return *this * -1.0; }
  [[gnu::always_inline]] void operator+=(const Tangent& b) { *this = *this + b; }

  // 1 from this lane on, and 0 before it.
  [[gnu::always_inline]] static Tangent ones_from(int first) {
    Tangent ones;
    for (int lane = first; lane < Width; ++lane) ones[lane] = 1;
    return ones;
  }

 private:
  static constexpr int kWide = std::min(Width, kLanes<double>);
  using Part = std::conditional_t<Width == 1, double, typename PackOf<double, kWide>::Type>;

  template <class Operation>
  [[nodiscard, gnu::always_inline]] Tangent zip(const Tangent& b, Operation operation) const {
    Tangent result;
#pragma GCC unroll 8
    for (int i = 0; i < Width / kWide; ++i) result.packs_[i] = operation(packs_[i], b.packs_[i]);
    return result;
  }

  Part packs_[Width / kWide] = {};
};

// The product of two values, with its derivatives.
template <int Width>
[[gnu::always_inline]] inline Tangent<Width> times(const Tangent<Width>& a,
                                                   const Tangent<Width>& b) {
  if constexpr (Width == 1) return a * b;
  return a * b[0] + a[0] * (Tangent<Width>::ones_from(1) * b);
}

}  // namespace hailpinn
