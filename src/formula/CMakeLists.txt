hailpinn_layer(formula EXCEPT symengine_module USES physics store PRIVATE ${CMAKE_DL_LIBS})

# SymEngine brings LLVM, so it is a module that only a typed law opens.
add_library(hailpinn_symengine MODULE symengine_module.cpp)
target_include_directories(hailpinn_symengine PRIVATE ${PROJECT_BINARY_DIR}/include/formula
  ${PROJECT_BINARY_DIR}/include/physics)
target_link_libraries(hailpinn_symengine PRIVATE symengine::symengine)
target_compile_options(hailpinn_symengine PRIVATE -O1 -Wno-cpp)  # its headers use <ciso646>
add_dependencies(hailpinn_formula hailpinn_symengine)
