add_custom_target(benchmarks)

add_executable(bench_kernels EXCLUDE_FROM_ALL kernels.cpp)
target_link_libraries(bench_kernels PRIVATE hailpinn_learn)
add_dependencies(benchmarks bench_kernels)

if(NOT HAILPINN_CORE_ONLY)
  add_executable(bench_prediction EXCLUDE_FROM_ALL prediction.cpp)
  target_link_libraries(bench_prediction PRIVATE hailpinn_forward)
  add_executable(bench_law_operator EXCLUDE_FROM_ALL law_operator.cpp)
  target_link_libraries(bench_law_operator PRIVATE hailpinn_saved)
  add_dependencies(benchmarks bench_law_operator bench_prediction)
endif()

if(HAILPINN_TORCH)
  add_executable(bench_throughput throughput.cpp)
  target_link_libraries(bench_throughput PRIVATE hailpinn_device hailpinn_forward hailpinn_torch)
  add_dependencies(benchmarks bench_throughput)
endif()
