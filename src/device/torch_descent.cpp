#include "device/torch_descent.hpp"

#include "device/descent_kernel.hpp"
#include "device/torch_networks.hpp"

namespace hailpinn {
namespace {

using Member = DescentBatch::Member;

// Calls use(on the host, in the batch, count) for all that the steps change.
template <class Use>
void for_state(const Descent& descent, const Member& member, int size, Use use) {
  use(descent.adam.x, member.x, size);
  use(descent.adam.mean, member.mean, size);
  use(descent.adam.square, member.square, size);
  use(descent.best, member.best, size);
  use(&descent.best_cost, member.best_cost, 1);
}

void pack(const Descent& descent, const DescentBatch& batch, const Member& to) {
  for_state(descent, to, batch.size,
            [](const double* own, double* packed, int count) { std::copy_n(own, count, packed); });
  *to.setting = {{}, descent.sign_width, static_cast<int>(descent.adam.steps.size())};
  std::ranges::copy(descent.coefficients, to.setting->coefficients);
  std::ranges::copy(descent.adam.steps, to.steps);
  std::fill(std::ranges::copy(descent.rows, to.rows).out,
            to.rows + batch.patches * DescentBatch::kPoints, PointRow{.root = 1});
}

bool run(const DescentBatch& batch, [[maybe_unused]] c10::Device device) {
#ifdef HAILPINN_CUDA
  if (device.is_cuda()) return launch(batch);
#endif
  with_descent_kernel(batch, [&]<class Kernel>() {
    in_parallel(batch.members, [&](int64_t m) {
      const auto shared = std::make_unique<typename Kernel::Shared>();
      std::vector<typename Kernel::Tile> tiles(Kernel::kThreads);
      Kernel(batch, static_cast<int>(m), *shared).run([&](auto phase) {
        for (int i = 0; i < Kernel::kThreads; ++i) {
          // Every other member goes backwards, so that tests show a race between threads.
          const int t = m % 2 == 0 ? i : Kernel::kThreads - 1 - i;
          phase(t, tiles[t]);
        }
      });
    });
  });
  return true;
}

}  // namespace

void torch_descend(std::span<Request* const> requests, c10::Device device) {
  const Sweep& sweep = *requests[0]->sweep;
  const NetworkShape& shape = sweep.shape;
  DescentBatch batch{.members = static_cast<int>(requests.size()),
                     .inputs = shape.inputs,
                     .width = shape.width,
                     .depth = shape.depth,
                     .size = shape.readout_size() + shape.hidden_size(),
                     .patches = (point_count(sweep) - 1) / DescentBatch::kPoints + 1,
                     .activation = shape.activation};
  for (const Request* request : requests)
    batch.most_steps = std::max<int>(batch.most_steps, request->descent->adam.steps.size());
  const auto doubles = at::TensorOptions(device).dtype(at::kDouble);
  const at::Tensor host = staging({batch.members, batch.data_size()}, doubles);
  batch.data = host.data_ptr<double>();
  in_parallel(batch.members, [&](int m) { pack(*requests[m]->descent, batch, batch.member(m)); });

  const at::Tensor data = host.to(doubles, true);
  const at::Tensor work = data.new_zeros({batch.members, batch.work_size()}, at::kFloat);
  DescentBatch placed = batch;
  placed.data = data.data_ptr<double>();
  placed.work = work.data_ptr<float>();
  if (!run(placed, device)) return;
  host.copy_(data);
  in_parallel(batch.members, [&](int m) {
    const Descent& descent = *requests[m]->descent;
    const Member from = batch.member(m);
    for_state(descent, from, batch.size, [](double* own, const double* packed, int count) {
      std::copy_n(packed, count, own);
    });
    descent.adam.costs.assign(from.costs, from.costs + descent.adam.steps.size());
  });
}

}  // namespace hailpinn
