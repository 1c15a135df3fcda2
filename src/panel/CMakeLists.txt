hailpinn_layer(panel USES kernels physics)
