hailpinn_layer(io
  SOURCES
    additions.cpp
    array_store.cpp
    checkpoint_folder.cpp
    decision_keys.cpp
    deeponet_arrays.cpp
    envelope.cpp
    file.cpp
    fourier_arrays.cpp
    identify_keys.cpp
    input_files.cpp
    journal.cpp
    keys.cpp
    law_arrays.cpp
    load_operator_keys.cpp
    model_arrays.cpp
    network_arrays.cpp
    result.cpp
    results_reader.cpp
    results_writer.cpp
    run_columns.cpp
    run_key.cpp
    saved_runs.cpp
    settings.cpp
    study.cpp
    study_file.cpp
    sweep_axes.cpp
    system_keys.cpp
    toml_checks.cpp
    toml_values.cpp
    train_keys.cpp
    value.cpp
  USES operators records
  PUBLIC Boost::serialization
  PRIVATE HighFive::HighFive hdf5::hdf5_hl tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json)
