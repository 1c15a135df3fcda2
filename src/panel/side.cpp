#include "panel/side.hpp"

#include <numbers>

#include "panel/eigenpairs.hpp"

namespace hailpinn {
namespace {

constexpr int kDegree = 5;

// Those of a degree that are not 0 at x, by Cox and de Boor's recursion.
struct Splines {
  int first;
  std::array<double, kDegree + 1> values{1};

  Splines(const std::vector<double>& knots, int degree, double x) {
    const int span = static_cast<int>(
        std::upper_bound(knots.begin() + kDegree + 1, knots.end() - kDegree - 1, x) -
        knots.begin() - 1);
    first = span - degree;
    for (int p = 1; p <= degree; ++p) {
      double carried = 0;
      for (int r = 0; r < p; ++r) {
        const double high = knots[span + r + 1], low = knots[span + r + 1 - p];
        const double part = values[r] / (high - low);
        values[r] = carried + (high - x) * part;
        carried = (x - low) * part;
      }
      values[p] = carried;
    }
  }
};

// On [-1, 1], by Newton's method on Legendre's polynomial.
Quadrature gauss_rule(int count) {
  Quadrature rule;
  for (int i = 0; i < count; ++i) {
    double x = -std::cos(std::numbers::pi * (i + 0.75) / (count + 0.5)), slope = 0;
    for (int step = 0; step < 6; ++step) {
      const double value = std::legendre(count, x);
      slope = count * (x * value - std::legendre(count - 1, x)) / (x * x - 1);
      x -= value / slope;
    }
    rule.points.push_back(x);
    rule.weights.push_back(2 / ((1 - x * x) * slope * slope));
  }
  return rule;
}

}  // namespace

void Quadrature::add(double low, double high, int count) {
  thread_local std::map<int, Quadrature> rules;
  Quadrature& rule = rules[count];
  if (rule.points.empty()) rule = gauss_rule(count);
  for (int i = 0; i < count; ++i) {
    points.push_back(std::lerp(low, high, (rule.points[i] + 1) / 2));
    weights.push_back((high - low) / 2 * rule.weights[i]);
  }
}

Side::Side(std::vector<double> given, bool has_mirror)
    : knots(std::move(given)), mirrored(has_mirror), padded_knots_(kDegree, 0.0) {
  std::vector<double>& t = padded_knots_;
  t.insert(t.end(), knots.begin(), knots.end());
  t.insert(t.end(), kDegree, length());
  // A slope is 0 at a mirror, and only the last spline is not.
  const int splines = static_cast<int>(knots.size()) + kDegree - 1, n = splines - mirrored;
  // The slope of spline i is rise(i) times the lower spline i, less the same for i + 1.
  const auto rise = [&](int i) {
    return i == 0 || i == splines ? 0 : kDegree / (t[i + kDegree] - t[i]);
  };

  Quadrature rule;
  for (size_t cell = 1; cell < knots.size(); ++cell)
    rule.add(knots[cell - 1], knots[cell], kDegree + 1);
  Eigen::MatrixXd mass = Eigen::MatrixXd::Zero(splines, splines), stiffness = mass;
  for (size_t q = 0; const double x : rule.points) {
    using Local = Eigen::Vector<double, kDegree + 1>;
    const Splines own(t, kDegree, x), lower(t, kDegree - 1, x);
    const Local heights(own.values.data());
    Local slopes = Local::Zero();
    for (int r = 0; r < kDegree; ++r) {
      const double part = rise(lower.first + r) * lower.values[r];
      slopes[r + 1] += part;
      slopes[r] -= part;
    }
    const double weight = rule.weights[q++];
    const auto add = [&](Eigen::MatrixXd& sums, const Local& part) {
      sums.block<kDegree + 1, kDegree + 1>(own.first, own.first) +=
          weight * part * part.transpose();
    };
    add(mass, heights);
    add(stiffness, slopes);
  }
  const auto [squares, shapes] =
      eigenpairs(stiffness.topLeftCorner(n, n), mass.topLeftCorner(n, n));
  wavenumbers = squares.array().max(0).sqrt();
  if (!mirrored) wavenumbers[0] = 0;
  cosines_ = sines_ = Rows<double>::Zero(splines, n);
  cosines_.topRows(n) = shapes;
  const Eigen::ArrayXd inverse = (wavenumbers > 0).select(1 / wavenumbers, 0);
  for (int i = 1; i < splines; ++i)
    sines_.row(i) = rise(i) * (cosines_.row(i - 1) - cosines_.row(i)).array() * inverse.transpose();

  const Operator zero{Eigen::ArrayXd::Zero(n), Eigen::ArrayX2d::Zero(n, 2)};
  value = slope = cosine_slope = end_value[0] = end_value[1] = trace[0] = trace[1] = zero;
  value.diagonal.setOnes();
  slope.diagonal = wavenumbers;
  cosine_slope.diagonal = -wavenumbers;
  for (const int end : {0, 1}) {
    end_value[end].ends(0, end) = 1;
    trace[end].ends.col(end) = cosines_.row(end * (splines - 1)).transpose();
    slope.ends.col(end) = (2 * end - 1) * trace[end].ends.col(end);
  }
  curvature = {-wavenumbers.square(), slope.ends.colwise() * -wavenumbers};
}

int Side::cells_between(double low, double high) const {
  return 1 + static_cast<int>(std::ranges::count_if(
                 knots, [&](double knot) { return knot > low && knot < high; }));
}

void Side::add_values(Wave wave, double x, double weight, double* sums) const {
  const int degree = kDegree - (wave == Wave::sine), n = waves();
  const Splines splines(padded_knots_, degree, x);
  for (int r = 0; r <= degree; ++r) {
    const double* row = (wave == Wave::sine ? sines_ : cosines_).row(splines.first + r).data();
    const double factor = weight * splines.values[r];
#pragma omp simd
    for (int i = 0; i < n; ++i) sums[i] += factor * row[i];
  }
}

Eigen::VectorXd Side::values(Wave wave, double x) const {
  Eigen::VectorXd all = Eigen::VectorXd::Zero(slots());
  add_values(wave, x, 1, all.data());
  return all;
}

}  // namespace hailpinn
