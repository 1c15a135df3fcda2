hailpinn_layer(study USES physics PRIVATE tomlplusplus::tomlplusplus)
