# What `cmake --install` and CPack put in place. docs/building.md has the layout.
include(CMakePackageConfigHelpers)
include(${CMAKE_CURRENT_LIST_DIR}/vector_width.cmake)
set(staged ${PROJECT_BINARY_DIR}/staged)

# The core is every layer that knows no files, MPI or terminal.
set(core ${layers})
list(REMOVE_ITEM core records study store formula saved predict tasks campaign cli)
add_library(hailpinn_core INTERFACE)
foreach(layer ${core})
  target_link_libraries(hailpinn_core INTERFACE hailpinn_${layer})
  install(DIRECTORY src/${layer} DESTINATION include/hailpinn FILES_MATCHING PATTERN *.hpp)
endforeach()
set(needed -fopenmp-simd $<$<BOOL:${HAILPINN_ARCH}>:-march=${HAILPINN_ARCH}>)
foreach(name ${core} core)
  set_property(TARGET hailpinn_${name} PROPERTY EXPORT_NAME ${name})
  target_compile_features(hailpinn_${name} INTERFACE $<INSTALL_INTERFACE:cxx_std_23>)
  target_compile_options(hailpinn_${name} INTERFACE
                         "$<INSTALL_INTERFACE:$<$<COMPILE_LANGUAGE:CXX>:${needed}>>")
  install(TARGETS hailpinn_${name} EXPORT hailpinnTargets DESTINATION lib
          INCLUDES DESTINATION include/hailpinn)
endforeach()
hailpinn_vector_width(vector_width "${HAILPINN_ARCH}")
configure_file(cmake/hailpinnConfig.cmake.in ${staged}/hailpinnConfig.cmake @ONLY)
write_basic_package_version_file(${staged}/hailpinnConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)
install(EXPORT hailpinnTargets NAMESPACE hailpinn:: DESTINATION lib/cmake/hailpinn)
install(FILES ${staged}/hailpinnConfig.cmake ${staged}/hailpinnConfigVersion.cmake
              cmake/vector_width.cmake DESTINATION lib/cmake/hailpinn)
install(FILES LICENSE DESTINATION share/hailpinn)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_SOURCE_IGNORE_FILES "${PROJECT_SOURCE_DIR}/([.](git|env|tools|torch)|build[^/]*)(/|$)")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)

if(HAILPINN_CORE_ONLY)
  return()
endif()

# .env may be a link that goes with the checkout, so the folders are named by their real paths.
set(library_folders)
foreach(prefix ${CMAKE_PREFIX_PATH})
  file(REAL_PATH ${prefix} prefix)
  list(APPEND library_folders ${prefix}/lib)
endforeach()
cmake_path(GET MPIEXEC_EXECUTABLE PARENT_PATH mpi_folder)
file(REAL_PATH "${mpi_folder}" mpi_folder)

# The program finds its modules and postproc/ beside itself, so bin/ has only a link to it.
foreach(layer ${layers})
  get_directory_property(targets DIRECTORY src/${layer} BUILDSYSTEM_TARGETS)
  foreach(target ${targets})
    get_target_property(type ${target} TYPE)
    if(type MATCHES "EXECUTABLE|MODULE|SHARED")
      set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN;${library_folders}"
                                                 INSTALL_RPATH_USE_LINK_PATH ON)
      install(TARGETS ${target} DESTINATION libexec/hailpinn)
    endif()
  endforeach()
endforeach()
file(CREATE_LINK ../libexec/hailpinn/hailpinn ${staged}/hailpinn SYMBOLIC)
file(CREATE_LINK ../../share/hailpinn/postproc ${staged}/postproc SYMBOLIC)
install(FILES ${staged}/hailpinn DESTINATION bin)
install(FILES ${staged}/postproc DESTINATION libexec/hailpinn)

install(DIRECTORY docs examples inputs jobs postproc DESTINATION share/hailpinn
        USE_SOURCE_PERMISSIONS
        REGEX "/(__pycache__|build|[.][^/]*|[^/]*[.](egg-info|h5|h5[.][^/]*))$" EXCLUDE)
install(PROGRAMS scripts/mpirun-local DESTINATION share/hailpinn/scripts)
install(FILES README.md CHANGELOG.md DESTINATION share/hailpinn)
configure_file(cmake/installed.sh.in ${staged}/installed.sh @ONLY)
install(FILES ${staged}/installed.sh DESTINATION share/hailpinn/jobs)
cmake_path(GET python_folder PARENT_PATH environment)
install(CODE "message(STATUS [[hailpinn needs ${environment} to stay where it is]])")
