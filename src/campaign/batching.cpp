#include "campaign/batching.hpp"

#include "base/error.hpp"
#include "store/module.hpp"

namespace hailpinn {
namespace {

#ifdef HAILPINN_CUDA
constexpr bool kBuiltWithCuda = true;
#else
constexpr bool kBuiltWithCuda = false;
#endif

constexpr double kMostMembers = 1024, kMostBytes = 4e9;

// Arithmetic of one step, in floating-point operations.
double arithmetic(const Workload& work) {
  const double weights = work.shape.hidden_size() + work.heads * work.shape.readout_size();
  const double rows = 1.0 * work.heads * work.points;
  // Three jets, each forward, backward and into the gradient; or else the Gram matrix.
  return work.second_order ? rows * weights * std::min(rows, weights) : 18 * work.points * weights;
}

// A step on a GPU costs the host a turn for each member, and some dozens of kernel launches. These
// sizes are about ten times what a core would do in the same time.
bool pays(const Workload& work, int64_t members) {
  const double each = arithmetic(work);
  return each >= 1e7 && each * static_cast<double>(members) >= 1e9;
}

}  // namespace

std::unique_ptr<Engine> open_engine(DeviceChoice choice, int local_rank) {
  const bool gpu = choice != DeviceChoice::torch_cpu;
  if (choice == DeviceChoice::cpu) return nullptr;
  std::unique_ptr<Engine> engine;
  if (!gpu || kBuiltWithCuda) {
    const auto open = reinterpret_cast<decltype(&hailpinn_open_torch)>(load_module("torch"));
    engine.reset(open(gpu, local_rank));
  }
  if (engine || choice == DeviceChoice::automatic) return engine;
  throw InputError(kBuiltWithCuda
                       ? "--device cuda: no GPU is visible; check the job's allocation, the driver "
                         "and CUDA_VISIBLE_DEVICES"
                       : "--device cuda: this hailpinn cannot use a GPU, since its LibTorch has no "
                         "CUDA; see docs/gpu.md");
}

void BatchPlanner::consider(int64_t run, const Batching& batching) {
  Group& group = groups_[batching.workload];
  group.runs.push_back(run);
  group.bytes = std::max(group.bytes, batching.bytes);
}

Batches BatchPlanner::batches(const std::function<bool(int64_t)>& wanted, int ranks,
                              bool only_if_it_pays) const {
  Batches all;
  for (const auto& [workload, group] : groups_) {
    std::vector<int64_t> runs;
    std::ranges::copy_if(group.runs, std::back_inserter(runs), wanted);
    const int64_t total = std::ssize(runs);
    const auto most = static_cast<int64_t>(std::clamp(kMostBytes / group.bytes, 1.0, kMostMembers));
    const int64_t rounds = (total + most * ranks - 1) / (most * ranks);
    const int64_t count = std::min(total, rounds * ranks);
    if (count == 0 || (only_if_it_pays && !pays(workload, total / count))) continue;
    for (int64_t i = 0; i < count; ++i)
      all.emplace_back(runs.begin() + total * i / count, runs.begin() + total * (i + 1) / count);
  }
  return all;
}

}  // namespace hailpinn
