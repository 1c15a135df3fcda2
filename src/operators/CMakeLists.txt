hailpinn_layer(operators
  SOURCES
    course.cpp
  USES device forward)
