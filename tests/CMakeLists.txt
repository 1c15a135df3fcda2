find_package(GTest REQUIRED CONFIG)
include(GoogleTest)
hailpinn_headers(test <gmock/gmock.h>)
target_link_libraries(test_headers PRIVATE GTest::gmock)

# hailpinn_test(LAYER SOURCES...) builds LAYER_tests against that layer.
function(hailpinn_test layer)
  add_executable(${layer}_tests ${ARGN})
  set_target_properties(${layer}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                  ${CMAKE_CURRENT_BINARY_DIR})
  hailpinn_compile_as(${layer}_tests test)
  target_include_directories(${layer}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${layer}_tests PRIVATE hailpinn_${layer} GTest::gmock GTest::gtest_main)
  target_compile_definitions(${layer}_tests PRIVATE HAILPINN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  gtest_discover_tests(${layer}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

if(HAILPINN_CORE_ONLY)
  # Its tests read records. Those of `device` run its recipes too.
  list(REMOVE_ITEM layers inverse)
else()
  list(APPEND layers postproc fuzz)
  add_test(NAME architecture COMMAND Python3::Interpreter -B -m pytest
                                     ${CMAKE_CURRENT_SOURCE_DIR}/test_architecture.py)
endif()
foreach(layer ${layers})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${layer})
    add_subdirectory(${layer})
  endif()
endforeach()
