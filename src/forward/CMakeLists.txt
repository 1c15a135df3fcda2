hailpinn_layer(forward USES learn physics)
