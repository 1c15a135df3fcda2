#include <c10/util/Exception.h>

#include "device/descent_kernel.hpp"
#include "device/jet_kernel.hpp"

namespace hailpinn {
namespace {

constexpr int kThreads = 256;

// Neighbouring threads take neighbouring units, which are neighbours in memory.
template <class T>
__global__ void spread(JetKernel<T> kernel) {
  const unsigned index = blockIdx.x * kThreads + threadIdx.x, point = index / kernel.width;
  if (point < kernel.points) kernel(blockIdx.y, point, index % kernel.width);
}

// Twelve warps to a multiprocessor hide the waits, and leave each thread enough registers.
template <class Kernel>
__global__ void __launch_bounds__(Kernel::kThreads, 384 / Kernel::kThreads)
    descend(DescentBatch batch) {
  extern __shared__ Quad memory[];
  typename Kernel::Tile tile;
  Kernel(batch, blockIdx.x, *reinterpret_cast<typename Kernel::Shared*>(memory))
      .run([&](auto phase) {
        phase(threadIdx.x, tile);
        __syncthreads();
      });
}

void check_launch() {
  const cudaError_t error = cudaGetLastError();
  TORCH_CHECK(error == cudaSuccess, cudaGetErrorString(error));
}

}  // namespace

bool launch(const DescentBatch& batch) {
  return with_descent_kernel(batch, [&]<class Kernel>() {
    constexpr int kBytes = sizeof(typename Kernel::Shared);
    cudaFuncSetAttribute(descend<Kernel>, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes);
    if (cudaGetLastError() == cudaErrorInvalidValue) return false;
    descend<Kernel><<<batch.members, Kernel::kThreads, kBytes>>>(batch);
    check_launch();
    return true;
  });
}

template <class T>
void launch(const JetKernel<T>& kernel) {
  const auto blocks = (int64_t{kernel.points} * kernel.width + kThreads - 1) / kThreads;
  spread<<<dim3(blocks, kernel.members), kThreads>>>(kernel);
  check_launch();
}

template void launch(const JetKernel<float>&);
template void launch(const JetKernel<double>&);

}  // namespace hailpinn
