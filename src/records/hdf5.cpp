// HDF5: the longest one-dimensional numeric datasets, in any group, become the columns.

#include <highfive/H5File.hpp>
#include <highfive/H5Utility.hpp>
#include <limits>

#include "base/format.hpp"
#include "records/columns.hpp"
#include "records/formats.hpp"
#include "records/hdf5_guard.hpp"
#include "records/settings.hpp"

namespace hailpinn::records {
namespace {

bool is_numeric(const HighFive::DataType& type) {
  return type.getClass() == HighFive::DataTypeClass::Float ||
         type.getClass() == HighFive::DataTypeClass::Integer;
}

// Soft and external links are not followed, so nothing is read twice or from another file.
std::vector<std::string> dataset_names(const HighFive::File& file) {
  std::vector<std::string> names;
  const auto collect = [](hid_t, const char* name, const H5L_info_t* link, void* to) -> herr_t {
    if (link->type == H5L_TYPE_HARD) static_cast<decltype(names)*>(to)->emplace_back(name);
    return 0;
  };
  if (H5Lvisit(file.getId(), H5_INDEX_NAME, H5_ITER_INC, collect, &names) < 0) {
    throw HighFive::FileException("its groups cannot be listed");
  }
  std::erase_if(names, [&](const std::string& name) {
    return file.getObjectType(name) != HighFive::ObjectType::Dataset;
  });
  return names;
}

// The one number of an attribute or dataset.
std::optional<double> scalar_of(const auto& holder) {
  if (holder.getSpace().getElementCount() != 1 || !is_numeric(holder.getDataType())) return {};
  double value = 0;
  holder.read_raw(&value);
  return value;
}

void add_setting(const std::string& key, const auto& holder, std::vector<HeaderSetting>& settings) {
  if (const auto value = scalar_of(holder)) settings.push_back({key, {formatted("{}", *value)}});
}

void add_attributes(const auto& object, std::vector<HeaderSetting>& settings) {
  for (const auto& key : object.listAttributeNames()) {
    add_setting(key, object.getAttribute(key), settings);
  }
}

std::string leaf_of(const std::string& name) { return name.substr(name.rfind('/') + 1); }

Column read_column(const HighFive::DataSet& dataset, const std::string& name,
                   const std::string& place) {
  Column column = named_column(leaf_of(name), 0);
  column.name = name;
  for (const char* key : {"unit", "units"}) {
    if (!dataset.hasAttribute(key)) continue;
    const auto attribute = dataset.getAttribute(key);
    if (attribute.getDataType().getClass() != HighFive::DataTypeClass::String) continue;
    const auto unit = attribute.read<std::string>();
    state_unit(column, std::string_view(unit).substr(0, unit.find('\0')), place);
  }
  column.values.resize(dataset.getElementCount());
  dataset.read_raw(column.values.data());

  // The netCDF conventions for packed and missing values, which xarray writes.
  const auto number = [&](const char* key) {
    return dataset.hasAttribute(key) ? scalar_of(dataset.getAttribute(key)) : std::nullopt;
  };
  const auto fill = number("_FillValue");
  const double scale = number("scale_factor").value_or(1);
  const double offset = number("add_offset").value_or(0);
  for (double& value : column.values) {
    value = value == fill ? std::numeric_limits<double>::quiet_NaN() : value * scale + offset;
  }
  return column;
}

Table read_datasets(const std::filesystem::path& path) {
  const Hdf5Guard guard(path);
  const HighFive::File file(path.string(), HighFive::File::ReadOnly);
  std::vector<HeaderSetting> settings;
  add_attributes(file, settings);
  const std::vector<std::string> names = dataset_names(file);
  std::vector<std::string> longest;
  size_t rows = 2;
  for (const std::string& name : names) {
    const auto dataset = file.getDataSet(name);
    add_setting(leaf_of(name), dataset, settings);
    // An N x 1 or 1 x N matrix is a vector too.
    const size_t size = dataset.getElementCount();
    if (size < rows || !is_numeric(dataset.getDataType()) ||
        std::ranges::max(dataset.getDimensions()) != size) {
      continue;
    }
    if (size > rows) longest.clear();
    rows = size;
    longest.push_back(name);
  }
  if (longest.empty()) {
    refuse(path, 0, "no one-dimensional numeric dataset; store each channel as its own");
  }
  check_size(path, longest.size(), rows);
  guard.allow(longest.size() * rows * sizeof(double));

  Table table{.path = path, .layout = "HDF5"};
  if (names.size() > longest.size()) {
    table.layout += formatted("; {} of {} datasets left out as shorter or no vector of numbers",
                              names.size() - longest.size(), names.size());
  }
  for (const std::string& name : longest) {
    const auto dataset = file.getDataSet(name);
    add_attributes(dataset, settings);
    table.columns.push_back(read_column(dataset, name, path.string()));
  }
  apply_settings(settings, {}, table);
  return table;
}

}  // namespace

bool is_hdf5(std::string_view bytes) {
  // The signature follows a user block, if there is one.
  for (size_t at = 0; at < bytes.size(); at = std::max<size_t>(512, 2 * at)) {
    if (bytes.substr(at).starts_with("\x89HDF\r\n\x1a\n")) return true;
  }
  return false;
}

Table read_hdf5(const std::filesystem::path& path) {
  const HighFive::SilenceHDF5 quiet;
  try {
    return read_datasets(path);
  } catch (const HighFive::Exception& error) {
    refuse(path, 0, formatted("cannot be read as HDF5: {}", error.what()));
  }
}

}  // namespace hailpinn::records
