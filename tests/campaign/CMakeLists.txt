hailpinn_test(campaign batching_test.cpp checkpoint_test.cpp dispatcher_test.cpp
              own_task_test.cpp)

# For bench/campaign.py.
add_executable(dispatch_rate EXCLUDE_FROM_ALL dispatch_rate.cpp)
target_link_libraries(dispatch_rate PRIVATE hailpinn_campaign)
add_dependencies(dispatch_rate hailpinn_mpi)
