hailpinn_layer(physics USES base)
