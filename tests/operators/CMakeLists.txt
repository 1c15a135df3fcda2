hailpinn_test(operators course_test.cpp deeponet_test.cpp fourier_test.cpp)
target_link_libraries(operators_tests PRIVATE hailpinn_torch)
