#pragma once

// The error bars that shots not yet fired would give, and the speeds that make them least.

#include <Eigen/Core>

#include "estimation/series.hpp"
#include "inverse/synthetic.hpp"
#include "physics/measured_law.hpp"

namespace hailpinn {

struct Experiment {
  System rough;
  Shot shot;  // but for its speed
  Synthetic sensors;
  std::vector<Unknown> unknown;
  std::optional<MeasuredLaw> earlier;  // from shots that will be fitted along with these

  [[nodiscard]] Truth fired_at(Values speeds) const;
};

// What to make least, of the coefficients' relative standard deviations.
enum class Criterion { mean, worst, volume };

class ShotDesign {
 public:
  // Throws Failure if the rough law gives no usable record at any of the speeds.
  ShotDesign(Experiment experiment, Criterion criterion, Values allowed);

  // The allowed speeds that give a usable record.
  [[nodiscard]] const std::vector<double>& speeds() const { return speeds_; }
  // What a coefficient's error is relative to: its size or, for one that is zero, the size at
  // which the records would show it a tenth as much as the strongest term.
  [[nodiscard]] const Eigen::VectorXd& scales() const { return scales_; }

  // Indices into speeds(), in order.
  [[nodiscard]] std::vector<int> propose(int shots) const;
  [[nodiscard]] double score(std::span<const int> plan) const;

  // The covariance of the coefficients over their scales, for any speeds.
  [[nodiscard]] Eigen::MatrixXd predict(Values speeds) const;
  [[nodiscard]] double score(const Eigen::MatrixXd& covariance) const;

 private:
  // J'J and J'RJ, where J is the records' sensitivity to the coefficients once all else is fitted
  // again, and R the correlation of the noise. Both add up over the shots.
  struct Information {
    Eigen::MatrixXd normal, noise;

    Information operator+(const Information& other) const;
    [[nodiscard]] Eigen::MatrixXd covariance() const;
  };

  [[nodiscard]] Information information(Values speeds) const;
  [[nodiscard]] Information scaled(Information raw) const;
  [[nodiscard]] Information gathered(std::span<const int> plan) const;
  bool exchange(std::vector<int>& plan) const;

  Experiment experiment_;
  Criterion criterion_;
  std::vector<double> speeds_;
  std::vector<Information> each_;
  Information earlier_;
  Eigen::VectorXd scales_;
};

}  // namespace hailpinn
