hailpinn_layer(decision USES inverse)
