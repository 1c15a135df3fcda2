#pragma once

// Results as bytes, for the journal and for messages between ranks.

#include <boost/archive/binary_iarchive.hpp>
#include <boost/archive/binary_oarchive.hpp>
#include <boost/serialization/std_variant.hpp>
#include <boost/serialization/string.hpp>
#include <boost/serialization/vector.hpp>
#include <sstream>

#include "store/results_file.hpp"

namespace hailpinn {

template <class Archive, class... Members>
void members(Archive& archive, Members&... each) {
  (archive & ... & each);
}

void serialize(auto& archive, Range& x, unsigned) { members(archive, x.from, x.to); }
void serialize(auto& archive, Field& x, unsigned) { members(archive, x.name, x.value, x.units); }
void serialize(auto& archive, Axis& x, unsigned) { members(archive, x.name, x.size, x.labels); }
void serialize(auto& archive, Array& x, unsigned) {
  members(archive, x.path, x.axes, x.values, x.units, x.whole);
}
void serialize(auto& archive, Result& x, unsigned) {
  members(archive, x.run, x.task, x.status, x.message, x.seconds, x.settings, x.fields, x.arrays,
          x.rank);
}
void serialize(auto& archive, Finished& x, unsigned) {
  members(archive, x.result, x.key, x.host, x.started, x.device, x.batch);
}

inline constexpr unsigned kBare = boost::archive::no_header | boost::archive::no_codecvt;

template <class T>
std::string to_bytes(const T& value) {
  std::stringbuf buffer;
  boost::archive::binary_oarchive(buffer, kBare) << value;
  return std::move(buffer).str();
}

template <class T>
T from_bytes(std::string bytes) {
  std::stringbuf buffer(std::move(bytes));
  T value;
  boost::archive::binary_iarchive(buffer, kBare) >> value;
  return value;
}

}  // namespace hailpinn
