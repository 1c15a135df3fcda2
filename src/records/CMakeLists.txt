hailpinn_layer(records
  SOURCES cells.cpp clipping.cpp columns.cpp delimited.cpp describe.cpp hdf5.cpp hdf5_guard.cpp
          number_list.cpp record_source.cpp
          settings.cpp table.cpp text_header.cpp text_layout.cpp uff.cpp units.cpp
          encoding.cpp formats.cpp gzip.cpp matlab.cpp signatures.cpp uff_units.cpp
          variable_units.cpp variables.cpp workbook.cpp xlsx.cpp zipped_xml.cpp
  USES base
  PRIVATE EXPAT::EXPAT HighFive::HighFive Iconv::Iconv matio::matio minizip::minizip rt ZLIB::ZLIB)
