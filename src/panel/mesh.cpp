#include "panel/mesh.hpp"

#include "kernels/dense.hpp"

namespace hailpinn {

using Line = Eigen::Map<Eigen::ArrayXd>;
using ConstLine = Eigen::Map<const Eigen::ArrayXd>;

void Mesh::add(double factor, const Derivative& derivative, const double* field,
               double* sums) const {
  const Eigen::Index nx = sides[0].waves(), ny = sides[1].waves(), width = ny + 2;
  const Operator &x = *derivative.x, &y = *derivative.y;
  const double *low = field + nx * width, *high = low + width;
  const double *own = y.profile(-1), *first = y.profile(0), *last = y.profile(1);
  for (Eigen::Index i = 0; i < nx; ++i, field += width, sums += width) {
    const double a = factor * x.diagonal[i], b = factor * x.ends(i, 0), c = factor * x.ends(i, 1);
    const auto along_x = [&](Eigen::Index j) { return a * field[j] + b * low[j] + c * high[j]; };
    const double begin = along_x(ny), end = along_x(ny + 1);
#pragma omp simd
    for (Eigen::Index j = 0; j < ny; ++j)
      sums[j] += own[j] * along_x(j) + first[j] * begin + last[j] * end;
  }
}

void Mesh::add_transposed(double factor, const Derivative& derivative, const double* dual,
                          double* sums) const {
  const Eigen::Index nx = sides[0].waves(), ny = sides[1].waves(), width = ny + 2;
  const Operator &x = *derivative.x, &y = *derivative.y;
  double *low = sums + nx * width, *high = low + width;
  const double *own = y.profile(-1), *first = y.profile(0), *last = y.profile(1);
  for (Eigen::Index i = 0; i < nx; ++i, dual += width, sums += width) {
    const double a = factor * x.diagonal[i], b = factor * x.ends(i, 0), c = factor * x.ends(i, 1);
    const auto along_x = [&](Eigen::Index j, double value) {
      sums[j] += a * value;
      low[j] += b * value;
      high[j] += c * value;
    };
    double begin = 0, end = 0;
#pragma omp simd reduction(+ : begin, end)
    for (Eigen::Index j = 0; j < ny; ++j) {
      along_x(j, own[j] * dual[j]);
      begin += first[j] * dual[j];
      end += last[j] * dual[j];
    }
    along_x(ny, begin);
    along_x(ny + 1, end);
  }
}

Eigen::VectorXd Mesh::point(const Place& at) const {
  const Eigen::VectorXd x = sides[0].values(Wave::sine, sides[0].folded(at[0])),
                        y = sides[1].values(Wave::sine, sides[1].folded(at[1]));
  return y.lazyProduct(x.transpose()).reshaped();
}

// In strips along y, over which a sine has a cosine for its integral.
void Mesh::disc(const Place& centre, double radius, double* weights) const {
  const auto& [x, y] = sides;
  const double from = std::max(centre[0] - radius, 0.0),
               to = std::min(centre[0] + radius, x.length());
  const auto angle = [&](double at) {
    return std::asin(std::clamp((at - centre[0]) / radius, -1.0, 1.0));
  };
  const int cells = x.cells_between(from, to) + y.cells_between(centre[1], centre[1] + radius) +
                    y.cells_between(centre[1] - radius, centre[1]);
  const int count = std::min(4 + cells, 100);
  Quadrature strips;
  strips.add(angle(from), angle(to), count);
  Rows<double> along = Rows<double>::Zero(count, rows()),
               chords = padded_zeros<double>(count, columns());
  double area = 0;
  for (int q = 0; q < count; ++q) {
    const double half = radius * std::cos(strips.points[q]), width = half * strips.weights[q];
    const double low = std::max(centre[1] - half, 0.0),
                 high = std::min(centre[1] + half, y.length());
    x.add_values(Wave::sine, centre[0] + radius * std::sin(strips.points[q]), width, &along(q, 0));
    y.add_values(Wave::cosine, low, 1, &chords(q, 0));
    y.add_values(Wave::cosine, high, -1, &chords(q, 0));
    area += width * (high - low);
  }
  Rows<double> sums(rows(), chords.cols());
  multiply(transposed(along), chords, rows(), count, Write::set, sums);
  Eigen::ArrayXd scale = Eigen::ArrayXd::Zero(columns());
  scale.head(y.waves()) = (y.wavenumbers > 0).select(1 / (area * y.wavenumbers), 0);
  for (int i = 0; i < rows(); ++i, weights += columns())
    Line(weights, columns()) = scale * ConstLine(&sums(i, 0), columns());
}

}  // namespace hailpinn
