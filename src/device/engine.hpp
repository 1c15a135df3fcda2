#pragma once

// What a batch asks of the library that drives the device.

#include <algorithm>
#include <array>
#include <string>

#include "kernels/learner.hpp"
#include "kernels/passes.hpp"

namespace hailpinn {

// One scenario's part in an operation. The operations are those of Device and NormalEquations.
struct Request {
  enum class Operation { read, gradient, descend, linearise, factorise, solve, multiply };

  Operation operation;
  const Sweep* sweep = nullptr;           // for the first four
  std::shared_ptr<void>* kept = nullptr;  // on the device, by linearise for the last three
  double* by_hidden = nullptr;
  double* by_readouts = nullptr;
  double damping = 0;
  const Eigen::VectorXd* given = nullptr;
  Eigen::VectorXd* wanted = nullptr;
  const Descent* descent = nullptr;

  double loss = 0;
  bool factorised = false;
};

inline int point_count(const Sweep& sweep) {
  int count = 0;
  for (const Points& points : sweep.patches) count += points.count;
  return count;
}

// Whether an error of LibTorch or CUDA says that memory ran out. Their libraries allocate past
// LibTorch's pool, each with a status of its own, and some name no cause when they cannot start.
inline bool is_out_of_memory(std::string_view message) {
  return std::ranges::any_of(
      std::array{"out of memory", "_ALLOC_FAILED", "cublasCreate", "cusolverDnCreate"},
      [&](const char* sign) { return message.find(sign) != message.npos; });
}

class Engine {
 public:
  virtual ~Engine() = default;

  [[nodiscard]] virtual std::string name() const = 0;  // such as "cuda:1"
  [[nodiscard]] virtual int cores() const = 0;         // that the host's share of the work may use
  // Does requests of one operation and one size together. False if memory ran out, and then they
  // may be made again.
  virtual bool serve(std::span<Request* const> requests) = 0;
  // One network that is large enough to have the device to itself.
  virtual std::unique_ptr<Learner> learner(const NetworkSpec& spec) = 0;
};

// The engine on LibTorch, for the caller to own: on the GPU of this rank among those of its node,
// or on the CPU. Null if there is no such GPU. It is in a library of its own, which only a job that
// needs it opens.
extern "C" Engine* hailpinn_open_torch(bool gpu, int local_rank);

}  // namespace hailpinn
