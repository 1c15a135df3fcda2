#include "operators/deeponet_training.hpp"

#include <Eigen/QR>
#include <Eigen/SVD>

#include "kernels/dense.hpp"
#include "learn/initial_weights.hpp"
#include "operators/training_loop.hpp"

namespace hailpinn {
namespace {

using Eigen::MatrixXd;
using Eigen::MatrixXf;

constexpr int kLawsPerStep = 192, kTrunkUnits = 40, kTrunkFunctions = 24;
// Four for the shape of the force, and two for the damping.
constexpr int kBranchInputs = 6;
// On the error in z' beside that in z. It keeps restitution and force nearly as good as u.
constexpr double kRateWeight = 0.05;

// The columns of the map that makes the leading principal components of `rows` orthonormal, or for
// a `power` under 1 leaves the lesser ones smaller.
MatrixXd whitener(const MatrixXd& rows, int count, double power) {
  // The SVD would reduce a tall matrix so itself, but compiles all that forming Q needs too.
  const Eigen::ColPivHouseholderQR<MatrixXd> qr(rows / std::sqrt(rows.rows()));
  const MatrixXd r = qr.matrixR().topRows(rows.cols()).triangularView<Eigen::Upper>();
  const Eigen::JacobiSVD<MatrixXd, int{Eigen::NoQRPreconditioner} | Eigen::ComputeFullV> svd(r);
  const Eigen::VectorXd& sizes = svd.singularValues();
  return qr.colsPermutation() *
         MatrixXd::NullaryExpr(r.rows(), count, [&](Eigen::Index i, Eigen::Index j) {
           return svd.matrixV()(i, j) * (std::pow(sizes[0] / sizes[j], power) / sizes[0]);
         }).eval();
}

// Its functions have orthonormal accelerations, so the branch's outputs are of one size.
Trunk new_trunk(Random& random) {
  constexpr int kTimes = 128;
  Trunk trunk{spread_hidden({.width = kTrunkUnits}, random),
              MatrixXd::Identity(kTrunkUnits + 1, kTrunkUnits + 1)};
  const Rows<double> table = trunk.table(chebyshev_nodes(kTimes).points);
  trunk.outputs =
      whitener(table.block(0, 2 * kTimes, kTrunkUnits + 1, kTimes).transpose(), kTrunkFunctions, 1);
  return trunk;
}

MatrixXd new_whitening(Random& random) {
  MatrixXd readings(2000, kReadings);
  for (auto row : readings.rowwise()) row = draw_law(random).impact.readings;
  const Eigen::RowVectorXd mean = readings.colwise().mean();
  MatrixXd whitening(kBranchInputs, kReadings + 1);
  whitening.leftCols(kReadings) =
      whitener(readings.rowwise() - mean, kBranchInputs, 0.8).transpose();
  whitening.col(kReadings) = -whitening.leftCols(kReadings).lazyProduct(mean.transpose());
  return whitening;
}

// It starts out giving every law the curve z = tau (1 - tau)^2, which is not far from any.
Matrices new_branch(const DeepOnetJob& job, const Trunk& trunk, Random& random) {
  Matrices layers;
  for (int l = 0, inputs = kBranchInputs; l < job.depth; ++l, inputs = job.width) {
    const double size = 1.6 / std::sqrt(inputs);
    layers.emplace_back(job.width, inputs + 1);
    for (float& weight : layers.back().reshaped()) weight = float(size * random.normal());
  }
  constexpr int kTimes = 128;
  const Eigen::VectorXd tau = chebyshev_nodes(kTimes).points;
  layers.push_back(MatrixXf::Zero(kTrunkFunctions, job.width + 1));
  const Eigen::VectorXd acceleration = (6 * tau.array() - 4) / kTimes;
  layers.back().col(job.width) = trunk.table(tau)
                                     .block(0, 2 * kTimes, kTrunkFunctions, kTimes)
                                     .lazyProduct(acceleration)
                                     .cast<float>();
  return layers;
}

// The loss is the error that the residual implies, reported as a mean square. With the linearised
// equation held fixed, that error moves just as the curve does, so its derivatives need no adjoint.
auto residual_loss(const DeepOnet& model, Learner& learner, uint64_t seed) {
  const Rows<double> table = model.trunk.table(trunk_times());
  Rows<double> back = padded_zeros<double>(2 * kTrunkPoints, kTrunkFunctions);
  back.leftCols(kTrunkFunctions) =
      table.topLeftCorner(kTrunkFunctions, 2 * kTrunkPoints).transpose();
  // Scratch space, which lasts from step to step.
  Rows<double> coefficients = Rows<double>::Ones(kLawsPerStep, kTrunkFunctions + 1);
  Rows<double> jets(kLawsPerStep, table.cols()), gradients(kLawsPerStep, back.cols());
  std::vector<DrawnLaw> laws(kLawsPerStep);
  return [=, &model, &learner](long step, MatrixXf& seeds) mutable {
    Random random(seed, Purpose::collocation, step);
    MatrixXf inputs(kBranchInputs, kLawsPerStep);
    for (int i = 0; i < kLawsPerStep; ++i) {
      laws[i] = draw_law(random);
      inputs.col(i) = model.inputs(laws[i].impact);
    }
    coefficients.leftCols(kTrunkFunctions) = learner.forward(inputs).transpose().cast<double>();
    multiply(as_is(coefficients), table, kLawsPerStep, kTrunkFunctions + 1, Write::set, jets);
    double loss = 0;
    for (int i = 0; i < kLawsPerStep; ++i) {
      const Defect defect(laws[i].law, laws[i].impact, &jets(i, 0), Defect::Reach::beyond);
      const double square =
          (defect.shares * (defect.error.square() + kRateWeight * defect.rate.square())).sum();
      loss += std::min(square, 1.0);
      // A power of the error under 2 keeps a few odd laws from shaking the rest. Far from the
      // solution, the linearised equation gives a direction but no distance.
      const double trust = std::pow(square + 1e-14, -0.2) / std::sqrt(1 + 100 * square);
      Eigen::Map<Eigen::Array<double, kTrunkPoints, 2>> by_jets(&jets(i, 0));
      by_jets.col(0) = trust * defect.shares * defect.error;
      by_jets.col(1) = trust * kRateWeight * defect.shares * defect.rate;
    }
    multiply(as_is(jets), back, kLawsPerStep, 2 * kTrunkPoints, Write::set, gradients);
    seeds = gradients.leftCols(kTrunkFunctions).transpose().cast<float>();
    return loss / kLawsPerStep;
  };
}

std::vector<double> estimates(const DeepOnet& model, Random& random) {
  constexpr int kBatches = 42;  // about 2,000 laws
  LawPredictor predictor(model);
  std::vector<double> errors;
  std::vector<LawCase> cases(LawPredictor::kBatch);
  for (int batch = 0; batch < kBatches; ++batch) {
    for (LawCase& each : cases) each = draw_law(random);
    for (const auto& answer : predictor.predict(cases)) errors.push_back(answer.error_estimate);
  }
  std::ranges::sort(errors);
  return errors;
}

}  // namespace

TrainedDeepOnet train_deeponet(const DeepOnetJob& job, Engine& engine) {
  Random random(job.seed, Purpose::weights);
  DeepOnet model{.whitening = new_whitening(random), .trunk = new_trunk(random)};
  const auto learner = engine.learner({.weights = new_branch(job, model.trunk, random)});
  LossHistory history = run_training(
      {job.steps, job.rate, residual_loss(model, *learner, job.seed), job.checkpoint}, *learner);
  model.branch = learner->weights();
  const std::vector<double> errors = estimates(model, random);
  model.error_estimate = errors.back();
  model.tolerance = job.tolerance;
  return {std::move(model), std::move(history), errors[errors.size() / 2]};
}

std::vector<DrawnLaw> unseen_laws(uint64_t seed, int count) {
  Random random(seed, Purpose::data);
  std::vector<DrawnLaw> laws(count);
  for (DrawnLaw& law : laws) law = draw_law(random);
  return laws;
}

}  // namespace hailpinn
