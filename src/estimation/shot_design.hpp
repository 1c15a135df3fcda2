#pragma once

// The error bars that shots not yet fired would give, and the speeds that make them least.

#include "estimation/forward_model.hpp"

namespace hailpinn {

struct DesignProblem {
  // Noise-free records of these shots, one segment each, with the true values of all unknowns and
  // the noise that the sensors will have. Throws Failure if they are of no use.
  std::function<Calibration(Values speeds)> simulate;
  double correlation = 0;     // of the noise from one sample to the next
  Eigen::MatrixXd precision;  // the inverse covariance that earlier shots gave, or empty
};

// What to make least, of the parameters' relative standard deviations.
enum class Criterion { mean, worst, volume };

class ShotDesign {
 public:
  // Throws Failure if none of the speeds gives a usable record.
  ShotDesign(DesignProblem problem, Criterion criterion, Values allowed);

  // The allowed speeds that give a usable record.
  [[nodiscard]] const std::vector<double>& speeds() const { return speeds_; }
  // What a parameter's error is relative to: its size or, for one that is zero, the size at
  // which the records would show it a tenth as much as the strongest one.
  [[nodiscard]] const Eigen::VectorXd& scales() const { return scales_; }

  // Indices into speeds(), in order.
  [[nodiscard]] std::vector<int> propose(int shots) const;
  [[nodiscard]] double score(std::span<const int> plan) const;

  // The covariance of the parameters over their scales, for any speeds.
  [[nodiscard]] Eigen::MatrixXd predict(Values speeds) const;
  [[nodiscard]] double score(const Eigen::MatrixXd& covariance) const;

 private:
  // J'J and J'RJ, where J is the records' sensitivity to the parameters once all else is fitted
  // again, and R the correlation of the noise. Both add up over the shots.
  struct Information {
    Eigen::MatrixXd normal, noise;

    Information operator+(const Information& other) const;
    [[nodiscard]] Eigen::MatrixXd covariance() const;
  };

  [[nodiscard]] Information information(const Calibration& truth) const;
  [[nodiscard]] Information scaled(Information raw) const;
  [[nodiscard]] Information gathered(std::span<const int> plan) const;
  bool exchange(std::vector<int>& plan) const;

  DesignProblem problem_;
  Criterion criterion_;
  std::vector<double> speeds_;
  std::vector<Information> each_;
  Information earlier_;
  Eigen::VectorXd scales_;
};

}  // namespace hailpinn
