// HDF5, and so netCDF-4 and MATLAB 7.3: the datasets of every group, with their attributes.

#include <hdf5.h>

#include <cmath>
#include <highfive/H5File.hpp>
#include <highfive/H5Utility.hpp>
#include <limits>

#include "records/cells.hpp"
#include "records/encoding.hpp"
#include "records/formats.hpp"
#include "records/hdf5_guard.hpp"
#include "records/variables.hpp"

namespace hailpinn::records {
namespace {

using HighFive::DataTypeClass;

// A longer list is no unit or setting.
constexpr size_t kLongestFact = 256;

bool is_numeric(const HighFive::DataType& type) {
  return type.getClass() == DataTypeClass::Float || type.getClass() == DataTypeClass::Integer;
}

// A type that the library has made for us to close.
struct OwnedType : HighFive::DataType {
  explicit OwnedType(hid_t id) : DataType(id) {}
};

// Soft and external links are not followed, so nothing is read twice or from another file.
std::vector<std::string> object_names(const HighFive::File& file) {
  std::vector<std::string> names;
  const auto collect = [](hid_t, const char* name, const H5L_info_t* link, void* to) -> herr_t {
    // MATLAB keeps the insides of cells and objects apart, under names that mean nothing.
    const std::string_view text = name;
    const bool inner = text.starts_with("#refs#") || text.starts_with("#subsystem#");
    if (link->type == H5L_TYPE_HARD && !inner)
      static_cast<decltype(names)*>(to)->emplace_back(name);
    return 0;
  };
  if (H5Lvisit(file.getId(), H5_INDEX_NAME, H5_ITER_INC, collect, &names) < 0) {
    throw HighFive::FileException("its groups cannot be listed");
  }
  return names;
}

std::vector<std::string> texts_of(const auto& holder, size_t count) {
  const HighFive::DataType type = holder.getDataType();
  std::vector<std::string> texts;
  if (type.isVariableStr()) {
    std::vector<char*> pointers(count);
    holder.read_raw(pointers.data(), type);
    for (char* text : pointers) {
      texts.emplace_back(text ? text : "");
      H5free_memory(text);
    }
  } else if (const size_t size = type.getSize(); size <= kMostLineBytes) {
    std::string all(count * size, '\0');
    holder.read_raw(all.data(), type);
    for (size_t i = 0; i < count; ++i) texts.push_back(all.substr(i * size, size));
  }
  for (std::string& text : texts) text = to_utf8(trim(text.c_str()));
  return texts;
}

// From an attribute or a dataset.
Fact fact_of(const std::string& owner, const std::string& key, const auto& holder) {
  Fact fact{owner, to_utf8(key)};
  const size_t count = holder.getSpace().getElementCount();
  const HighFive::DataType type = holder.getDataType();
  if (count == 0) {
    fact.texts = {""};
  } else if (count <= kLongestFact && is_numeric(type)) {
    fact.integer = type.getClass() == DataTypeClass::Integer;
    fact.numbers.resize(count);
    holder.read_raw(fact.numbers.data());
  } else if (count <= kLongestFact && type.getClass() == DataTypeClass::String) {
    fact.texts = texts_of(holder, count);
  }
  return fact;
}

// Nanoseconds since 1970 have more digits than a double, and so are counted from the first.
std::vector<double> read_stamps(const HighFive::DataSet& dataset) {
  constexpr int64_t kNotATime = std::numeric_limits<int64_t>::min();
  std::vector<int64_t> stamps(dataset.getElementCount());
  dataset.read_raw(stamps.data());
  const int64_t origin = stamps[0] > int64_t{1} << 53 ? stamps[0] : 0;
  std::vector<double> values;
  values.reserve(stamps.size());
  for (const int64_t stamp : stamps) {
    values.push_back(
        stamp == kNotATime ? NAN : static_cast<double>(static_cast<long double>(stamp) - origin));
  }
  return values;
}

class Hdf5Reader {
 public:
  Hdf5Reader(const HighFive::File& file, const Hdf5Guard& guard) : guard_(guard) {
    add_attributes("", file);
    for (const std::string& name : object_names(file)) {
      const HighFive::ObjectType kind = file.getObjectType(name);
      if (kind == HighFive::ObjectType::Group) add_attributes(to_utf8(name), file.getGroup(name));
      if (kind == HighFive::ObjectType::Dataset) add_dataset(to_utf8(name), file.getDataSet(name));
    }
  }

  const Contents& contents() const { return contents_; }

 private:
  void add_attributes(const std::string& name, const auto& object) {
    for (const auto& key : object.listAttributeNames()) {
      contents_.facts.push_back(fact_of(name, key, object.getAttribute(key)));
    }
  }

