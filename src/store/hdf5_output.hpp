#pragma once

// Datasets in the manner that netCDF readers expect: a dimension scale on every axis.

#include <hdf5.h>
#include <hdf5_hl.h>

#include <highfive/highfive.hpp>
#include <map>

namespace hailpinn {

class ScaledGroup {
 public:
  ScaledGroup(HighFive::File& file, const std::string& name, const std::vector<int64_t>& runs)
      : group_(file.createGroup(name)) {
    add_scale("run", runs);
  }

  template <class T>
  void add_scale(const std::string& name, const std::vector<T>& values) {
    const HighFive::DataSet scale =
        group_.createDataSet(name, values, for_column<T>(values.size()));
    check(H5DSset_scale(scale.getId(), name.c_str()));
    scales_.emplace(name, scale);
  }

  template <class T>
  HighFive::DataSet create(const std::string& name, const std::vector<std::string>& axes,
                           const std::string& units,
                           const HighFive::DataSetCreateProps& properties) {
    std::vector<size_t> shape;
    shape.reserve(axes.size());
    for (const auto& axis : axes) shape.push_back(scales_.at(axis).getElementCount());
    auto dataset = group_.createDataSet<T>(name, HighFive::DataSpace(shape), properties);
    for (unsigned i = 0; i < axes.size(); ++i) {
      check(H5DSattach_scale(dataset.getId(), scales_.at(axes[i]).getId(), i));
    }
    if (!units.empty()) dataset.createAttribute("units", units);
    return dataset;
  }

  template <class T>
  void add_column(const std::string& name, const std::string& units, const std::vector<T>& values) {
    create<T>(name, {"run"}, units, for_column<T>(values.size())).write(values);
  }

  // So that damaged numbers are an error to every reader.
  static HighFive::DataSetCreateProps checksummed(const std::vector<size_t>& chunk) {
    HighFive::DataSetCreateProps properties;
    properties.add(HighFive::Chunking(std::vector<hsize_t>(chunk.begin(), chunk.end())));
    check(H5Pset_fletcher32(properties.getId()));
    return properties;
  }

  static void check(herr_t status) {
    if (status < 0) throw HighFive::Exception("an HDF5 call failed");
  }

 private:
  // HDF5 has no checksum for text of variable length.
  template <class T>
  static HighFive::DataSetCreateProps for_column(size_t size) {
    return std::is_arithmetic_v<T> && size > 0 ? checksummed({size})
                                               : HighFive::DataSetCreateProps{};
  }

  HighFive::Group group_;
  std::map<std::string, HighFive::DataSet> scales_;
};

}  // namespace hailpinn
