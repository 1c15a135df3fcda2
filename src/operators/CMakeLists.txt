hailpinn_layer(operators
  SOURCES
    course.cpp
    deeponet.cpp
    deeponet_training.cpp
    fourier_operator.cpp
    fourier_start.cpp
    fourier_training.cpp
    law_family.cpp
    linear_fit.cpp
    linear_oscillator.cpp
    load_prediction.cpp
    measured_loads.cpp
    random_loads.cpp
    scaled_impact.cpp
    trunk.cpp
  USES device forward)
