#include "decision/shot_design.hpp"

#include <Eigen/Cholesky>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "estimation/algebra.hpp"
#include "estimation/spread.hpp"
#include "inverse/shooting/shooting.hpp"
#include "kernels/block_normal.hpp"

namespace hailpinn {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

// The true motions, with the noise levels that the sensors will have.
Estimate true_estimate(const Setup& setup, const Truth& truth,
                       const std::vector<CleanRecord>& clean) {
  Estimate estimate;
  for (const Unknown& each : setup.unknown)
    estimate.coefficients.push_back(truth.system.law.coefficients[each.term]);
  for (size_t r = 0; r < clean.size(); ++r) {
    const Track& track = setup.tracks[r];
    Motion& motion = estimate.motions.emplace_back(first_motion(track));
    motion.knots = {{clean[r].start, truth.shots[r].u0, truth.shots[r].v0}};
    for (size_t c = 0; c < track.traces.size(); ++c)
      motion.noises[c] = std::max(clean[r].noises[c], 1e-8 * track.traces[c].size);
  }
  return estimate;
}

// L' x, where L L' is the correlation of autoregressive noise.
void weigh_by_correlation(Eigen::Ref<MatrixXd> rows, double correlation) {
  for (Eigen::Index i = rows.rows() - 1; i-- > 0;) rows.row(i) += correlation * rows.row(i + 1);
  rows.bottomRows(rows.rows() - 1) *= std::sqrt(1 - correlation * correlation);
}

}  // namespace

Truth Experiment::fired_at(Values speeds) const {
  Truth truth{rough};
  for (const double v0 : speeds) truth.shots.push_back({shot.u0, v0, shot.duration});
  return truth;
}

ShotDesign::Information ShotDesign::Information::operator+(const Information& other) const {
  return {normal + other.normal, noise + other.noise};
}

MatrixXd ShotDesign::Information::covariance() const {
  const MatrixXd plain = inverse_positive(normal);
  return plain + product(product(plain, noise - normal), plain);
}

ShotDesign::Information ShotDesign::information(Values speeds) const {
  const Truth truth = experiment_.fired_at(speeds);
  const std::vector<CleanRecord> clean = make_clean_records(truth, experiment_.sensors);
  Problem problem = pose_problem(truth, experiment_.unknown);
  for (const CleanRecord& each : clean) problem.records.push_back(each.record);
  const Setup setup(problem, experiment_.sensors.lead_in > 0 ? Reading::generous : Reading::plain);
  Shooting shooting(setup, true_estimate(setup, truth, clean));
  BlockNormal blocks(shooting.layout());
  VectorXd rows(shooting.layout().rows());
  shooting.evaluate(shooting.unknowns, rows, blocks.jacobians());

  const int terms = setup.terms();
  Information sum{MatrixXd::Zero(terms, terms), MatrixXd::Zero(terms, terms)};
  for (size_t r = 0; r < clean.size(); ++r) {
    // The columns are the start, the coefficients and the offsets.
    MatrixXd others = blocks.jacobians()[r].topLeftCorner(shooting.layout().blocks[r].rows,
                                                          shooting.layout().blocks[r].columns());
    MatrixXd own = others.middleCols(2, terms);
    others.middleCols(2, terms).setZero();
    own -= product(others, solve_positive(crossed(others, others), crossed(others, own)));
    sum.normal += crossed(own, own);
    const Eigen::Index samples = std::ssize(setup.tracks[r].time);
    for (Eigen::Index c = 0; c < std::ssize(setup.tracks[r].traces); ++c)
      weigh_by_correlation(own.middleRows(c * samples, samples), experiment_.sensors.correlation);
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

ShotDesign::ShotDesign(Experiment experiment, Criterion criterion, Values allowed)
    : experiment_(std::move(experiment)), criterion_(criterion) {
  const std::vector<Unknown>& unknown = experiment_.unknown;
  const Eigen::Index terms = std::ssize(unknown);
  VectorXd shown = VectorXd::Zero(terms);
  std::string trouble;
  for (const double& v0 : allowed) {
    check_interrupt();
    try {
      each_.push_back(information({&v0, 1}));
    } catch (const Failure& failure) {
      trouble = failure.what();
      continue;
    }
    speeds_.push_back(v0);
    shown = shown.cwiseMax(each_.back().normal.diagonal().cwiseSqrt());
  }
  if (speeds_.empty()) throw Failure("no allowed speed gives a usable record: " + trouble);

  scales_.resize(terms);
  for (int j = 0; j < terms; ++j) {
    scales_[j] = std::abs(experiment_.rough.law.coefficients[unknown[j].term]);
    if (shown[j] > 0) continue;
    throw Failure(std::string(kTerms[unknown[j].term].name) + " has no effect on these records");
  }
  const double strongest = std::max(scales_.cwiseProduct(shown).maxCoeff(), 10.0);
  for (int j = 0; j < terms; ++j) {
    if (scales_[j] == 0) scales_[j] = 0.1 * strongest / shown[j];
  }
  for (Information& each : each_) each = scaled(std::move(each));

  MatrixXd known = MatrixXd::Zero(terms, terms);
  if (const auto& earlier = experiment_.earlier) {
    // A term that the earlier fit had and this one lacks is taken as held.
    const MatrixXd precision = inverse_positive(covariance_of(*earlier));
    const auto place = [&](Eigen::Index j) {
      return std::ranges::find(unknown, earlier->terms[j], &Unknown::term) - unknown.begin();
    };
    for (Eigen::Index i = 0; i < precision.rows(); ++i) {
      for (Eigen::Index j = 0; j < precision.rows(); ++j) {
        if (place(i) < terms && place(j) < terms) known(place(i), place(j)) = precision(i, j);
      }
    }
  }
  earlier_ = scaled({known, known});
}

MatrixXd ShotDesign::predict(Values speeds) const {
  return (earlier_ + scaled(information(speeds))).covariance();
}

double ShotDesign::score(const MatrixXd& covariance) const {
  const auto geometric_mean = [](const VectorXd& values) {
    return std::exp(values.array().log().mean());
  };
  const double variance = criterion_ == Criterion::worst ? covariance.diagonal().maxCoeff()
                          : criterion_ == Criterion::mean
                              ? geometric_mean(covariance.diagonal())
                              : geometric_mean(Eigen::LDLT<MatrixXd>(covariance).vectorD());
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
