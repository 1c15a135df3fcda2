hailpinn_layer(operators USES device forward)
