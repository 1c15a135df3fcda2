# Parsing the standard library and Eigen is half the work of most files, so it is done once for each
# kind of target. Where there is no arithmetic, optimising further takes longer than it ever saves.
function(hailpinn_headers kind)
  add_library(${kind}_headers OBJECT ${PROJECT_SOURCE_DIR}/cmake/empty.cpp)
  target_link_libraries(${kind}_headers PRIVATE Eigen3::Eigen)
  hailpinn_optimise(${kind}_headers ${kind})
  target_precompile_headers(${kind}_headers PRIVATE
    <algorithm> <chrono> <cmath> <filesystem> <functional> <map> <memory> <numeric> <optional>
    <set> <span> <string> <variant> <vector> <Eigen/Core> ${ARGN})
endfunction()

function(hailpinn_optimise target kind)
  if(NOT kind STREQUAL numerical)
    target_compile_options(${target} PRIVATE -O$<NOT:$<BOOL:${HAILPINN_SANITISE}>>)
  endif()
  # These read the input, and guide the fuzzers. Their precompiled headers need the flag too.
  if(HAILPINN_SANITISE AND kind STREQUAL plain)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
endfunction()

function(hailpinn_compile_as target kind)
  hailpinn_optimise(${target} ${kind})
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)
  target_precompile_headers(${target} REUSE_FROM ${kind}_headers)
endfunction()

hailpinn_headers(numerical)
hailpinn_headers(plain)
set_property(TARGET plain_headers PROPERTY EXCLUDE_FROM_ALL ON)
