hailpinn_layer(records
  SOURCES cells.cpp clipping.cpp columns.cpp delimited.cpp describe.cpp hdf5.cpp hdf5_guard.cpp
          number_list.cpp record_source.cpp
          settings.cpp table.cpp text_header.cpp text_layout.cpp uff.cpp units.cpp
  USES base
  PRIVATE HighFive::HighFive rt)
