#include "records/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <numbers>
#include <vector>

#include "records/cells.hpp"

namespace hailpinn::records {
namespace {

// From the first digit that is not 0 to the last that was printed.
std::string significant(std::string_view number) {
  std::string digits(number.substr(0, number.find_first_of("eE")));
  std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
  return digits.erase(0, digits.find_first_not_of('0'));
}

// 0.001250 is 125 and one zero. The number is 0 if it is too long to be anybody's choice.
struct Mantissa {
  unsigned number = 0;
  int zeros = 0;

  explicit Mantissa(std::string_view text) {
    std::string digits = significant(text);
    for (; digits.ends_with('0'); ++zeros) digits.pop_back();
    number = integer_of<unsigned>(digits);
  }

  bool made_of(std::initializer_list<unsigned> primes) const {
    unsigned rest = number;
    for (const unsigned prime : primes) {
      while (rest > 0 && rest % prime == 0) rest /= prime;
    }
    return rest == 1;
  }

  // It is one digit, or ends in zeros that rounding would hardly leave, or has a reciprocal that
  // ends too.
  bool plain() const { return (number > 0 && number < 10) || zeros > 1 || made_of({2, 5}); }
};

// The steepest line over every value less its margin and under every value plus it. It rests on
// the upper hull of the former, at a corner that only moves on.
std::optional<double> steepest(std::span<const double> values, std::span<const float> margins,
                               double sign) {
  struct Point {
    double x, y;
  };
  const auto turn = [](const Point& a, const Point& b, const Point& c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
  };
  std::vector<Point> hull{{0, sign * values[0] - margins[0]}};
  size_t corner = 0;
  double slope = INFINITY;
  for (size_t i = 1; i < values.size(); ++i) {
    const auto x = static_cast<double>(i);
    const Point bottom{x, sign * values[i] - margins[i]}, top{x, sign * values[i] + margins[i]};
    const double line = hull[corner].y + slope * (x - hull[corner].x);
    if (bottom.y > line) return std::nullopt;
    if (top.y < line) {
      while (corner + 1 < hull.size() && turn(hull[corner], hull[corner + 1], top) <= 0) ++corner;
      slope = (top.y - hull[corner].y) / (x - hull[corner].x);
    }
    while (hull.size() > corner + 1 && turn(hull.end()[-2], hull.back(), bottom) >= 0)
      hull.pop_back();
    hull.push_back(bottom);
  }
  return sign * slope;
}

}  // namespace

Digits digits_of(std::string_view number) {
  const size_t end = std::min(number.find_first_of("eE"), number.size());
  const size_t mark = std::min(number.find_first_of(".,"), end);
  const auto exponent = integer_of<short>(trim(number.substr(end), "eE+"));
  return {exponent - static_cast<int>(mark < end ? end - mark - 1 : 0),
          static_cast<int>(significant(number).size())};
}

bool is_round_step(std::string_view number) {
  const Mantissa mantissa(number);
  // 0.012 and 0.035 are chosen, whereas 0.017 and 0.033 are what is left of 1/60 and 1/30.
  return mantissa.plain() || (mantissa.number > 0 && mantissa.number < 100 &&
                              (mantissa.number % 5 == 0 || mantissa.made_of({2, 3})));
}

bool is_round_rate(std::string_view number) {
  const Mantissa mantissa(number);
  const bool whole = digits_of(number).place + mantissa.zeros >= 0;
  return is_round_step(number) || mantissa.made_of({2, 3, 5}) ||
         (whole && mantissa.number > 0 && (mantissa.zeros > 0 || mantissa.number < 100));
}

Bracket Bracket::about(double value, double doubt) {
  const double half = std::numbers::sqrt3 * doubt * value;
  return {value - half, value + half};
}

double Bracket::doubt() const { return (high - low) / (high + low) / std::numbers::sqrt3; }

std::optional<Bracket> slopes_through(std::span<const double> values,
                                      std::span<const float> margins) {
  const auto high = steepest(values, margins, 1);
  const auto low = high ? steepest(values, margins, -1) : std::nullopt;
  if (!low || !(*low <= *high)) return std::nullopt;
  return Bracket{*low, *high};
}

}  // namespace hailpinn::records
