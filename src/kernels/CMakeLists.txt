hailpinn_layer(kernels PUBLIC Eigen3::Eigen)
