#include "inverse/starts/window_basis.hpp"

#include "kernels/dense.hpp"
#include "learn/initial_weights.hpp"
#include "learn/nodes.hpp"
#include "learn/trial.hpp"

namespace hailpinn {
namespace {

constexpr NetworkShape kShape{.inputs = 1, .width = 16, .depth = 1};

}  // namespace

WindowBasis::WindowBasis(Random random)
    : network_(Network::create(kShape)), nodes_(chebyshev_nodes(kPatchPoints).points) {
  network_->load(spread_hidden(kShape, random).data());
  // Gram-Schmidt, largest remainder first, until the rest would be mostly rounding error.
  Eigen::MatrixXd bends = units(nodes_)[2];
  Eigen::MatrixXd mix = Eigen::MatrixXd::Identity(bends.cols(), bends.cols());
  Eigen::Index kept = 0;
  for (; kept < bends.cols(); ++kept) {
    Eigen::Index best = 0;
    const double norm = bends.rightCols(bends.cols() - kept).colwise().norm().maxCoeff(&best);
    if (norm < 1e-8) break;
    for (Eigen::MatrixXd* matrix : {&bends, &mix}) {
      matrix->col(kept).swap(matrix->col(kept + best));
      matrix->col(kept) /= norm;
    }
    for (Eigen::Index j = kept + 1; j < bends.cols(); ++j) {
      const double overlap = bends.col(kept).dot(bends.col(j));
      bends.col(j) -= overlap * bends.col(kept);
      mix.col(j) -= overlap * mix.col(kept);
    }
  }
  orthonormal_ = bends.leftCols(kept);
  rotation_ = padded_zeros<double>(kShape.readout_size(), size());
  rotation_.middleCols(2, kept) = mix.leftCols(kept);
}

// The jets of tau^2 times each unit.
std::array<Rows<double>, 3> WindowBasis::units(const Eigen::VectorXd& tau) const {
  std::array<Rows<double>, 3> jets;
  for (Rows<double>& jet : jets) jet.resize(tau.size(), kShape.readout_size());
  for (Eigen::Index first = 0; first < tau.size(); first += kPatchPoints) {
    const int count = static_cast<int>(std::min<Eigen::Index>(kPatchPoints, tau.size() - first));
    Lanes patch = Lanes::Zero();
    patch.head(count) = tau.segment(first, count);
    network_->forward(patch, Lanes::Zero(), count);
    const Jets factor = start_factor(patch, 2);
    for (int order = 0; order < 3; ++order) {
      Jets seeds;
      (order == 0 ? seeds.value : order == 1 ? seeds.first : seeds.second).setOnes();
      network_->readout_jacobian(pull_back(factor, seeds),
                                 {jets[order].row(first).data(), jets[order].cols()});
    }
  }
  return jets;
}

std::array<Rows<double>, 3> WindowBasis::at(Values times, double begin, double span) const {
  Eigen::VectorXd tau(times.size());
  std::ranges::transform(times, tau.begin(), [&](double t) { return (t - begin) / span; });
  const auto jets = units(tau);
  std::array<Rows<double>, 3> basis;
  for (int order = 0; order < 3; ++order) {
    basis[order].resize(tau.size(), rotation_.cols());
    multiply(as_is(jets[order]), rotation_, tau.size(), rotation_.rows(), Write::set, basis[order]);
  }
  basis[0] *= span * span;
  basis[1] *= span;
  basis[0].col(0).setOnes();
  basis[0].col(1) = span * tau;
  basis[1].col(1).setOnes();
  return basis;
}

Eigen::VectorXd WindowBasis::follow(const Sketch& sketch, double begin, double span) const {
  const Eigen::VectorXd bends =
      nodes_.unaryExpr([&](double tau) { return sketch.at(begin + span * tau).a; });
  Eigen::VectorXd unknowns(size());
  unknowns << sketch.at(begin).u, sketch.at(begin).v, orthonormal_.transpose().lazyProduct(bends);
  return unknowns;
}

}  // namespace hailpinn
