#include "estimation/shot_design.hpp"

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "estimation/algebra.hpp"
#include "estimation/output_error.hpp"
#include "kernels/block_normal.hpp"

namespace hailpinn {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

// L' x, where L L' is the correlation of autoregressive noise.
void weigh_by_correlation(Eigen::Ref<MatrixXd> rows, double correlation) {
  for (Eigen::Index i = rows.rows() - 1; i-- > 0;) rows.row(i) += correlation * rows.row(i + 1);
  rows.bottomRows(rows.rows() - 1) *= std::sqrt(1 - correlation * correlation);
}

}  // namespace

ShotDesign::Information ShotDesign::Information::operator+(const Information& other) const {
  return {normal + other.normal, noise + other.noise};
}

MatrixXd ShotDesign::Information::covariance() const {
  const MatrixXd plain = inverse_positive(normal);
  return plain + product(product(plain, noise - normal), plain);
}

ShotDesign::Information ShotDesign::information(const Calibration& truth) const {
  OutputError problem(truth);
  BlockNormal blocks(problem.layout());
  VectorXd rows(problem.layout().rows());
  problem.evaluate(problem.unknowns, rows, blocks.jacobians());

  const int size = truth.size();
  Information sum{MatrixXd::Zero(size, size), MatrixXd::Zero(size, size)};
  for (size_t r = 0; r < truth.records.size(); ++r) {
    // The columns are the states, the parameters and the offsets.
    const Block& block = problem.layout().blocks[r];
    MatrixXd others = blocks.jacobians()[r].topLeftCorner(block.rows, block.columns());
    MatrixXd own = others.middleCols(block.own, size);
    others.middleCols(block.own, size).setZero();
    own -= product(others, solve_positive(crossed(others, others), crossed(others, own)));
    sum.normal += crossed(own, own);
    const Eigen::Index samples = std::ssize(truth.records[r].time);
    for (Eigen::Index c = 0; c < std::ssize(truth.records[r].sensors); ++c)
      weigh_by_correlation(own.middleRows(c * samples, samples), problem_.correlation);
    sum.noise += crossed(own, own);
  }
  if (!rows.allFinite() || !sum.noise.allFinite())
    throw Failure("the sensitivities of the rough law's motion are not finite");
  return sum;
}

ShotDesign::Information ShotDesign::scaled(Information raw) const {
  for (MatrixXd* matrix : {&raw.normal, &raw.noise})
    matrix->array() *= (scales_.lazyProduct(scales_.transpose())).array();
  return raw;
}

ShotDesign::ShotDesign(DesignProblem problem, Criterion criterion, Values allowed)
    : problem_(std::move(problem)), criterion_(criterion) {
  Calibration truth;
  std::string trouble;
  for (const double& v0 : allowed) {
    check_interrupt();
    try {
      each_.push_back(information(truth = problem_.simulate({&v0, 1})));
      speeds_.push_back(v0);
    } catch (const Failure& failure) {
      trouble = failure.what();
    }
  }
  if (speeds_.empty()) throw Failure("no allowed speed gives a usable record: " + trouble);

  const int size = truth.size();
  VectorXd shown = VectorXd::Zero(size);
  for (const Information& each : each_) shown = shown.cwiseMax(each.normal.diagonal().cwiseSqrt());
  scales_ = VectorXd::Map(truth.values.data(), size).cwiseAbs();
  const double strongest = std::max(scales_.cwiseProduct(shown).maxCoeff(), 10.0);
  MatrixXd known = problem_.precision.size() > 0 ? problem_.precision : MatrixXd::Zero(size, size);
  for (int j = 0; j < size; ++j) {
    const Parameter& parameter = truth.parameters[j];
    if (!(shown[j] > 0)) throw Failure(parameter.name + " has no effect on these records");
    if (scales_[j] == 0) scales_[j] = 0.1 * strongest / shown[j];
    if (parameter.prior) known(j, j) += std::pow(parameter.prior->sd, -2);
  }
  for (Information& each : each_) each = scaled(std::move(each));
  earlier_ = scaled({known, known});
}

MatrixXd ShotDesign::predict(Values speeds) const {
  return (earlier_ + scaled(information(problem_.simulate(speeds)))).covariance();
}

double ShotDesign::score(const MatrixXd& covariance) const {
  const auto geometric_mean = [](const VectorXd& values) {
    return std::exp(values.array().log().mean());
  };
  const double variance = criterion_ == Criterion::worst  ? covariance.diagonal().maxCoeff()
                          : criterion_ == Criterion::mean ? geometric_mean(covariance.diagonal())
                                                          : geometric_mean(pivots(covariance));
  return covariance.diagonal().minCoeff() > 0 && variance > 0 ? std::sqrt(variance) : kInfinity;
}

ShotDesign::Information ShotDesign::gathered(std::span<const int> plan) const {
  Information sum = earlier_;
  for (const int shot : plan) sum = sum + each_[shot];
  return sum;
}

double ShotDesign::score(std::span<const int> plan) const {
  return score(gathered(plan).covariance());
}

// Moves each shot in turn to its best speed. False if none moved.
bool ShotDesign::exchange(std::vector<int>& plan) const {
  bool moved = false;
  for (size_t turn = 0; turn < plan.size(); ++turn) {
    check_interrupt();
    std::ranges::rotate(plan, plan.begin() + 1);
    const Information rest = gathered(std::span(plan).subspan(1));
    double best = score((rest + each_[plan[0]]).covariance());
    for (int speed = 0; speed < std::ssize(each_); ++speed) {
      const double tried = score((rest + each_[speed]).covariance());
      if (!(tried < best * (1 - 1e-6))) continue;
      best = tried;
      plan[0] = speed;
      moved = true;
    }
  }
  return moved;
}

std::vector<int> ShotDesign::propose(int shots) const {
  // Exchanges end at a local optimum, so they start from several spreads of the shots.
  constexpr int kMostPasses = 30;
  std::vector<int> best;
  for (const double power : {1.0, 0.5, 2.0, 0.25, 4.0, 0.0}) {
    std::vector<int> plan(shots);
    for (int i = 0; i < shots; ++i) {
      const double place = std::pow((i + 0.5) / shots, power);
      plan[i] = static_cast<int>(std::lround(place * static_cast<double>(each_.size() - 1)));
    }
    int passes = 0;
    while (passes < kMostPasses && exchange(plan)) ++passes;
    if (best.empty() || score(plan) < score(best)) best = std::move(plan);
  }
  std::ranges::sort(best);
  return best;
}

}  // namespace hailpinn
