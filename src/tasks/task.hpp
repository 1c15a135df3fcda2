#pragma once

// What a task gives the scheduler. Each folder beside `common` defines one, for registry.cpp.

#include <functional>
#include <memory>

#include "base/checkpoint.hpp"
#include "kernels/passes.hpp"
#include "store/result.hpp"
#include "tasks/input_files.hpp"

namespace hailpinn {

class Engine;

// Further work that a run gives rise to, such as the bootstrap replicates of a fit.
struct FollowUp {
  int parts = 0;
  std::string state;  // from to_bytes(): all that the parts need to know of the run

  static auto members(auto& x) { return std::tie(x.parts, x.state); }
};
using Parts = std::vector<std::vector<double>>;

// How a run can share a device with others of the same workload.
struct Batching {
  Workload workload;
  double bytes = 0;  // roughly, that it needs on the host
};

// What a run asks of the scheduler, and what it is given.
struct Needs {
  enum class Torch { no, yes, pays_on_gpu };

  bool checkpoints = false;
  Torch torch = Torch::no;
  std::optional<Batching> batching;
};
struct RunContext {
  Checkpoint checkpoint;     // loaded and saved only with Needs::checkpoints
  Engine* engine = nullptr;  // there with Needs::torch
  Device* device = nullptr;  // there if the run was put in a batch
  FollowUp follow_up;        // for the run to set
};

// A scenario that has passed every check. A plan is made anew on each rank that works on the
// scenario, so its functions cannot leave each other anything but FollowUp::state. The same
// settings must give the same numbers on any rank. Long loops call check_interrupt(). Nothing
// here prints or writes files.
class Plan {
 public:
  virtual ~Plan() = default;
  [[nodiscard]] virtual Needs needs() const { return {}; }

  // Adds fields and arrays, and may set the status and the message. If it throws, as Failure where
  // there is no answer, the run is saved as failed with that message, and the campaign goes on.
  virtual void run(Result& result, RunContext& context) = 0;

  // Only for a run with a follow-up. Parts are done in any order, and one that throws is empty.
  // gather() then completes the run's result from all of them, in order.
  virtual std::vector<double> part(const std::string& /*state*/, int /*index*/) { return {}; }
  virtual void gather(Result&, const std::string& /*state*/, const Parts&) {}
};

struct KeyGroup {
  Keys keys;
  // By key that names files: a checksum of what is read from them, since a finished run is reused
  // while that stays the same. A Type::path that is not listed counts as one table.
  std::map<std::string, std::string (*)(const Settings&, const Value&, InputFiles&)> fingerprints;
};

using TableLine = std::vector<std::pair<std::string, std::string>>;  // cells, by heading
using TableLines = std::vector<TableLine>;

struct Task {
  std::string name;  // as the key `task` gives it

  // The keys that it reads, apart from `seed`. Tasks may share a group, but no two groups a key.
  std::vector<KeyGroup (*)()> keys;

  // Throws InputError for all that can be known without computing, and computes nothing: every
  // scenario is planned before any is run. It reads here all the settings and files that the plan
  // needs, since those make the run's key. The plan must not refer to the settings.
  std::function<std::unique_ptr<Plan>(const Settings&, InputFiles&)> plan;

  // The headline results for the console, without the run's number, settings and status. The
  // result may come from a file, and lack any field if the run failed.
  std::function<TableLines(const Result&)> table;

  bool takes_panel = false;
};

// Task::plan, where the checks are in the constructor.
template <class Derived>
std::unique_ptr<Plan> make_plan(const Settings& settings, InputFiles& files) {
  return std::make_unique<Derived>(settings, files);
}

inline uint64_t seed_of(const Settings& settings) { return settings.get<int64_t>("seed"); }

}  // namespace hailpinn
