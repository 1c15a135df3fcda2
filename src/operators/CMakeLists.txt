hailpinn_layer(operators
  SOURCES
    course.cpp
    fourier_operator.cpp
    fourier_start.cpp
    fourier_training.cpp
    linear_fit.cpp
    linear_oscillator.cpp
    load_prediction.cpp
    measured_loads.cpp
    random_loads.cpp
  USES device forward)
