hailpinn_layer(inverse USES estimation physics)
