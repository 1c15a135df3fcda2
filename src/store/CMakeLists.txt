hailpinn_layer(store
  USES records study
  PRIVATE HighFive::HighFive hdf5::hdf5_hl nlohmann_json::nlohmann_json)
