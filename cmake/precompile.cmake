# Parsing the standard library and Eigen is half the work of most files, so it is done once.
add_library(hailpinn_headers OBJECT ${CMAKE_CURRENT_LIST_DIR}/empty.cpp)
target_link_libraries(hailpinn_headers PRIVATE Eigen3::Eigen)
target_precompile_headers(hailpinn_headers PRIVATE
  <algorithm> <chrono> <cmath> <filesystem> <functional> <map> <memory> <numeric> <optional> <set>
  <span> <string> <variant> <vector> <Eigen/Core>)

# The target must have the project's own compiler options. With the sanitisers, some do not.
function(hailpinn_precompile target)
  if(NOT HAILPINN_SANITISE)
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)
    target_precompile_headers(${target} REUSE_FROM hailpinn_headers)
  endif()
endfunction()
