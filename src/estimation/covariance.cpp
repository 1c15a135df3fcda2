#include "estimation/covariance.hpp"

#include "base/error.hpp"
#include "inverse/shooting/clocks.hpp"
#include "inverse/shooting/demand.hpp"

namespace hailpinn {

using Eigen::VectorXd;

Covariance::Covariance(const Setup& setup, const Estimate& estimate, bool correlated)
    : shooting_(setup, estimate),
      normal_(shooting_.layout()),
      rows_(shooting_.layout().rows()),
      misfits_(setup.tracks.size()) {
  shooting_.evaluate(shooting_.unknowns, rows_, normal_.jacobians());
  normal_.form_grams();
  // The least ridge that factorises. It turns what the data cannot fix into a vast variance.
  const VectorXd diagonal = normal_.diagonal();
  for (int digits = 15; !normal_.factorise(ridge_ = std::pow(0.1, digits) * diagonal); --digits) {
    if (digits < 6) throw Failure("the sensitivities of the fitted motion are not finite");
  }
  for (size_t r = 0; r < misfits_.size(); ++r) {
    for (size_t c = 0; c < setup.tracks[r].traces.size(); ++c) {
      const auto& misfit =
          misfits_[r].emplace_back(shooting_.series(rows_, r, c), shooting_.freedom(r));
      white_ &= !correlated || misfit.white();
      const double spare = shooting_.used(r, c) - shooting_.freedom(r);
      degrees_ += std::max(4.0, spare / (correlated ? std::max(misfit.inflation(), 1.0) : 1));
    }
  }

  const int terms = setup.terms();
  of_terms_.resize(terms, terms);
  inflations_.setOnes(terms);
  std::vector<VectorXd> influences;
  for (int j = 0; j < terms; ++j) {
    VectorXd column = VectorXd::Unit(diagonal.size(), shooting_.term_index(j));
    normal_.solve(column);
    const VectorXd plain = column.segment(shooting_.term_index(0), terms);
    if (!white_) influences.push_back(influence(column));
    for (int i = 0; i <= j; ++i) {
      of_terms_(i, j) = of_terms_(j, i) = white_ ? plain[i] : influences[i].dot(influences[j]);
    }
    inflations_[j] = of_terms_(j, j) / plain[j];
  }
  by_noise_ = of_terms_;
}

// Central differences of the rows, and the move of the unknowns that makes up for them.
void Covariance::allow_for_clocks(const Setup& setup, const Estimate& estimate) {
  for (const std::vector<double>& doubts : doubtful_clocks(setup)) {
    // A stretch that shifts no record's phase by more than a hundredth of a radian.
    double phase = 0;
    Estimate fine = estimate;
    for (size_t r = 0; r < doubts.size(); ++r) {
      const Track& track = setup.tracks[r];
      const double halves = (track.time.back() - track.start.t) / track.half_cycle;
      phase = std::max(phase, doubts[r] * 3 * std::max(halves, 3.0));
      fine.motions[r].slack = 0.01;
    }
    const double nudge = 0.01 / phase;
    const Retimed slow(setup, fine, doubts, nudge), fast(setup, fine, doubts, -nudge);
    Shooting late(slow.setup, slow.estimate), early(fast.setup, fast.estimate);
    ClockError& error = clock_errors_.emplace_back(VectorXd::Zero(shooting_.unknowns.size()));
    normal_.multiply_transposed((early.rows() - late.rows()) / (2 * nudge), error.unknowns);
    normal_.solve(error.unknowns);
    if (!error.unknowns.allFinite())
      throw Failure("the sensitivities of the fitted motion to its clock are not finite");
    error.terms = error.unknowns.segment(shooting_.term_index(0), setup.terms());
    of_terms_ += error.terms.lazyProduct(error.terms.transpose());

    late.unknowns += nudge * error.unknowns;
    early.unknowns -= nudge * error.unknowns;
    const Estimate &longer = late.estimate(), &shorter = early.estimate();
    for (size_t r = 0; r < doubts.size(); ++r) {
      const Demand a = demand(slow.setup, longer, r), b = demand(fast.setup, shorter, r);
      error.peak_force.push_back((a.peak_force.value - b.peak_force.value) / (2 * nudge));
      error.absorbed_energy.push_back((a.absorbed_energy.value - b.absorbed_energy.value) /
                                      (2 * nudge));
    }
  }
}

VectorXd Covariance::influence(const VectorXd& solved) {
  VectorXd rows(shooting_.layout().rows());
  normal_.multiply(solved, rows);
  // What the ridge holds shows in no row, and must not pass for well determined.
  const VectorXd held = (ridge_.cwiseSqrt().array() * solved.array()).matrix();
  std::vector<double> all(held.begin(), held.end());
  for (size_t r = 0; r < misfits_.size(); ++r) {
    for (size_t c = 0; c < misfits_[r].size(); ++c) {
      const auto coloured = misfits_[r][c].colour(shooting_.series(rows, r, c));
      all.insert(all.end(), coloured.begin(), coloured.end());
    }
    all.push_back(rows[shooting_.onset_row(r)]);
  }
  return Eigen::Map<const VectorXd>(all.data(), std::ssize(all));
}

double Covariance::sd_by_noise(const VectorXd& gradient) {
  VectorXd solved = gradient;
  normal_.solve(solved);
  return white_ ? std::sqrt(std::max(gradient.dot(solved), 0.0)) : influence(solved).norm();
}

double Covariance::sd(int index) {
  double sum = sd_by_noise(VectorXd::Unit(shooting_.unknowns.size(), index));
  for (const ClockError& error : clock_errors_) sum = std::hypot(sum, error.unknowns[index]);
  return sum;
}

}  // namespace hailpinn
