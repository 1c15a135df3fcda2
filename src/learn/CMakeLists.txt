hailpinn_layer(learn USES base kernels)
