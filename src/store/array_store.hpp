#pragma once

#include <optional>
#include <span>

#include "store/hdf5_output.hpp"
#include "store/result.hpp"

namespace hailpinn {

// Where a run's entries lie along the file's axis, which has these labels.
std::vector<size_t> positions(const Axis& axis, std::span<const std::string> labels);

// Visits in order where a run's values lie in a block of rows. `axes` has their positions, and
// `extents` the block's sizes along them.
void for_each_place(size_t row, std::span<const std::vector<size_t>> axes, const size_t* extents,
                    const auto& visit) {
  if (axes.empty()) return visit(row);
  for (const size_t i : axes[0]) {
    const size_t place = row * extents[0] + i;
    axes.size() == 1 ? visit(place) : for_each_place(place, axes.subspan(1), extents + 1, visit);
  }
}

// Stacks the arrays of all runs along a leading `run` axis, padded with NaN. It sees every run
// twice: first to learn the extents, then to write.
class ArrayStore {
 public:
  void survey(const std::vector<Array>& arrays);
  void create(HighFive::File& file, const std::vector<int64_t>& runs);
  void write(size_t row, const std::vector<Array>& arrays);
  void finish();

 private:
  struct Stack {
    std::vector<std::string> axes;
    std::string units;
    double padding = 0;
    std::optional<HighFive::DataSet> dataset;
    std::vector<size_t> shape;  // of a block, the rows first
    size_t first_row = 0;
    std::vector<double> block;  // empty if nothing is waiting
  };
  struct Group {
    std::map<std::string, Axis> axes;
    std::map<std::string, Stack> stacks;
  };

  void flush(Stack& stack) const;

  std::map<std::string, Group> groups_;
  size_t rows_ = 0;
};

}  // namespace hailpinn
