hailpinn_layer(campaign
  EXCEPT mpi_transport
  USES tasks
  PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

# Loading MPI takes longer than most commands, so it is a module that only a launched run opens.
add_library(hailpinn_mpi MODULE mpi_transport.cpp)
target_include_directories(hailpinn_mpi PRIVATE ${PROJECT_BINARY_DIR}/include/campaign)
target_compile_definitions(hailpinn_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(hailpinn_mpi PRIVATE MPI::MPI_C)
