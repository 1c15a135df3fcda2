hailpinn_layer(device SOURCES batch.cpp lockstep.cpp USES base kernels PRIVATE Threads::Threads)

if(NOT HAILPINN_TORCH)
  return()
endif()

# Loading LibTorch takes longer than most commands, so the program opens this only when it must.
add_library(hailpinn_torch SHARED soap.cpp torch_engine.cpp torch_fourier.cpp torch_learner.cpp
                                  torch_networks.cpp)
target_include_directories(hailpinn_torch PRIVATE ${PROJECT_BINARY_DIR}/include/device
                                                  ${PROJECT_BINARY_DIR}/include/kernels)
target_link_libraries(hailpinn_torch PRIVATE torch Eigen3::Eigen)
# at::parallel_for is a template, and is serial without this.
target_link_libraries(hailpinn_torch PRIVATE OpenMP::OpenMP_CXX)

if(TARGET torch_cuda)
  target_sources(hailpinn_torch PRIVATE jet_kernel.cu)
  set_target_properties(hailpinn_torch PROPERTIES CUDA_STANDARD 17 CUDA_RUNTIME_LIBRARY Shared)
  target_link_libraries(hailpinn_torch PUBLIC CUDA::cudart)
  target_compile_definitions(hailpinn_torch PRIVATE HAILPINN_CUDA)
  target_compile_definitions(hailpinn_device PUBLIC HAILPINN_CUDA)
endif()
