#include "estimation/covariance.hpp"

#include "base/error.hpp"

namespace hailpinn {

using Eigen::VectorXd;

Covariance::Covariance(Calibration optimum, bool correlated)
    : optimum_(std::move(optimum)),
      problem_(optimum_),
      normal_(problem_.layout()),
      rows_(problem_.layout().rows()),
      misfits_(optimum_.records.size()) {
  problem_.evaluate(problem_.unknowns, rows_, normal_.jacobians());
  normal_.form_grams();
  // The least ridge that factorises. It turns what the data cannot fix into a vast variance.
  const VectorXd diagonal = normal_.diagonal();
  for (int digits = 15; !normal_.factorise(ridge_ = std::pow(0.1, digits) * diagonal); --digits) {
    if (digits < 6) throw Failure("the sensitivities of the fitted motion are not finite");
  }
  for (size_t r = 0; r < misfits_.size(); ++r) {
    for (size_t c = 0; c < optimum_.records[r].sensors.size(); ++c) {
      const auto& misfit =
          misfits_[r].emplace_back(problem_.series(rows_, r, c), problem_.freedom(r));
      white_ &= !correlated || misfit.white();
      const double spare = problem_.used(r, c) - problem_.freedom(r);
      degrees_ += std::max(4.0, spare / (correlated ? std::max(misfit.inflation(), 1.0) : 1));
    }
  }

  const int size = optimum_.size();
  of_parameters_.resize(size, size);
  inflations_.setOnes(size);
  std::vector<VectorXd> influences;
  for (int j = 0; j < size; ++j) {
    VectorXd column = VectorXd::Unit(diagonal.size(), problem_.parameter_index(j));
    normal_.solve(column);
    const VectorXd plain = column.segment(problem_.parameter_index(0), size);
    if (!white_) influences.push_back(influence(column));
    for (int i = 0; i <= j; ++i) {
      of_parameters_(i, j) = of_parameters_(j, i) =
          white_ ? plain[i] : influences[i].dot(influences[j]);
    }
    inflations_[j] = of_parameters_(j, j) / plain[j];
  }
  by_noise_ = of_parameters_;
}

// Central differences of the rows, and the move of the unknowns that makes up for them.
void Covariance::add_systematic_errors() {
  for (const auto& [step, shifted, only_if_hidden] : optimum_.model->systematic_errors(optimum_)) {
    OutputError above(shifted(step)), below(shifted(-step));
    Shift& shift = shifts_.emplace_back(VectorXd::Zero(problem_.unknowns.size()));
    const VectorXd change = (below.rows() - above.rows()) / (2 * step);
    normal_.multiply_transposed(change, shift.unknowns);
    const VectorXd gradient = shift.unknowns;
    normal_.solve(shift.unknowns);
    // Its RMS once the residual has been seen, from the part that the unknowns cannot make up for.
    const double precision = 1 + std::max(change.squaredNorm() - gradient.dot(shift.unknowns), 0.0);
    const double share =
        only_if_hidden ? std::hypot(1 / std::sqrt(precision), change.dot(rows_) / precision) : 1;
    shift.hidden = only_if_hidden;
    if (!shift.unknowns.allFinite())
      throw Failure("the sensitivities of the fitted motion to a systematic error are not finite");
    above.unknowns += step * shift.unknowns;
    below.unknowns -= step * shift.unknowns;
    shift.unknowns *= share;
    shift.parameters = shift.unknowns.segment(problem_.parameter_index(0), optimum_.size());
    of_parameters_ += shift.parameters.lazyProduct(shift.parameters.transpose());

    const Calibration &high = above.calibration(), &low = below.calibration();
    for (size_t r = 0; r < optimum_.records.size(); ++r) {
      const auto from = low.model->derive(low.values, r, low.records[r]);
      std::vector<double>& changes = shift.derived.emplace_back();
      for (const DerivedQuantity& to : high.model->derive(high.values, r, high.records[r]))
        changes.push_back(share * (to.value - from[changes.size()].value) / (2 * step));
    }
  }
}

VectorXd Covariance::influence(const VectorXd& solved) {
  VectorXd rows(problem_.layout().rows());
  normal_.multiply(solved, rows);
  // What the ridge holds shows in no row, and must not pass for well determined.
  const VectorXd held = (ridge_.cwiseSqrt().array() * solved.array()).matrix();
  std::vector<double> all(held.begin(), held.end());
  for (size_t r = 0; r < misfits_.size(); ++r) {
    for (size_t c = 0; c < misfits_[r].size(); ++c) {
      const auto coloured = misfits_[r][c].colour(problem_.series(rows, r, c));
      all.insert(all.end(), coloured.begin(), coloured.end());
    }
  }
  std::ranges::copy(problem_.other_rows(rows), std::back_inserter(all));
  return Eigen::Map<const VectorXd>(all.data(), std::ssize(all));
}

double Covariance::sd_by_noise(const VectorXd& gradient) {
  VectorXd solved = gradient;
  normal_.solve(solved);
  return white_ ? std::sqrt(std::max(gradient.dot(solved), 0.0)) : influence(solved).norm();
}

double Covariance::sd(int index) {
  double sum = sd_by_noise(VectorXd::Unit(problem_.unknowns.size(), index));
  for (const Shift& shift : shifts_) sum = std::hypot(sum, shift.unknowns[index]);
  return sum;
}

double Covariance::sd(const DerivedQuantity& quantity, size_t position, size_t record) {
  VectorXd gradient = VectorXd::Zero(problem_.unknowns.size());
  const auto by_parameters = quantity.gradient.end() - optimum_.size();
  std::copy(quantity.gradient.begin(), by_parameters,
            gradient.begin() + problem_.state_index(record));
  std::copy_n(by_parameters, optimum_.size(), gradient.begin() + problem_.parameter_index(0));
  double sum = sd_by_noise(gradient);
  for (const Shift& shift : shifts_) sum = std::hypot(sum, shift.derived[record][position]);
  return sum;
}

}  // namespace hailpinn
