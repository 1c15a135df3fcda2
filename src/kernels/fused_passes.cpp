#include "kernels/fused_passes.hpp"

namespace hailpinn {

void FusedPasses::hold(const double* hidden) {
  network_->load(hidden);
  passed_ = nullptr;
}

// Calls use(head, the patch's first row, the read-outs' adjoints) after each call of the rule.
template <class Use>
double FusedPasses::pass(const Sweep& sweep, Use use) {
  if (sweep.hidden) hold(sweep.hidden);
  double loss = 0;
  jets_.resize(sweep.outputs);
  seeds_.resize(sweep.outputs);
  adjoints_.resize(sweep.outputs);
  for (int patch = 0, row = 0; const Points& points : sweep.patches) {
    if (passed_ != &points) network_->forward(points.tau, points.other, points.count);
    passed_ = &points;
    const double* readout = sweep.readouts;
    for (int head = 0; head < sweep.heads; ++head) {
      for (int o = 0; o < sweep.outputs; ++o, readout += sweep.shape.readout_size()) {
        network_->read(readout, jets_[o]);
        adjoints_[o] = {readout, &seeds_[o]};
      }
      loss += sweep.rule(patch, head, jets_.data(), seeds_.data());
      use(head, row, std::span<const ReadoutAdjoint>(adjoints_));
    }
    row += points.count;
    ++patch;
  }
  return loss;
}

double FusedPasses::read(const Sweep& sweep) {
  return pass(sweep, [](auto...) {});
}

double FusedPasses::add_gradient(const Sweep& sweep, double* by_hidden, double* by_readouts) {
  const double loss = pass(sweep, [&](int, int, std::span<const ReadoutAdjoint> adjoints) {
    for (const auto& [readout, seeds] : adjoints)
      network_->add_readout_gradient(*seeds, by_readouts + (readout - sweep.readouts));
    network_->add_hidden_gradient(adjoints);
  });
  network_->take_hidden_gradient(by_hidden);
  return loss;
}

void FusedPasses::jacobians(const Sweep& sweep, std::span<Rows<double>> by_head) {
  pass(sweep, [&](int head, int row, std::span<const ReadoutAdjoint> adjoints) {
    RowsView view{by_head[head].row(row).data(), by_head[head].cols()};
    for (const ReadoutAdjoint& output : adjoints) {
      network_->readout_jacobian(*output.seeds, view);
      view.data += sweep.shape.readout_size();
    }
    if (sweep.hidden) network_->hidden_jacobian(adjoints, view);
  });
}

}  // namespace hailpinn
