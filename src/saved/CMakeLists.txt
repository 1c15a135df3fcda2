hailpinn_layer(saved USES operators store)
