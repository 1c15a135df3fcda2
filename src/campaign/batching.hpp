#pragma once

// Which runs go to a device together.

#include <map>

#include "device/engine.hpp"
#include "tasks/task.hpp"

namespace hailpinn {

// `torch_cpu` is the GPU's back end on the CPU, for trying it without one.
enum class DeviceChoice { automatic, cpu, cuda, torch_cpu };

// Null if the choice is `cpu`, or is `automatic` and this rank has no GPU. Throws InputError if a
// device that was asked for is not there.
std::unique_ptr<Engine> open_engine(DeviceChoice choice, int local_rank);

using Batches = std::vector<std::vector<int64_t>>;  // of runs

class BatchPlanner {
 public:
  void consider(int64_t run, const Batching& batching);

  // Of the runs that are `wanted`, in about equal batches and at least one per rank. With
  // `only_if_it_pays`, the runs of batches too small for a GPU are in none.
  [[nodiscard]] Batches batches(const std::function<bool(int64_t)>& wanted, int ranks,
                                bool only_if_it_pays) const;

 private:
  struct Group {
    std::vector<int64_t> runs;
    double bytes = 0;  // of the largest
  };
  std::map<Workload, Group> groups_;
};

}  // namespace hailpinn
