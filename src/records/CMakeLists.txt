hailpinn_layer(records
  SOURCES cells.cpp clipping.cpp columns.cpp delimited.cpp describe.cpp encoding.cpp formats.cpp
          gzip.cpp hdf5.cpp hdf5_guard.cpp labview.cpp matlab.cpp number_list.cpp
          record_source.cpp rounding.cpp settings.cpp signatures.cpp stamps.cpp table.cpp
          text_header.cpp text_layout.cpp time_column.cpp uff.cpp uff_units.cpp units.cpp
          variable_units.cpp variables.cpp workbook.cpp xlsx.cpp zipped_xml.cpp
  USES base
  PRIVATE EXPAT::EXPAT HighFive::HighFive Boost::headers matio::matio minizip::minizip rt ZLIB::ZLIB)
