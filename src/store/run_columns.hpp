#pragma once

#include "store/hdf5_output.hpp"
#include "study/value.hpp"

namespace hailpinn {

// The one-dimensional columns of a group. A column takes the narrowest type that holds all its
// values.
class RunColumns {
 public:
  explicit RunColumns(int64_t count) : count_(count) {}

  void set(int64_t row, const std::string& name, const Value& value, const std::string& units = "");
  void write(ScaledGroup group) const;

 private:
  enum class Kind { flag, integer, number, text };
  struct Column {
    Kind kind = Kind::flag;
    std::string units;
    std::vector<double> numbers;  // NaN where absent
    std::vector<std::string> texts;
    std::map<int64_t, int64_t> large;  // integers that a double would round
  };

  int64_t count_;
  std::map<std::string, Column> columns_;
};

}  // namespace hailpinn
