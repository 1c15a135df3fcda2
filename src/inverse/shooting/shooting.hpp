#pragma once

#include "estimation/joint_problem.hpp"

namespace hailpinn {

// Output error: the law is integrated from each knot, and each sample gives the row
// (model - measured) / noise. A block is one knot's stretch. Its own unknowns are the knot's u and
// v, or for an impact the instant of first contact and v. Those that are known have no effect.
// If the law runs away, the rows are infinite.
class Shooting final : public JointProblem {
 public:
  // A jump at a knot costs `tightness` times as much as the same error in all samples before it.
  Shooting(const Setup& setup, const Estimate& start, double tightness = kTight);
  static constexpr double kTight = 1e3;

  void evaluate(const Eigen::VectorXd& x, Eigen::VectorXd& rows,
                std::span<Rows<double>> jacobians) override;

  const Estimate& estimate();  // at the present unknowns
  Eigen::VectorXd rows();

  // One trace's part of a vector of rows, by sample. It is 0 where a sample is not used.
  [[nodiscard]] std::vector<double> series(const Eigen::VectorXd& rows, size_t track,
                                           size_t trace) const;
  [[nodiscard]] bool uses(size_t track, size_t trace, int sample) const;
  [[nodiscard]] int used(size_t track, size_t trace) const;
  // The unknowns that one trace has to pay for, on average.
  [[nodiscard]] double freedom(size_t track) const;
  [[nodiscard]] int onset_row(size_t track) const {
    const int last = first_segment_[track + 1] - 1;
    return segments_[last].row + layout_.blocks[last].rows - 1;
  }
  [[nodiscard]] int start_index(size_t track) const { return 2 * first_segment_[track]; }

 private:
  struct Segment {
    size_t track, knot;
    int first, count;  // samples
    int row;
  };

  void read(const Eigen::VectorXd& x);
  template <int Width>
  bool sweep(Eigen::VectorXd& rows, std::span<Rows<double>> jacobians) const;

  double tightness_;
  Eigen::VectorXd last_x_, last_rows_;  // a descent mostly ends where it last evaluated
  std::vector<Segment> segments_;
  std::vector<int> first_segment_;   // by track, and one more
  std::vector<int> contact_sample_;  // by track: the first after an estimated first contact, or -1
};

// By how much the motion magnifies an error in a knot before the next one, at worst.
// The steady drift in phase that every nonlinear oscillation has is discounted.
double error_growth(const Setup& setup, const Estimate& estimate, size_t track);

}  // namespace hailpinn
