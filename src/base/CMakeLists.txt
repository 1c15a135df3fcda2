hailpinn_layer(base PRIVATE Eigen3::Eigen)

set(version ${PROJECT_VERSION})
set(git_log ${PROJECT_SOURCE_DIR}/.git/logs/HEAD)
if(EXISTS ${git_log})
  execute_process(COMMAND git rev-parse --short HEAD WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE)
  string(APPEND version "+${commit}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${git_log})
endif()
set_property(SOURCE version.cpp PROPERTY COMPILE_DEFINITIONS HAILPINN_VERSION="${version}")
