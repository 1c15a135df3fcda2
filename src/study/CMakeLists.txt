hailpinn_layer(study USES base PRIVATE tomlplusplus::tomlplusplus)
