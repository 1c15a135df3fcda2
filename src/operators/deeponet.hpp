#pragma once

// The operator from a force law and a speed to the impact's curve.

#include "forward/warm_start.hpp"
#include "kernels/learner.hpp"
#include "operators/law_family.hpp"
#include "operators/trunk.hpp"

namespace hailpinn {

struct DeepOnet {
  // From an impact's readings and a 1 to the branch's inputs.
  Eigen::MatrixXd whitening;
  Matrices branch;  // a perceptron, as NetworkSpec lays it out
  Trunk trunk;
  double error_estimate = 0;  // the worst over laws that it was not trained on
  double tolerance = 0;

  [[nodiscard]] Eigen::VectorXf inputs(const ScaledImpact& impact) const;
};

// Evaluates an operator without LibTorch. It keeps scratch space, so one thread uses it at a time.
class LawPredictor {
 public:
  static constexpr int kBatch = 48;

  // What the operator makes of one case.
  struct Answer {
    ScaledImpact impact;
    std::string_view unlike;  // why it has no curve, if so; see unlike_family()
    // Relative L2 of the network's own displacement, from its residual; infinite without a curve.
    double error_estimate = 0;
    // Of the trunk's points, in order: the crests of u and of the force, or -1 for the start, and
    // the first after the separation.
    int deepest = 0, hardest = 0, parted = 0;
    double first_force = 0;
  };

  explicit LawPredictor(DeepOnet model);

  [[nodiscard]] const DeepOnet& model() const { return model_; }
  // For at most kBatch cases. The answers last until the next call.
  std::span<const Answer> predict(std::span<const LawCase> cases);
  // Of one of those answers, whose estimate must be finite. The path ends just past the separation.
  [[nodiscard]] Path path(int index) const;
  // The network's own, without the correction. Its force may never quite vanish.
  [[nodiscard]] Path raw_path(int index) const;
  // What a Response would give, to 1e-6 and in a fraction of its time. `system` holds the law.
  [[nodiscard]] Summary summary(int index, const System& system) const;

 private:
  void pass_branch(int count);
  static void correct(const Law& law, double* jets, Answer& answer);

  DeepOnet model_;
  std::vector<Rows<float>> layers_, signals_;  // a row per input, and a row per case
  Rows<double> table_, coefficients_, jets_;
  std::array<Answer, kBatch> answers_;
};

// Starts the training of a surrogate for one law from the operator's curves.
WarmStart warm_start_of(std::shared_ptr<LawPredictor> predictor, const Law& law);

}  // namespace hailpinn
