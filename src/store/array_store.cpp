#include "store/array_store.hpp"

#include <algorithm>
#include <cmath>

namespace hailpinn {
namespace {

// Small arrays go out many runs at a time, as one chunk of up to this many values.
constexpr size_t kChunkValues = 16'384;

std::pair<std::string, std::string> split(const std::string& path) {
  const size_t slash = path.find('/');
  return {path.substr(0, slash), path.substr(slash + 1)};
}

}  // namespace

std::vector<size_t> positions(const Axis& axis, std::span<const std::string> labels) {
  std::vector<size_t> all(axis.size);
  for (size_t i = 0; i < all.size(); ++i)
    all[i] =
        axis.labels.empty() ? i : std::ranges::find(labels, axis.labels.at(i)) - labels.begin();
  return all;
}

void ArrayStore::survey(const std::vector<Array>& arrays) {
  for (const Array& array : arrays) {
    if (array.values.empty()) continue;
    const auto [group_name, name] = split(array.path);
    Group& group = groups_[group_name];
    Stack& stack = group.stacks[name];
    stack.axes = {"run"};
    stack.padding = array.whole ? -1 : NAN;
    if (stack.units.empty()) stack.units = array.units;
    if (stack.units.find(array.units) == std::string::npos) stack.units += " or " + array.units;
    size_t count = 1;
    for (const Axis& axis : array.axes) {
      Axis& whole = group.axes[axis.name];
      for (const auto& label : axis.labels) {
        if (std::ranges::count(whole.labels, label) == 0) whole.labels.push_back(label);
      }
      whole.size = std::max({whole.size, axis.size, whole.labels.size()});
      stack.axes.push_back(axis.name);
      count *= axis.size;
    }
    if (count != array.values.size()) throw std::logic_error(array.path + " does not fit its axes");
  }
}

void ArrayStore::create(HighFive::File& file, const std::vector<int64_t>& runs) {
  rows_ = runs.size();
  for (auto& [group_name, group] : groups_) {
    ScaledGroup scaled(file, group_name, runs);
    for (const auto& [name, axis] : group.axes) {
      const std::vector<size_t> index = positions({.size = axis.size}, {});
      axis.labels.empty() ? scaled.add_scale(name, std::vector<int64_t>(index.begin(), index.end()))
                          : scaled.add_scale(name, axis.labels);
    }
    for (auto& [name, stack] : group.stacks) {
      stack.shape = {1};
      for (const auto& axis : std::span(stack.axes).subspan(1))
        stack.shape.push_back(group.axes[axis].size);
      stack.shape[0] =
          std::clamp<size_t>(kChunkValues / HighFive::compute_total_size(stack.shape), 1, rows_);
      // Chunks that are never written take no room, so one large run does not swell the others.
      std::vector<size_t> chunk = stack.shape;
      while (HighFive::compute_total_size(chunk) > kChunkValues) {
        size_t& longest = *std::ranges::max_element(chunk);
        longest = (longest + 1) / 2;
      }
      const auto properties = ScaledGroup::checksummed(chunk);
      ScaledGroup::check(H5Pset_fill_value(properties.getId(), H5T_NATIVE_DOUBLE, &stack.padding));
      stack.dataset = std::isnan(stack.padding)
                          ? scaled.create<double>(name, stack.axes, stack.units, properties)
                          : scaled.create<int64_t>(name, stack.axes, stack.units, properties);
    }
  }
}

void ArrayStore::write(size_t row, const std::vector<Array>& arrays) {
  for (const Array& array : arrays) {
    if (array.values.empty()) continue;
    const auto [group_name, name] = split(array.path);
    Group& group = groups_.at(group_name);
    Stack& stack = group.stacks.at(name);
    const size_t height = stack.shape[0];
    if (row >= stack.first_row + height) flush(stack);
    std::vector<std::vector<size_t>> axes;
    for (const Axis& axis : array.axes) {
      const auto& labels = group.axes[axis.name].labels;
      axes.push_back(positions(axis, labels));
      if (height == 1 && labels.empty()) stack.shape[axes.size()] = axis.size;
    }
    if (stack.block.empty()) {
      stack.first_row = row / height * height;
      stack.block.assign(HighFive::compute_total_size(stack.shape), stack.padding);
    }
    const double* values = array.values.data();
    for_each_place(row - stack.first_row, axes, stack.shape.data() + 1,
                   [&](size_t place) { stack.block[place] = *values++; });
  }
}

void ArrayStore::flush(Stack& stack) const {
  if (stack.block.empty()) return;
  std::vector<size_t> offset(stack.shape.size()), count = stack.shape;
  offset[0] = stack.first_row;
  count[0] = std::min(count[0], rows_ - stack.first_row);
  stack.dataset->select(offset, count).write_raw(stack.block.data());
  stack.block.clear();
}

void ArrayStore::finish() {
  for (auto& [group_name, group] : groups_) {
    for (auto& [name, stack] : group.stacks) flush(stack);
  }
}

}  // namespace hailpinn
