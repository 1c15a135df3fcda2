#include "device/cross_check.hpp"

#include "base/format.hpp"
#include "kernels/descent.hpp"
#include "kernels/fused_passes.hpp"

namespace hailpinn {
namespace {

using Eigen::VectorXd;

// The first step may meet read-outs of zero, and an update shows only in the cost after it.
constexpr int kChecked = 3;

int readout_count(const Sweep& sweep) {
  return sweep.heads * sweep.outputs * sweep.shape.readout_size();
}

// The read-outs come first.
double fused_gradient(Sweep sweep, Precision precision, VectorXd& gradient) {
  sweep.precision = precision;
  gradient.setZero(readout_count(sweep) + sweep.shape.hidden_size());
  return FusedPasses(sweep.shape, precision)
      .add_gradient(sweep, &gradient[readout_count(sweep)], gradient.data());
}

void compare(const std::string& device, std::string_view what, const VectorXd& found,
             Precision precision, const std::function<VectorXd(Precision)>& on_cpu) {
  const VectorXd expected = on_cpu(precision);
  const double distance = (found - expected).norm(), allowed = 1e-3 * expected.norm();
  if (distance <= allowed || !expected.allFinite()) return;
  // Near an optimum little but rounding is left, and the other precision shows how much that is.
  const auto other = precision == Precision::float32 ? Precision::float64 : Precision::float32;
  const double rounding = (on_cpu(other) - expected).norm();
  if (distance <= allowed + 30 * rounding || !std::isfinite(rounding)) return;
  throw DeviceFault(formatted(
      "{} cannot be trusted: {} differ from the CPU's by {:.2g} of their size; use --device cpu",
      device, what, distance / expected.norm()));
}

class CheckedNormal final : public NormalEquations {
 public:
  CheckedNormal(Device& device, std::string name, const Device::RowSweep& sweep)
      : normal_(device.normal_equations(sweep)), name_(std::move(name)), sweep_(sweep) {}

  void linearise(const VectorXd& x, VectorXd& rows) override {
    normal_->linearise(x, rows);
    if (checked_ == kChecked) return;
    ++checked_;
    VectorXd own_rows = rows, gradient, changes;
    const Sweep sweep = sweep_(x, own_rows);
    compare(name_, "its residuals", rows, sweep.precision, [&](Precision precision) {
      fused_gradient(sweep, precision, gradient);
      return own_rows;
    });
    // The seeds of a Jacobian give the gradient of the sum of the rows, which tries all its
    // entries.
    const VectorXd move = gradient;
    normal_->multiply(move, changes);
    compare(name_, "its Jacobians", VectorXd::Constant(1, changes.sum()), sweep.precision,
            [&](Precision precision) -> VectorXd {
              fused_gradient(sweep, precision, gradient);
              return VectorXd::Constant(1, gradient.dot(move));
            });
  }
  bool factorise(double damping) override { return normal_->factorise(damping); }
  void solve(const VectorXd& rows, VectorXd& move) override { normal_->solve(rows, move); }
  void multiply(const VectorXd& move, VectorXd& rows) override { normal_->multiply(move, rows); }

 private:
  std::unique_ptr<NormalEquations> normal_;
  std::string name_;
  Device::RowSweep sweep_;
  int checked_ = 0;
};

}  // namespace

double CrossChecked::add_gradient(const Sweep& sweep, double* by_hidden, double* by_readouts) {
  if (gradients_ == kChecked) return device_.add_gradient(sweep, by_hidden, by_readouts);
  ++gradients_;
  const int readouts = readout_count(sweep), hidden = sweep.shape.hidden_size();
  VectorXd found = VectorXd::Zero(readouts + hidden);
  const double loss = device_.add_gradient(sweep, &found[readouts], found.data());
  compare(name_, "its gradients", found, sweep.precision, [&](Precision precision) {
    VectorXd gradient;
    fused_gradient(sweep, precision, gradient);
    return gradient;
  });
  VectorXd::Map(by_readouts, readouts) += found.head(readouts);
  VectorXd::Map(by_hidden, hidden) += found.tail(hidden);
  return loss;
}

std::unique_ptr<NormalEquations> CrossChecked::normal_equations(RowSweep sweep) {
  return std::make_unique<CheckedNormal>(device_, name_, sweep);
}

void CrossChecked::descend(const Sweep& sweep, const Descent& descent) {
  if (steps_ >= kChecked) return device_.descend(sweep, descent);
  const AdamSteps& adam = descent.adam;
  const int readouts = readout_count(sweep), size = readouts + sweep.shape.hidden_size();
  Eigen::MatrixX3d start(size, 3);
  start << VectorXd::Map(adam.x, size), VectorXd::Map(adam.mean, size),
      VectorXd::Map(adam.square, size);
  device_.descend(sweep, descent);
  steps_ += adam.costs.size();
  const int count = std::min<int>(kChecked, adam.costs.size());
  compare(name_, "the losses of its first steps", VectorXd::Map(adam.costs.data(), count),
          sweep.precision, [&](Precision precision) {
            Eigen::MatrixX3d state = start;
            Sweep own = sweep;
            own.readouts = state.data();
            own.hidden = state.data() + readouts;
            VectorXd costs(count), gradient;
            for (int step = 0; step < count; ++step) {
              costs[step] = fused_gradient(own, precision, gradient);
              for (int i = 0; i < size; ++i)
                adam.steps[step].apply(gradient[i], state(i, 1), state(i, 2), state(i, 0));
            }
            return costs;
          });
}

}  // namespace hailpinn
