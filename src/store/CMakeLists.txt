hailpinn_layer(store
  USES records study
  PUBLIC Boost::serialization
  PRIVATE HighFive::HighFive hdf5::hdf5_hl nlohmann_json::nlohmann_json)
