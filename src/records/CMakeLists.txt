hailpinn_layer(records
  USES base
  PRIVATE EXPAT::EXPAT HighFive::HighFive Boost::headers matio::matio minizip::minizip rt ZLIB::ZLIB)
