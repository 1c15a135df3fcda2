#include "estimation/spread.hpp"

#include "base/interrupt.hpp"
#include "base/statistics.hpp"
#include "estimation/algebra.hpp"

namespace hailpinn {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

// A bend of this share of the standard deviation moves the ends of an interval by 2 % of its width.
constexpr double kMostBend = 0.015;

// Standard normal rows in opposite pairs, which leaves the draws no error in their mean.
MatrixXd paired_draws(Eigen::Index pairs, Eigen::Index size, uint64_t seed) {
  Random random(seed, Purpose::bootstrap);
  MatrixXd draws(2 * pairs, size);
  for (Eigen::Index i = 0; i < pairs; ++i) {
    for (double& value : draws.row(2 * i)) value = random.normal();
    draws.row(2 * i + 1) = -draws.row(2 * i);
  }
  return draws;
}

}  // namespace

Spread::Spread(double estimate, double sd, double degrees_of_freedom)
    : degrees_(degrees_of_freedom) {
  interval_ = around(estimate, sd, sd == 0 ? 0 : half_width_factor(degrees_));
}

Spread::Spread(double estimate, std::vector<double> draws) : sorted_(std::move(draws)) {
  std::ranges::sort(sorted_);
  interval_ = percentile_interval(sorted_);
  interval_.estimate = estimate;
}

double Spread::chance_above(double limit) const {
  if (std::isnan(interval_.estimate) || std::isnan(interval_.low)) return kNotKnown;
  if (!sorted_.empty()) {
    return static_cast<double>(sorted_.end() - std::ranges::upper_bound(sorted_, limit)) /
           static_cast<double>(sorted_.size());
  }
  if (interval_.sd == 0) return interval_.estimate > limit ? 1 : 0;
  const double distance = (limit - interval_.estimate) / interval_.sd;
  const double tail = fisher_tail(1, degrees_, distance * distance) / 2;
  return distance > 0 ? tail : 1 - tail;
}

double Spread::draw(Random& random) const {
  if (!sorted_.empty())
    return sorted_[static_cast<size_t>(random.uniform() * static_cast<double>(sorted_.size()))];
  static const double normal = half_width_factor(1e9);
  return interval_.estimate + (interval_.high - interval_.estimate) / normal * random.normal();
}

std::vector<Spread> propagate(const MatrixXd& covariance, double degrees,
                              const std::function<VectorXd(const VectorXd&)>& quantities,
                              const VectorXd& estimates, const VectorXd& resolution,
                              const Sampling& sampling) {
  const Eigen::Index size = covariance.rows(), first_pairs = size + 12;
  std::vector<Spread> spreads;
  if (size == 0) {
    for (const double estimate : estimates) spreads.emplace_back(estimate, 0, degrees);
    return spreads;
  }
  const double widening = half_width_factor(degrees) / half_width_factor(1e9);
  const MatrixXd root = widening * square_root(covariance);
  MatrixXd draws, values(0, estimates.size());
  const auto draw_up_to = [&](Eigen::Index pairs) {
    const Eigen::Index done = values.rows();
    draws = paired_draws(pairs, size, sampling.seed);
    values.conservativeResize(2 * pairs, Eigen::NoChange);
    for (Eigen::Index i = done; i < values.rows(); ++i) {
      check_interrupt();
      values.row(i) = quantities(product(root, draws.row(i).transpose()));
    }
  };

  draw_up_to(first_pairs);
  const MatrixXd changes = values.rowwise() - estimates.transpose();
  const MatrixXd slopes = solve_positive(crossed(draws, draws), crossed(draws, changes));
  const VectorXd sds = slopes.colwise().norm() / widening;
  const VectorXd bends =
      (changes - product(draws, slopes)).colwise().norm() / std::sqrt(draws.rows());
  for (Eigen::Index q = 0; q < estimates.size(); ++q) {
    if (changes.col(q).allFinite() && bends[q] <= kMostBend * sds[q] + resolution[q]) {
      spreads.emplace_back(estimates[q], sds[q], degrees);
    } else {
      draw_up_to(std::max<Eigen::Index>(first_pairs, sampling.draws / 2));
      spreads.emplace_back(estimates[q], std::vector(values.col(q).begin(), values.col(q).end()));
    }
  }
  return spreads;
}

}  // namespace hailpinn
