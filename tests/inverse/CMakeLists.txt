hailpinn_test(inverse impact_test.cpp measured_test.cpp oscillator_test.cpp diagnosis_test.cpp parts_test.cpp
              discover_test.cpp learned_test.cpp two_phase_test.cpp uncertainty_test.cpp)
target_link_libraries(inverse_tests PRIVATE hailpinn_records)
