hailpinn_layer(inverse USES learn physics)
