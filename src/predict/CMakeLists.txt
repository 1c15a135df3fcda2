hailpinn_layer(predict USES saved)
