hailpinn_layer(cli
  EXCEPT main
  USES campaign predict
  PUBLIC Boost::program_options)
cmake_path(GET Python3_EXECUTABLE FILENAME python)
set_property(SOURCE report_command.cpp PROPERTY COMPILE_DEFINITIONS
             HAILPINN_PYTHON="${python_folder}/${python}")
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/postproc ${PROJECT_BINARY_DIR}/postproc SYMBOLIC)

add_executable(hailpinn main.cpp)
target_link_libraries(hailpinn PRIVATE hailpinn_cli)
add_dependencies(hailpinn hailpinn_mpi)
if(HAILPINN_TORCH)
  add_dependencies(hailpinn hailpinn_torch)
endif()
