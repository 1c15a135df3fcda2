hailpinn_test(records binary_test.cpp clipping_test.cpp delimited_test.cpp record_test.cpp
              shared_data_test.cpp units_test.cpp encoding_test.cpp)
target_link_libraries(records_tests PRIVATE HighFive::HighFive)
