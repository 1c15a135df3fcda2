hailpinn_layer(forward
  SOURCES curve_table.cpp error_estimate.cpp frame.cpp guide.cpp marching.cpp predictor.cpp scoring.cpp surrogate.cpp
          train.cpp whole_window.cpp window_problem.cpp
  USES learn physics)
