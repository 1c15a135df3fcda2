#include "decision/triage.hpp"

#include <Eigen/Eigenvalues>
#include <numeric>

#include "base/interrupt.hpp"
#include "base/statistics.hpp"
#include "estimation/algebra.hpp"
#include "estimation/forward_model.hpp"

namespace hailpinn {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using Members = std::vector<int>;

// Features that differ by less than this share are taken as equal.
constexpr double kLeastSpread = 1e-4;
constexpr double kCoreShare = 0.6;

double median(VectorXd values) {
  std::nth_element(values.begin(), values.begin() + values.size() / 2, values.end());
  return values[values.size() / 2];
}

// In standard deviations about the median, were the bulk of each column normal.
MatrixXd standardised(MatrixXd columns) {
  for (auto column : columns.colwise()) {
    column.array() -= median(column);
    column /= std::max(1.4826 * median(column.cwiseAbs()), kLeastSpread);
  }
  return columns;
}

// Chebyshev polynomials of the logarithm of the speed.
MatrixXd speed_basis(const VectorXd& log_speeds) {
  const double low = log_speeds.minCoeff(), span = log_speeds.maxCoeff() - low;
  // Over a narrow range a line will do, and more would only follow the noise of the speeds.
  const auto degree = static_cast<Eigen::Index>(
      std::min({7.0, std::ceil(5 * span), static_cast<double>(log_speeds.size()) / 6}));
  const VectorXd angles =
      (2 * (log_speeds.array() - low) / std::max(span, 1e-300) - 1).min(1).acos();
  MatrixXd basis(log_speeds.size(), degree + 1);
  for (int k = 0; k <= degree; ++k) basis.col(k) = (k * angles).array().cos();
  return basis;
}

// How the features of some members follow the speed, and how far every record is from that.
struct Trend {
  MatrixXd residuals;
  VectorXd leverages;

  Trend(const MatrixXd& basis, const MatrixXd& features, const Members& members) {
    const MatrixXd own = basis(members, Eigen::placeholders::all);
    MatrixXd normal = crossed(own, own);
    normal.diagonal().array() += 1e-9;
    const MatrixXd solved = solve_positive(normal, basis.transpose()).transpose();
    const MatrixXd known = features(members, Eigen::placeholders::all);
    residuals = features - product(solved, crossed(own, known));
    leverages = solved.cwiseProduct(basis).rowwise().sum();
  }
};

// Hotelling's statistic of each record against the members other than itself. For an ordinary
// record it follows Fisher's distribution.
struct Distances {
  VectorXd ratios;
  double degrees;

  Distances(const MatrixXd& basis, const MatrixXd& features, const Members& members) {
    const Trend trend(basis, features, members);
    const auto count = static_cast<double>(features.cols());
    const MatrixXd own = trend.residuals(members, Eigen::placeholders::all);
    degrees =
        std::max(static_cast<double>(own.rows()) - trend.leverages(members).sum() - count, 1.0);
    MatrixXd squares = crossed(own, own);
    // Features that nearly repeat each other leave directions in which nothing is normal.
    squares.diagonal() *= 1.01;
    squares.diagonal().array() += degrees * kLeastSpread * kLeastSpread;
    const VectorXd shares = solve_positive(squares, trend.residuals.transpose())
                                .transpose()
                                .cwiseProduct(trend.residuals)
                                .rowwise()
                                .sum();
    ratios = shares.array() / (1 + trend.leverages.array()) * (degrees + 1) / count;
    for (const int i : members)
      ratios[i] = shares[i] / std::max(1 - trend.leverages[i] - shares[i], 1e-6) * degrees / count;
  }
};

Members least(const VectorXd& values, double share) {
  Members members(values.size());
  std::iota(members.begin(), members.end(), 0);
  const auto last = members.begin() + std::lround(share * static_cast<double>(values.size()));
  std::ranges::nth_element(members, last, {}, [&](int i) { return values[i]; });
  members.erase(last, members.end());
  return members;
}

// Many alike outliers would hide each other in a plain covariance. So the tightest core is found
// first, and then takes in all that are not far from it.
Members ordinary_members(const MatrixXd& basis, const MatrixXd& features) {
  Members members = least(features.col(0), 1);
  for (int pass = 0; pass < 5; ++pass) {
    const MatrixXd scores = standardised(Trend(basis, features, members).residuals);
    members = least(scores.rowwise().squaredNorm(), kCoreShare);
  }
  for (int pass = 0; pass < 20; ++pass) {
    check_interrupt();
    const Distances distances(basis, features, members);
    const double limit =
        fisher_quantile(static_cast<double>(features.cols()), distances.degrees, 0.9995);
    Members within;
    for (int i = 0; i < features.rows(); ++i) {
      if (distances.ratios[i] < limit) within.push_back(i);
    }
    if (within == members || 2 * std::ssize(within) < features.rows()) break;
    members = std::move(within);
  }
  return members;
}

MatrixXd principal_components(MatrixXd scores) {
  scores.rowwise() -= scores.colwise().mean();
  const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(crossed(scores, scores));
  return product(scores, solver.eigenvectors().rightCols(kComponents).rowwise().reverse());
}

}  // namespace

std::vector<Screening> triage(std::span<const Features> records, size_t speed) {
  const Screening blank{kNotKnown, kNotKnown, {kNotKnown, kNotKnown, kNotKnown}};
  std::vector<Screening> result(records.size(), blank);
  Members readable;
  for (int i = 0; i < std::ssize(records); ++i) {
    if (std::ranges::all_of(records[i], [](double x) { return x >= 0 && x < kInfinity; })) {
      readable.push_back(i);
    } else {
      result[i].p_value = 0;
    }
  }
  const Eigen::Index count = std::ssize(readable);
  if (count < kFewestForTriage) return result;

  MatrixXd logs(count, std::ssize(kFeatures));
  for (int i = 0; i < count; ++i) {
    for (int f = 0; f < logs.cols(); ++f) logs(i, f) = std::log(records[readable[i]][f] + 1e-30);
  }
  Members scored;  // a small batch can tell the covariance of only a few features
  for (int f = 0; f < logs.cols(); ++f) {
    if (kFeatures[f].rank > 0 && kFeatures[f].rank <= count / 6) scored.push_back(f);
  }
  const MatrixXd basis = speed_basis(logs.col(speed)),
                 chosen = logs(Eigen::placeholders::all, scored);
  const Members members = ordinary_members(basis, chosen);
  const Distances distances(basis, chosen, members);
  const MatrixXd components =
      principal_components(standardised(Trend(basis, logs, members).residuals));
  for (int i = 0; i < count; ++i) {
    const double ratio = distances.ratios[i];
    result[readable[i]] = {
        std::sqrt(ratio),
        fisher_tail(static_cast<double>(scored.size()), distances.degrees, ratio),
        {components(i, 0), components(i, 1), components(i, 2)}};
  }
  return result;
}

}  // namespace hailpinn
