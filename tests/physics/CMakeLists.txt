hailpinn_test(physics force_network_test.cpp law_test.cpp solver_test.cpp)
