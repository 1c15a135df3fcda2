# The program as users call it, checked with SciPy, h5py and xarray.
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME cli.${name} COMMAND Python3::Interpreter -B -m pytest ${script})
  set_tests_properties(cli.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
                       "HAILPINN=$<TARGET_FILE:hailpinn>;MPIRUN=${MPIEXEC_EXECUTABLE}")
endforeach()

# test_install.py builds it against an installation. This lists it for clang-tidy.
add_executable(bounce EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/find-package/bounce.cpp)
target_link_libraries(bounce PRIVATE hailpinn_core)
