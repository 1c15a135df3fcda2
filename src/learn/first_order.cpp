#include "learn/first_order.hpp"

#include <cmath>
#include <limits>

#include "base/checkpoint.hpp"
#include "kernels/descent.hpp"

namespace hailpinn {
namespace {

using Eigen::VectorXd;

// The last few moves and changes of gradient, which stand for the inverse Hessian.
class Memory {
 public:
  Memory(Eigen::Index size, Checkpoint* checkpoint)
      : moves_(Eigen::MatrixXd::Zero(size, kLength)),
        changes_(moves_),
        tie_(checkpoint, "lbfgs memory", moves_, changes_, curvatures_, scale_, count_) {}

  void clear() { count_ = 0; }
  [[nodiscard]] bool empty() const { return count_ == 0; }

  void remember(const VectorXd& move, const VectorXd& change) {
    const double curvature = move.dot(change);
    if (!(curvature > 0)) return;
    const int slot = count_++ % kLength;
    moves_.col(slot) = move;
    changes_.col(slot) = change;
    curvatures_[slot] = curvature;
    scale_ = curvature / change.squaredNorm();
  }

  void descent(const VectorXd& gradient, VectorXd& direction) const {
    direction = -gradient;
    std::array<double, kLength> shares{};
    const int oldest = std::max(0, count_ - kLength);
    for (int age = count_ - 1; age >= oldest; --age) {
      const int slot = age % kLength;
      shares[slot] = moves_.col(slot).dot(direction) / curvatures_[slot];
      direction -= shares[slot] * changes_.col(slot);
    }
    direction *= empty() ? 1 / (1 + gradient.norm()) : scale_;
    for (int age = oldest; age < count_; ++age) {
      const int slot = age % kLength;
      const double back = changes_.col(slot).dot(direction) / curvatures_[slot];
      direction += (shares[slot] - back) * moves_.col(slot);
    }
  }

 private:
  static constexpr int kLength = 50;
  Eigen::MatrixXd moves_, changes_;
  std::array<double, kLength> curvatures_{};
  double scale_ = 1;
  int count_ = 0;
  Tie tie_;
};

struct Point {
  VectorXd x, gradient;
  double cost = 0;
};

// Bisects for a step that lowers the cost enough and flattens the slope. False if none lowers it.
bool line_search(const Objective& objective, const Point& from, const VectorXd& direction,
                 Point& to) {
  const double slope = from.gradient.dot(direction);
  double low = 0, high = std::numeric_limits<double>::infinity(), length = 1;
  for (int attempt = 0; attempt < 30; ++attempt) {
    to.x = from.x + length * direction;
    to.cost = objective(to.x, to.gradient);
    if (!(to.cost <= from.cost + 1e-4 * length * slope)) {
      high = length;
    } else if (to.gradient.dot(direction) < 0.9 * slope) {
      low = length;
    } else {
      break;
    }
    length = std::isinf(high) ? 2 * length : (low + high) / 2;
  }
  return to.cost < from.cost;
}

void apply(AdamStep step, Eigen::Index size, const double* gradient, double* mean, double* square,
           double* x) {
#pragma omp simd
  for (Eigen::Index i = 0; i < size; ++i) step.apply(gradient[i], mean[i], square[i], x[i]);
}

}  // namespace

Outcome adam(const Objective& objective, VectorXd& x, int max_steps, Rate rate,
             const Monitor& monitor, Checkpoint* checkpoint, AdamOffload offload) {
  VectorXd gradient(x.size());
  Eigen::ArrayXd mean = Eigen::ArrayXd::Zero(x.size()), square = mean;
  Outcome outcome;
  int age = 1;
  const Tie tie(checkpoint, "adam", mean, square, outcome, age);
  const auto step_after = [&](int ahead) {
    const double done = 1.0 * (outcome.steps + ahead) / max_steps;
    return AdamStep::of(rate.first * std::pow(rate.last / rate.first, done), age + ahead);
  };
  std::vector<double> costs;
  for (; outcome.steps < max_steps; costs.clear()) {
    Checkpoint::safe_point(checkpoint);
    if (offload.take) {
      std::vector<AdamStep> steps(
          std::min(offload.length - outcome.steps % offload.length, max_steps - outcome.steps));
      for (int i = 0; i < std::ssize(steps); ++i) steps[i] = step_after(i);
      offload.take({x.data(), mean.data(), square.data(), steps, costs});
    }
    if (costs.empty()) {
      offload.take = nullptr;
      if (std::isfinite(costs.emplace_back(objective(x, gradient)))) {
        apply(step_after(0), x.size(), gradient.data(), mean.data(), square.data(), x.data());
      }
    }
    for (const double cost : costs) {
      outcome.cost = cost;
      if (!std::isfinite(cost)) return {Ending::stuck, outcome.steps, cost};
      ++age;
      const Verdict verdict = monitor({++outcome.steps, cost});
      if (verdict == Verdict::stop) return {Ending::told, outcome.steps, cost};
      if (verdict == Verdict::restarted) {
        mean.setZero();
        square.setZero();
        age = 1;
      }
    }
  }
  return outcome;
}

Outcome lbfgs(const Objective& objective, VectorXd& x, int max_steps, const Monitor& monitor,
              Checkpoint* checkpoint) {
  Memory memory(x.size(), checkpoint);
  Point here{x, x}, next = here;
  VectorXd direction = x, change = x;
  int step = 1;
  const Tie tie(checkpoint, "lbfgs", here.gradient, here.cost, step);
  if (!tie.restored()) here.cost = objective(here.x, here.gradient);
  for (; step <= max_steps; ++step) {
    Checkpoint::safe_point(checkpoint);
    memory.descent(here.gradient, direction);
    if (line_search(objective, here, direction, next)) {
      direction = next.x - here.x;
      change = next.gradient - here.gradient;
      memory.remember(direction, change);
      std::swap(here, next);
      x = here.x;
    } else if (memory.empty()) {
      return {Ending::stuck, step, here.cost};
    } else {
      memory.clear();
    }
    const Verdict verdict = monitor({step, here.cost});
    if (verdict == Verdict::stop) return {Ending::told, step, here.cost};
    if (verdict != Verdict::go_on) {
      if (verdict == Verdict::restarted) memory.clear();
      here.x = x;
      here.cost = objective(here.x, here.gradient);
    }
  }
  return {Ending::out_of_steps, max_steps, here.cost};
}

}  // namespace hailpinn
