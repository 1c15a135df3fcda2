#include "inverse/shooting/shooting.hpp"
#include "inverse/starts/hats.hpp"
#include "inverse/starts/methods.hpp"

namespace hailpinn {
namespace {

class Regression final : public JointProblem {
 public:
  explicit Regression(const Setup& setup)
      : JointProblem(by_shooting(setup, setup.first_guess())), setup_(setup) {
    for (size_t r = 0; r < setup.tracks.size(); ++r) {
      parts_.push_back(integrate(setup.tracks[r]));
      layout_.blocks.push_back({static_cast<int>(parts_.back().rows()), 0, 0, shared_of(r)});
    }
    share();
  }

  void evaluate(const Eigen::VectorXd& x, Eigen::VectorXd& rows,
                std::span<Rows<double>> jacobians) override {
    const int terms = setup_.terms();
    Eigen::Index row = 0;
    for (size_t r = 0; r < parts_.size(); row += parts_[r++].rows()) {
      const Rows<double>& part = parts_[r];
      rows.segment(row, part.rows()) =
          part.leftCols(terms).lazyProduct(x.head(terms)) + part.col(terms);
      if (!jacobians.empty()) jacobians[r].leftCols(terms) = part.leftCols(terms);
    }
  }

  [[nodiscard]] Eigen::MatrixXd stacked() const {
    Eigen::MatrixXd all(layout_.rows(), setup_.terms() + 1);
    for (Eigen::Index row = 0; const Rows<double>& part : parts_) {
      all.middleRows(row, part.rows()) = part;
      row += part.rows();
    }
    return all;
  }

  Estimate estimate() {
    read_shared(unknowns);
    return estimate_of(at_);
  }

 private:
  // The columns are the unknown terms, and last the acceleration with the known terms.
  [[nodiscard]] Rows<double> integrate(const Track& track) const {
    const Law& known = setup_.system.law;
    const int terms = setup_.terms(), intervals = hat_intervals(track);
    Rows<double> part = Rows<double>::Zero(std::max(intervals + 1, layout_.shared), terms + 1);
    std::vector<double> values(terms + 1);
    along_hats(track, intervals, 3, [&](int k, double x, double t, double weight) {
      if (weight == 0) return;
      const auto [u, v, a] = track.sketch.at(t);
      const TermInput input = known.input({u, v}, track.load_at(t));
      slopes_by(setup_.unknown, known, input, values.data());
      values[terms] =
          (a - track.gravity) * (track.mass / setup_.mass()) + known.at(input, input.load).value;
      for (int j = 0; j <= terms; ++j) {
        part(k, j) += weight * (1 - x) * values[j];
        part(k + 1, j) += weight * x * values[j];
      }
    });
    part.row(0) *= kEndHatWeight;
    part.row(intervals) *= kEndHatWeight;
    return part;
  }

  const Setup& setup_;
  std::vector<Rows<double>> parts_;
};

}  // namespace

Estimate regress(const Setup& setup, uint64_t /*seed*/, History& history) {
  Regression regression(setup);
  regression.descend(
      {.max_steps = 30, .damping = 1e-7, .geodesic = false, .function_tolerance = 1e-2},
      History::Stage::regression, &history);
  return regression.estimate();
}

Eigen::MatrixXd weak_form(const Setup& setup) { return Regression(setup).stacked(); }

}  // namespace hailpinn
