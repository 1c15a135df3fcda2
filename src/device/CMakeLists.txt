hailpinn_layer(device
  EXCEPT "soap|torch_.*"
  USES kernels physics
  PRIVATE Threads::Threads)

if(NOT HAILPINN_TORCH)
  return()
endif()

# Loading LibTorch takes longer than most commands, so the program opens this only when it must.
add_library(hailpinn_torch SHARED
  soap.cpp
  torch_descent.cpp
  torch_engine.cpp
  torch_learner.cpp
  torch_networks.cpp)
foreach(layer device kernels physics)
  target_include_directories(hailpinn_torch PRIVATE ${PROJECT_BINARY_DIR}/include/${layer})
endforeach()
target_link_libraries(hailpinn_torch PRIVATE torch Eigen3::Eigen)
# at::parallel_for is a template, and is serial without this.
target_link_libraries(hailpinn_torch PRIVATE OpenMP::OpenMP_CXX)

if(TARGET torch_cuda)
  target_sources(hailpinn_torch PRIVATE launch.cu)
  # The kernels read the force terms from their one table.
  set_property(SOURCE launch.cu PROPERTY COMPILE_OPTIONS --expt-relaxed-constexpr)
  set_target_properties(hailpinn_torch PROPERTIES CUDA_STANDARD 20 CUDA_RUNTIME_LIBRARY Shared)
  target_link_libraries(hailpinn_torch PUBLIC CUDA::cudart)
  target_compile_definitions(hailpinn_torch PRIVATE HAILPINN_CUDA)
  target_compile_definitions(hailpinn_device PUBLIC HAILPINN_CUDA)
endif()
