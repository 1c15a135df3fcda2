#include "store/array_store.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace hailpinn {
namespace {

// Small arrays go out many runs at a time, as one chunk of up to this many values.
constexpr size_t kChunkValues = 16'384;

std::pair<std::string, std::string> split(const std::string& path) {
  const size_t slash = path.find('/');
  return {path.substr(0, slash), path.substr(slash + 1)};
}

size_t volume(const std::vector<size_t>& shape) {
  return std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies());
}

// Copies values into a block in which entry i of an axis lies offsets[axis][i] further on.
void spread(const double*& values, std::span<const std::vector<size_t>> offsets, double* block) {
  if (offsets.empty()) {
    *block = *values++;
  } else if (offsets.size() == 1) {
    for (const size_t offset : offsets[0]) block[offset] = *values++;
  } else {
    for (const size_t offset : offsets[0]) spread(values, offsets.subspan(1), block + offset);
  }
}

}  // namespace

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
    ScaledGroup scaled(file, group_name);
    scaled.add_scale("run", runs);
    for (const auto& [name, axis] : group.axes) {
      axis.labels.empty() ? scaled.add_index(name, axis.size) : scaled.add_scale(name, axis.labels);
    }
    for (auto& [name, stack] : group.stacks) {
      stack.shape = {1};
      for (const auto& axis : std::span(stack.axes).subspan(1))
        stack.shape.push_back(group.axes[axis].size);
      stack.shape[0] = std::clamp<size_t>(kChunkValues / volume(stack.shape), 1, rows_);
      // Chunks that are never written take no room, so one large run does not swell the others.
      std::vector<size_t> chunk = stack.shape;
      while (volume(chunk) > kChunkValues) {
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
    std::vector<std::vector<size_t>> offsets(array.axes.size());
    size_t stride = 1;
    for (size_t a = array.axes.size(); a-- > 0;) {
      const Axis& axis = array.axes[a];
      const auto& labels = group.axes[axis.name].labels;
      if (height == 1 && labels.empty()) stack.shape[a + 1] = axis.size;
      offsets[a].resize(axis.size);
      for (size_t i = 0; i < axis.size; ++i) {
        offsets[a][i] =
            stride *
            (labels.empty() ? i : std::ranges::find(labels, axis.labels[i]) - labels.begin());
      }
      stride *= stack.shape[a + 1];
    }
    if (stack.block.empty()) {
      stack.first_row = row / height * height;
      stack.block.assign(height * stride, stack.padding);
    }
    const double* values = array.values.data();
    spread(values, offsets, &stack.block[(row - stack.first_row) * stride]);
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
