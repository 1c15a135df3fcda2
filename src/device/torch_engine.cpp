#include <ATen/DeviceAccelerator.h>
#include <ATen/Parallel.h>
#include <ATen/ops/linalg_cholesky_ex.h>
#include <ATen/ops/tensor.h>
#include <c10/core/DeviceGuard.h>
#include <c10/core/InferenceMode.h>
#include <torch/cuda.h>

#include <map>

#include "device/torch_descent.hpp"
#include "device/torch_learner.hpp"
#include "device/torch_networks.hpp"

namespace hailpinn {
namespace {

using Operation = Request::Operation;
using Requests = std::span<Request* const>;

// One scenario's matrix, among those that were worked out with it.
struct Slice {
  at::Tensor all;
  int64_t index = 0;
};

// One scenario's normal equations. The matrix is J'J or, with fewer rows than unknowns, J J'.
struct Normal {
  Slice jacobian, gram, factor;
};

Normal& normal_of(const Request* request) { return *static_cast<Normal*>(request->kept->get()); }
bool dual(const at::Tensor& jacobians) { return jacobians.size(1) < jacobians.size(2); }

void share(Requests requests, Slice Normal::* part, const at::Tensor& all) {
  for (int64_t m = 0; m < std::ssize(requests); ++m) normal_of(requests[m]).*part = {all, m};
}

// They are copied only if the company has changed since the last time.
at::Tensor stacked(Requests requests, Slice Normal::* part) {
  struct Source {
    at::Tensor all;
    std::vector<int64_t> from, to;
  };
  std::map<const void*, Source> sources;
  for (int64_t m = 0; m < std::ssize(requests); ++m) {
    const Slice& slice = normal_of(requests[m]).*part;
    Source& source = sources.try_emplace(slice.all.data_ptr(), slice.all).first->second;
    source.from.push_back(slice.index);
    source.to.push_back(m);
  }
  const Source& first = sources.begin()->second;
  if (sources.size() == 1 && first.from == first.to)
    return first.all.narrow(0, 0, std::ssize(requests));
  at::Tensor all =
      first.all.new_empty({std::ssize(requests), first.all.size(1), first.all.size(2)});
  const auto placed = [&](const auto& indices) { return at::tensor(indices).to(all.device()); };
  for (const auto& [address, source] : sources)
    all.index_copy_(0, placed(source.to), source.all.index_select(0, placed(source.from)));
  share(requests, part, all);
  return all;
}

class TorchEngine final : public Engine {
 public:
  explicit TorchEngine(at::Device device) : device_(device) {}

  [[nodiscard]] std::string name() const override {
    return device_.is_cpu() ? "torch-cpu" : device_.str();
  }
  [[nodiscard]] int cores() const override { return at::get_num_threads(); }

  bool serve(Requests requests) override {
    const c10::InferenceMode no_graph;
    const c10::DeviceGuard guard(device_);
    const Request& first = *requests[0];
    try {
      if (first.descent) {
        torch_descend(requests, device_);
      } else if (first.sweep) {
        pass(requests);
      } else {
        first.operation == Operation::factorise ? factorise(requests) : apply(requests);
      }
    } catch (const c10::Error& error) {
      if (!is_out_of_memory(error.what_without_backtrace()))
        throw std::runtime_error(name() + ": " + error.what_without_backtrace());
      // cuBLAS and cuSOLVER cannot use what lies idle in the pool.
      if (device_.is_cuda()) at::accelerator::emptyCache();
      return false;
    }
    return true;
  }

  std::unique_ptr<Learner> learner(const NetworkSpec& spec) override {
    // There is usually a rank on every core.
    if (device_.is_cpu() && !std::getenv("OMP_NUM_THREADS")) at::set_num_threads(1);
    return torch_learner(spec, device_);
  }

 private:
  void pass(Requests requests) const {
    const at::Tensor all = torch_pass(requests, device_);
    if (requests[0]->operation != Operation::linearise) return;
    const at::Tensor grams = dual(all) ? all.bmm(all.mT()) : all.mT().bmm(all);
    for (int64_t m = 0; m < std::ssize(requests); ++m)
      *requests[m]->kept = std::make_shared<Normal>(Normal{{all, m}, {grams, m}});
  }

  void factorise(Requests requests) const {
    const at::Tensor dampings = staging({std::ssize(requests), 1}, doubles());
    std::ranges::transform(requests, dampings.data_ptr<double>(), &Request::damping);
    for (const Request* request : requests) normal_of(request).factor = {};
    const at::Tensor matrices = stacked(requests, &Normal::gram).clone();
    matrices.diagonal(0, 1, 2).add_(dampings.to(device_));
    const auto [factors, faults] = at::linalg_cholesky_ex(matrices);
    const at::Tensor failed = faults.cpu();
    share(requests, &Normal::factor, factors);
    for (int64_t m = 0; m < std::ssize(requests); ++m)
      requests[m]->factorised = failed.data_ptr<int>()[m] == 0;
  }

  void apply(Requests requests) const {
    const at::Tensor host =
        staging({std::ssize(requests), requests[0]->given->size(), 1}, doubles());
    for (double* to = host.data_ptr<double>(); const Request* request : requests)
      to = std::ranges::copy(*request->given, to).out;
    const at::Tensor all = stacked(requests, &Normal::jacobian);
    at::Tensor x = host.to(device_);
    if (requests[0]->operation == Operation::multiply) {
      x = all.bmm(x);
    } else {
      const at::Tensor factors = stacked(requests, &Normal::factor);
      x = dual(all) ? all.mT().bmm(x.cholesky_solve(factors))
                    : all.mT().bmm(x).cholesky_solve(factors);
    }
    x = x.cpu().contiguous();
    for (const double* from = x.data_ptr<double>(); const Request* request : requests) {
      *request->wanted = Eigen::Map<const Eigen::VectorXd>(from, x.size(1));
      from += x.size(1);
    }
  }

  [[nodiscard]] at::TensorOptions doubles() const {
    return at::TensorOptions(device_).dtype(at::kDouble);
  }

  at::Device device_;
};

}  // namespace

Engine* hailpinn_open_torch(bool gpu, int local_rank) {
  if (!gpu) return new TorchEngine(at::kCPU);
  const auto count = torch::cuda::device_count();
  if (count == 0) return nullptr;
  return new TorchEngine({at::kCUDA, static_cast<at::DeviceIndex>(local_rank % count)});
}

}  // namespace hailpinn
