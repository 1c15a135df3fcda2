#include "device/batch.hpp"

#include <map>
#include <numeric>

#include "base/error.hpp"
#include "base/stopwatch.hpp"
#include "device/cross_check.hpp"
#include "device/thread_team.hpp"

namespace hailpinn {
namespace {

using Eigen::VectorXd;
using Operation = Request::Operation;

// Requests that agree in these are done together.
using Sizes = std::pair<Workload, int>;

Sizes sizes_of(const Sweep& sweep) {
  return {{sweep.shape, sweep.precision, sweep.heads, point_count(sweep)}, sweep.outputs};
}

class Batch final : public Device {
 public:
  Batch(Engine& engine, size_t count) : engine_(engine), slots_(count), most_(count) {}

  double read(const Sweep& sweep) override {
    return submit({Operation::read, &sweep}, sizes_of(sweep)).loss;
  }

  double add_gradient(const Sweep& sweep, double* by_hidden, double* by_readouts) override {
    if (sweep.patches.empty()) return 0;
    return submit({Operation::gradient, &sweep, nullptr, by_hidden, by_readouts}, sizes_of(sweep))
        .loss;
  }

  void descend(const Sweep& sweep, const Descent& descent) override {
    submit({.operation = Operation::descend, .sweep = &sweep, .descent = &descent},
           sizes_of(sweep));
  }

  std::unique_ptr<NormalEquations> normal_equations(RowSweep sweep) override;

  const Request& submit(const Request& request, const Sizes& sizes) {
    Slot& slot = slots_[team::thread_index()] = {request, sizes};
    const Stopwatch watch;
    while (!slot.served) team::barrier();
    OwnTime::excuse(watch.seconds() - slot.seconds);
    if (slot.error) std::rethrow_exception(slot.error);
    return slot.request;
  }

  void dispatch(std::span<const int> members) {
    std::map<std::pair<Operation, Sizes>, std::vector<Slot*>> groups;
    for (const int member : members) {
      Slot& slot = slots_[member];
      groups[{slot.request.operation, slot.sizes}].push_back(&slot);
    }
    // A refused step of Levenberg-Marquardt needs no new Jacobian. Those members wait here for the
    // others, or the batch would fall apart into one group for each stage of a step.
    const auto early = [](const auto& group) { return group.first.first == Operation::factorise; };
    if (!std::ranges::all_of(groups, early)) std::erase_if(groups, early);
    for (auto& [key, group] : groups) {
      for (std::span<Slot*> rest = group; !rest.empty();) {
        const auto some = rest.first(std::min(most_, rest.size()));
        if (serve(some)) rest = rest.subspan(some.size());
      }
    }
  }

 private:
  struct Slot {
    Request request;
    Sizes sizes;
    double seconds = 0;  // its share of the engine's time
    std::exception_ptr error;
    bool served = false;
  };

  // False if they are to be tried again, fewer at a time.
  bool serve(std::span<Slot*> some) {
    std::vector<Request*> requests;
    for (Slot* slot : some) requests.push_back(&slot->request);
    const Stopwatch watch;
    std::exception_ptr error;
    try {
      if (!engine_.serve(requests)) {
        most_ = (some.size() + 1) / 2;
        if (some.size() > 1) return false;
        // What the others keep on the device may be in the way.
        if (slots_.size() > 1) throw DeviceFull();
        throw Failure("the memory of " + engine_.name() + " is too small: use --device cpu");
      }
    } catch (...) {
      error = std::current_exception();
    }
    const double each = watch.seconds() / static_cast<double>(some.size());
    for (Slot* slot : some) *slot = {slot->request, slot->sizes, each, error, true};
    return true;
  }

  Engine& engine_;
  std::vector<Slot> slots_;
  size_t most_;  // that fit in memory at once
};

class BatchNormal final : public NormalEquations {
 public:
  BatchNormal(Batch& batch, Device::RowSweep sweep) : batch_(batch), sweep_(std::move(sweep)) {}

  void linearise(const VectorXd& x, VectorXd& rows) override {
    const Sweep sweep = sweep_(x, rows);
    kept_.reset();
    batch_.submit({Operation::linearise, &sweep, &kept_}, sizes_ = sizes_of(sweep));
  }
  bool factorise(double damping) override {
    return submit({.operation = Operation::factorise, .damping = damping}).factorised;
  }
  void solve(const VectorXd& rows, VectorXd& move) override {
    submit({.operation = Operation::solve, .given = &rows, .wanted = &move});
  }
  void multiply(const VectorXd& move, VectorXd& rows) override {
    submit({.operation = Operation::multiply, .given = &move, .wanted = &rows});
  }

 private:
  const Request& submit(Request request) {
    request.kept = &kept_;
    return batch_.submit(request, sizes_);
  }

  Batch& batch_;
  Device::RowSweep sweep_;
  Sizes sizes_;
  std::shared_ptr<void> kept_;
};

std::unique_ptr<NormalEquations> Batch::normal_equations(RowSweep sweep) {
  return std::make_unique<BatchNormal>(*this, std::move(sweep));
}

}  // namespace

void run_batch(Engine& engine, int count, const std::function<void(int, Device&)>& job) {
  std::vector<int> queue(count);
  std::iota(queue.begin(), queue.end(), 0);
  std::vector<std::exception_ptr> errors(count);
  for (int size = count; !queue.empty();) {
    size = std::min(size, static_cast<int>(queue.size()));
    Batch batch(engine, size);
    std::vector<char> deferred(size);
    const auto member = [&](int i) {
      try {
        CrossChecked device(batch, engine.name());
        job(queue[i], device);
      } catch (const DeviceFull&) {
        deferred[i] = 1;
      } catch (...) {
        errors[queue[i]] = std::current_exception();
      }
    };
    team::run(size, engine.cores(), member, std::bind_front(&Batch::dispatch, &batch));
    for (int i = 0; i < size; ++i) {
      if (deferred[i]) queue.push_back(queue[i]);
    }
    queue.erase(queue.begin(), queue.begin() + size);
    if (std::ranges::count(deferred, 1) > 0) size = (size + 1) / 2;
  }
  for (const auto& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace hailpinn
