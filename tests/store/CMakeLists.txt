hailpinn_test(store journal_test.cpp)
