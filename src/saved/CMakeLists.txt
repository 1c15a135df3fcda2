hailpinn_layer(saved USES formula operators PRIVATE HighFive::HighFive)
