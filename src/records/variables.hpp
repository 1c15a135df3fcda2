#pragma once

// Named arrays with attributes, as HDF5, netCDF-4 and MATLAB files hold them, and their table.

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "records/table.hpp"

namespace hailpinn::records {

// Something small that a file states: an attribute, a scalar or a string.
struct Fact {
  std::string owner;  // the name of a variable or group; "" for the file
  std::string key;
  std::vector<double> numbers;
  std::vector<std::string> texts;  // with neither numbers nor texts, it could not be read
  bool integer = false;
};

struct Variable {
  std::string name;                // with its groups, as in run/x
  std::vector<size_t> dimensions;  // the last one runs fastest
  bool single = false;             // stored in single precision
  int integer_bits = 0;            // 0 unless stored as integers
  // All of its values. The origin of `stamps` means nothing, and may be moved to keep their digits.
  std::function<std::vector<double>(bool stamps)> read;
};

struct Contents {
  std::vector<Variable> variables;  // real numbers, two or more each
  std::vector<Fact> facts;
  size_t count = 0;  // of all variables, whatever they hold
};

inline std::string leaf_of(const std::string& name) { return name.substr(name.rfind('/') + 1); }

inline std::string group_of(const std::string& name) {
  const size_t cut = name.rfind('/');
  return cut == std::string::npos ? "" : name.substr(0, cut);
}

inline std::string member_of(const std::string& group, const std::string& leaf) {
  return group.empty() ? leaf : group + '/' + leaf;
}

// The longest vectors and narrow matrices become the columns. `noun` is the format's word for them.
Table table_of_variables(const std::filesystem::path& path, const Contents& contents,
                         std::string_view format, std::string_view noun);

}  // namespace hailpinn::records
