hailpinn_layer(estimation USES learn)
