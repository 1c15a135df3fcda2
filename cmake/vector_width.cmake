# The widest vectors that -march=ARCH gives here. Eigen's alignment and the layout of the kernels'
# arrays follow from it, so all code in one program must agree on it.
function(hailpinn_vector_width result arch)
  list(TRANSFORM arch PREPEND -march=)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${arch} -dM -E -x c++ /dev/null
                  OUTPUT_VARIABLE macros)
  set(bits 128)
  if(macros MATCHES __AVX512F__)
    set(bits 512)
  elseif(macros MATCHES __AVX__)
    set(bits 256)
  endif()
  set(${result} ${bits} PARENT_SCOPE)
endfunction()
