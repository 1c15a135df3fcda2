hailpinn_layer(campaign
  SOURCES
    assess_results.cpp
    assess_setup.cpp
    assess_task.cpp
    batching.cpp
    campaign.cpp
    deeponet_task.cpp
    design_task.cpp
    discover_results.cpp
    dispatcher.cpp
    farm.cpp
    identify_results.cpp
    identify_setup.cpp
    identify_task.cpp
    launch.cpp
    load_operator_task.cpp
    load_setup.cpp
    load_records_task.cpp
    merge.cpp
    outcome_report.cpp
    publisher.cpp
    recipe_setup.cpp
    simulate_task.cpp
    system_setup.cpp
    task.cpp
    train_task.cpp
    work.cpp
    work_bytes.cpp
  USES decision io
  PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_property(SOURCE task.cpp PROPERTY COMPILE_DEFINITIONS HAILPINN_TORCH=$<BOOL:${HAILPINN_TORCH}>)

# Loading MPI takes longer than most commands, so it is a module that only a launched run opens.
add_library(hailpinn_mpi MODULE mpi_transport.cpp)
target_include_directories(hailpinn_mpi PRIVATE ${PROJECT_BINARY_DIR}/include/campaign)
target_compile_definitions(hailpinn_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(hailpinn_mpi PRIVATE MPI::MPI_C)
