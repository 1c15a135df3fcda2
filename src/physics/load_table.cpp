#include "physics/load_table.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace hailpinn {
namespace {

enum class Reading { corners, either, samples };

constexpr size_t kDozens = 32;

class Rows {
 public:
  Rows(std::span<const double> times, std::span<const double> values)
      : t_(times), y_(values), range_(std::ranges::max(values) - std::ranges::min(values)) {}

  // Stretches lie between the pieces that must be straight. Those that read as less than `least`
  // are all corners.
  [[nodiscard]] std::vector<size_t> corners(Reading least) const {
    std::vector<size_t> found;
    const size_t pieces = t_.size() - 1;
    for (size_t first = 0, last = 1; first < pieces; first = last++) {
      if (!straight(first)) {
        while (last < pieces && !straight(last)) ++last;
      }
      for (size_t i = reading(first, last) < least ? first + 1 : last; i <= last && i < pieces; ++i)
        found.push_back(i);
    }
    return found;
  }

  [[nodiscard]] double range() const { return range_; }

 private:
  [[nodiscard]] double width(size_t piece) const { return t_[piece + 1] - t_[piece]; }

  // The polynomial through these rows.
  [[nodiscard]] double through(std::initializer_list<size_t> rows, double t) const {
    double sum = 0;
    for (const size_t i : rows) {
      double part = y_[i];
      for (const size_t j : rows) part *= i == j ? 1 : (t - t_[j]) / (t_[i] - t_[j]);
      sum += part;
    }
    return sum;
  }

  [[nodiscard]] bool flat(size_t piece) const {
    return piece < t_.size() - 1 && y_[piece] == y_[piece + 1];
  }
  [[nodiscard]] bool in_line(size_t row) const {
    return row > 0 && row < t_.size() - 1 &&
           std::abs(through({row - 1, row + 1}, t_[row]) - y_[row]) <=
               1e-9 * std::abs(y_[row + 1] - y_[row - 1]);
  }

  // A long piece beside a short one, unless the rows on both sides agree on how it bulges.
  [[nodiscard]] bool gap(size_t i) const {
    const size_t pieces = t_.size() - 1;
    if (!(i > 0 && width(i) > 3 * width(i - 1)) && !(i + 1 < pieces && width(i) > 3 * width(i + 1)))
      return false;
    if (i < 2 || i + 3 > pieces || flat(i)) return true;
    const double middle = t_[i] + width(i) / 2, chord = (y_[i] + y_[i + 1]) / 2;
    const double left = through({i - 2, i - 1, i, i + 1}, middle) - chord;
    const double right = through({i, i + 1, i + 2, i + 3}, middle) - chord;
    const double bulge = std::max(std::abs(left), std::abs(right));
    return bulge > range_ / 2 || std::abs(left - right) > bulge / 2 + range_ / 50;
  }

  // A sine may have two equal rows, or three in line, but no more.
  [[nodiscard]] bool straight(size_t i) const {
    return (flat(i) && (flat(i - 1) || flat(i + 1))) ||
           (in_line(i) && (in_line(i - 1) || in_line(i + 1))) ||
           (in_line(i + 1) && in_line(i + 2)) || gap(i);
  }

  // How far rows lie from the cubic through their neighbours, over how far from the line. It is
  // 2/3 at four samples a cycle, 0.82 at a corner, 1.14 in white noise and 4/3 in a zigzag.
  [[nodiscard]] double roughness(size_t first, size_t last) const {
    double cubic = 0, linear = 0;
    for (size_t i = first + 2; i + 2 <= last; ++i) {
      cubic += std::pow(through({i - 2, i - 1, i + 1, i + 2}, t_[i]) - y_[i], 2);
      linear += std::pow(through({i - 1, i + 1}, t_[i]) - y_[i], 2);
    }
    return std::sqrt(cubic / linear);
  }

  [[nodiscard]] bool is_even(size_t first, size_t last) const {
    const double mean = (t_[last] - t_[first]) / static_cast<double>(last - first);
    size_t uneven = 0;
    for (size_t i = first; i < last; ++i) uneven += std::abs(width(i) / mean - 1) > 0.4 ? 1 : 0;
    return uneven <= (last - first) / 10;
  }

  [[nodiscard]] Reading reading(size_t first, size_t last) const {
    const size_t pieces = last - first;
    if (pieces < 4) return Reading::corners;
    const double rough = roughness(first, last);
    const bool even = is_even(first, last);
    // A few rows may look smooth by chance, and nobody types dozens at one rate.
    if (rough < (pieces < 8 ? 0.35 : 0.72) && (even || pieces >= 8)) return Reading::samples;
    if (even && (pieces >= kDozens || logged_) && rough < 1.25) return Reading::samples;
    return even || pieces >= 16 || rough < 0.35 ? Reading::either : Reading::corners;
  }

  std::span<const double> t_, y_;
  double range_;
  bool logged_ = t_.size() > kDozens&& is_even(0, t_.size() - 1);
};

}  // namespace

Spline join_rows(std::vector<double> times, std::vector<double> values, Interpolation how) {
  if (how != Interpolation::automatic) {
    return {std::move(times), std::move(values),
            how == Interpolation::linear ? Spline::Kind::linear : Spline::Kind::cubic};
  }
  std::vector<size_t> corners = Rows(times, values).corners(Reading::samples);
  return {std::move(times), std::move(values), std::move(corners)};
}

std::optional<Spline> other_reading(const Spline& automatic) {
  if (automatic.corners().empty()) return std::nullopt;
  const std::vector<double>& times = automatic.times();
  const Rows rows(times, automatic.values());
  Spline other(times, automatic.values(), rows.corners(Reading::either));
  for (size_t piece = 0; piece + 1 < times.size(); ++piece) {
    const double t = std::lerp(times[piece], times[piece + 1], 0.4);
    if (std::abs(other.on_piece(piece, t) - automatic.on_piece(piece, t)) >
        kReadingTolerance / 4 * rows.range())
      return other;
  }
  return std::nullopt;
}

}  // namespace hailpinn