  static std::string text_attribute(const HighFive::DataSet& dataset, const std::string& key) {
    if (!dataset.hasAttribute(key)) return "";
    const Fact fact = fact_of("", key, dataset.getAttribute(key));
    return fact.texts.empty() ? "" : fact.texts[0];
  }

  void add_dataset(const std::string& name, const HighFive::DataSet& dataset) {
    // netCDF keeps a dataset with no values for a dimension that has no coordinate.
    if (text_attribute(dataset, "NAME").starts_with("This is a netCDF dimension but not")) return;
    ++contents_.count;
    add_attributes(name, dataset);
    const HighFive::DataType type = dataset.getDataType();
    const size_t count = dataset.getElementCount();
    Fact fact{group_of(name), leaf_of(name)};
    if (dataset.hasAttribute("MATLAB_empty")) {
      fact.texts = {""};
    } else if (dataset.hasAttribute("MATLAB_object_decode")) {
      // Its numbers only point into MATLAB's own store.
    } else if (text_attribute(dataset, "MATLAB_class") == "char") {
      if (count <= kLongestFact) fact.texts = {matlab_text(dataset)};
    } else if (count > 1 && is_numeric(type)) {
      return add_variable(name, dataset, type, "");
    } else if (count > 1 && type.getClass() == DataTypeClass::Compound) {
      return add_fields(name, dataset);
    } else {
      fact = fact_of(fact.owner, fact.key, dataset);
    }
    contents_.facts.push_back(std::move(fact));
  }

  static std::string matlab_text(const HighFive::DataSet& dataset) {
    std::vector<uint16_t> letters(dataset.getElementCount());
    dataset.read_raw(letters.data());
    return from_utf16({reinterpret_cast<const char*>(letters.data()), 2 * letters.size()},
                      std::endian::native);
  }

  // A table, such as a structured array of NumPy. A complex number is stored as one too.
  void add_fields(const std::string& name, const HighFive::DataSet& dataset) {
    const HighFive::DataType type = dataset.getDataType();
    for (int i = 0; i < H5Tget_nmembers(type.getId()); ++i) {
      const std::unique_ptr<char, herr_t (*)(void*)> field(H5Tget_member_name(type.getId(), i),
                                                           H5free_memory);
      if (!field ||
          (i == 0 && one_of(field.get(), {"r", "real"}) && H5Tget_nmembers(type.getId()) == 2))
        return;
      const OwnedType member(H5Tget_member_type(type.getId(), i));
      if (!is_numeric(member)) continue;
      ++contents_.count;
      add_variable(member_of(name, to_utf8(field.get())), dataset, member, field.get());
    }
    --contents_.count;
  }

  void add_variable(const std::string& name, const HighFive::DataSet& dataset,
                    const HighFive::DataType& type, const std::string& field) {
    const bool integer = type.getClass() == DataTypeClass::Integer;
    const auto read = [dataset, field, integer, &guard = guard_](bool stamps) {
      guard.allow(dataset.getElementCount() *
                  std::max(sizeof(double), dataset.getDataType().getSize()));
      if (stamps && integer && field.empty()) return read_stamps(dataset);
      std::vector<double> values(dataset.getElementCount());
      if (field.empty()) {
        dataset.read_raw(values.data());
      } else {
        dataset.read_raw(values.data(),
                         HighFive::CompoundType({{field, HighFive::create_datatype<double>()}}));
      }
      return values;
    };
    contents_.variables.push_back({name, dataset.getDimensions(), !integer && type.getSize() == 4,
                                   integer ? static_cast<int>(8 * type.getSize()) : 0, read});
  }

  const Hdf5Guard& guard_;
  Contents contents_;
};

// The usual driver resolves a link to its target, and a file in memory has none.
struct ReadWhole {
  void apply(hid_t list) const { H5Pset_fapl_core(list, 1 << 20, false); }
};

}  // namespace

bool is_hdf5(std::string_view bytes) {
  // The signature follows a user block, if there is one.
  for (size_t at = 0; at < bytes.size(); at = std::max<size_t>(512, 2 * at)) {
    if (bytes.substr(at).starts_with("\x89HDF\r\n\x1a\n")) return true;
  }
  return false;
}

Table read_hdf5(const std::filesystem::path& path, const std::filesystem::path& file) {
  const HighFive::SilenceHDF5 quiet;
  try {
    const Hdf5Guard guard(path);
    guard.allow(file_size(file));
    HighFive::FileAccessProps access;
    if (file != path) access.add(ReadWhole{});
    const HighFive::File opened(file.string(), HighFive::File::ReadOnly, access);
    return table_of_variables(path, Hdf5Reader(opened, guard).contents(), "HDF5", "dataset");
  } catch (const HighFive::Exception& error) {
    refuse(path, 0, "cannot be read as HDF5: {}", error.what());
  }
}

}  // namespace hailpinn::records
