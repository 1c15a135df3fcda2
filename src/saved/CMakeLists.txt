hailpinn_layer(saved USES operators store PRIVATE HighFive::HighFive)
