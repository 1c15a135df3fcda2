#include "inverse/shooting/shooting.hpp"
#include "inverse/starts/methods.hpp"

namespace hailpinn {
namespace {

// A row is the equation's mean under the hat function of one knot of a sketch, which averages out
// the noise of the acceleration and takes in every sample of a rough load.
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
    const Sketch& sketch = track.sketch;
    const Law& known = setup_.system.law;
    const int terms = setup_.terms();
    const int intervals =
        std::max(1, static_cast<int>((track.end - track.start.t) / sketch.spacing() + 1e-6));
    const int points = track.load ? 2 + 2 * static_cast<int>(sketch.spacing() / track.step) : 3;
    const double weight = track.half_cycle / track.speed / points;
    Rows<double> part = Rows<double>::Zero(std::max(intervals + 1, layout_.shared), terms + 1);
    std::vector<double> values(terms + 1);
    for (int k = 0; k < intervals; ++k) {
      const int first = index_at(track.time, sketch.knot(k - 0.25)),
                last = index_at(track.time, sketch.knot(k + 1.25));
      if (count_present(track.traces[0].values.subspan(first, last - first)) == 0) continue;
      for (int i = 0; i < points; ++i) {
        const double x = (i + 0.5) / points, t = sketch.knot(k + x);
        const auto [u, v, a] = sketch.at(t);
        const TermInput input = known.input({u, v}, track.load_at(t));
        slopes_by(setup_.unknown, known, input, values.data());
        values[terms] = a + known.at(input, input.load).value;
        for (int j = 0; j <= terms; ++j) {
          part(k, j) += weight * (1 - x) * values[j];
          part(k + 1, j) += weight * x * values[j];
        }
      }
    }
    // A spline's acceleration is poor at its two ends.
    part.row(0) *= 0.1;
    part.row(intervals) *= 0.1;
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
