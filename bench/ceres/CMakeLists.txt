# A peer of the benchmark, built apart from hailpinn by bench/identify.py.
cmake_minimum_required(VERSION 4.4)
project(ceres_fit C CXX)

find_package(Ceres REQUIRED)
add_executable(ceres_fit ceres_fit.cpp)
target_compile_features(ceres_fit PRIVATE cxx_std_23)
# Eigen's heap alignment must stay that of the Ceres library, whatever the instruction set.
target_compile_options(ceres_fit PRIVATE -O3 -march=native -fno-math-errno)
target_compile_definitions(ceres_fit PRIVATE EIGEN_MAX_ALIGN_BYTES=16)
target_link_libraries(ceres_fit PRIVATE Ceres::ceres)
