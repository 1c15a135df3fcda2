hailpinn_test(predict predict_test.cpp)
