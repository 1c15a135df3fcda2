hailpinn_test(base bytes_test.cpp numerics_test.cpp)
