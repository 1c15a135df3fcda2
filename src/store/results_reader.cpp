#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/format.hpp"
#include "base/text.hpp"
#include "store/hdf5_input.hpp"

namespace hailpinn {
namespace {

template <class Read>
auto with_file(const std::filesystem::path& path, Read read) {
  return reading(path, [&] { return read(open_results(path)); });
}

// Users may have added anything to a file.
bool is_a(HighFive::ObjectType type, const auto& group, const std::string& member) {
  return group.getLinkType(member) == HighFive::LinkType::Hard &&
         group.getObjectType(member) == type;
}

// One row of a stacked array, cut to the box that holds its numbers.
Array read_row(const HighFive::DataSet& dataset, size_t row) {
  std::vector<size_t> shape = dataset.getDimensions(), offset(shape.size()), used(shape.size());
  offset.at(0) = row;
  shape[0] = 1;
  if (std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies()) > kMostValuesPerRun)
    throw std::runtime_error(dataset.getPath() + " is too large");
  const auto read = [&](const std::vector<size_t>& count) {
    const auto selection = dataset.select(offset, count);
    std::vector<double> values(selection.getMemSpace().getElementCount());
    if (!values.empty()) selection.read_raw(values.data());
    return values;
  };
  const std::vector<double> padded = read(shape);
  for (size_t i = 0; i < padded.size(); ++i) {
    if (std::isnan(padded[i])) continue;
    for (size_t a = shape.size(), rest = i; a-- > 0; rest /= shape[a]) {
      used[a] = std::max(used[a], rest % shape[a] + 1);
    }
  }
  Array array{.values = used[0] > 0 ? read(used) : std::vector<double>{}};
  for (size_t a = 1; a < used.size(); ++a) array.axes.push_back({.size = used[a]});
  return array;
}

}  // namespace

std::optional<std::string> read_identity(const std::filesystem::path& path) {
  if (std::error_code ignored; !is_regular_file(path, ignored)) return std::nullopt;
  const HighFive::SilenceHDF5 silence;
  const Hdf5Guard guard(path);
  try {
    return HighFive::File(path.string()).getAttribute("study_identity").read<std::string>();
  } catch (const HighFive::Exception&) {
    return std::nullopt;
  }
}

std::vector<int64_t> runs_with(const HighFive::File& file, const std::string& array) {
  std::vector<int64_t> found;
  if (!file.exist(array)) return found;
  const auto runs = read_column<int64_t>(file, "runs/run");
  const auto values = read_column<double>(file, array);
  for (size_t i = 0; i < std::min(runs.size(), values.size()); ++i) {
    if (!std::isnan(values[i])) found.push_back(runs[i]);
  }
  return found;
}

std::vector<int64_t> runs_with(const std::filesystem::path& path, const std::string& array) {
  return with_file(path, [&](const HighFive::File& file) { return runs_with(file, array); });
}

double read_field(const std::filesystem::path& path, const std::string& name, int64_t run) {
  return with_file(path, [&](const HighFive::File& file) -> double {
    if (!file.exist("runs/" + name)) return NAN;
    const auto runs = read_column<int64_t>(file, "runs/run");
    return read_column<double>(file, "runs/" + name)
        .at(std::ranges::find(runs, run) - runs.begin());
  });
}

std::map<std::string, Array> read_group(const std::filesystem::path& path, const std::string& name,
                                        int64_t run) {
  return with_file(path, [&](const HighFive::File& file) {
    const HighFive::Group group = file.getGroup(name);
    const auto runs = read_column<int64_t>(file, name + "/run");
    const size_t row = std::ranges::find(runs, run) - runs.begin();
    std::map<std::string, Array> arrays;
    for (const std::string& member : group.listObjectNames()) {
      if (!is_a(HighFive::ObjectType::Dataset, group, member)) continue;
      const HighFive::DataSet dataset = group.getDataSet(member);
      if (dataset.hasAttribute("DIMENSION_LIST")) arrays[member] = read_row(dataset, row);
    }
    return arrays;
  });
}

std::vector<std::string> read_labels(const std::filesystem::path& path, const std::string& axis) {
  return with_file(path, [&](const HighFive::File& file) {
    return file.exist(axis) ? read_column<std::string>(file, axis) : std::vector<std::string>{};
  });
}

std::vector<std::string> read_swept_names(const std::filesystem::path& path, int64_t run) {
  return with_file(path, [&](const HighFive::File& file) {
    const HighFive::Group group = file.getGroup("runs");
    const auto runs = read_column<int64_t>(file, "runs/run");
    const size_t row = std::ranges::find(runs, run) - runs.begin();
    std::vector<std::string> names;
    for (const std::string& member : group.listObjectNames()) {
      if (!member.starts_with("settings.")) continue;
      const HighFive::DataSet column = group.getDataSet(member);
      if (column.getDataType().getClass() == HighFive::DataTypeClass::String)
        names.push_back(column.select({row}, {1}).read<std::vector<std::string>>().at(0));
    }
    return names;
  });
}

std::string describe_results(const std::filesystem::path& path, const std::string& remarks) {
  return with_file(path, [&](const HighFive::File& file) {
    const auto statuses = read_column<std::string>(file, "runs/status");
    std::string text =
        formatted("{}: results of hailpinn {}, format version {}\n{} runs:", path.string(),
                  file.getAttribute("code_version").read<std::string>(),
                  file.getAttribute("format_version").read<int>(), statuses.size());
    for (const std::string_view status : kStatusNames) {
      text += formatted("{} {} {}", status == "ok" ? "" : ",", std::ranges::count(statuses, status),
                        status);
    }
    const auto wanted =
        file.hasAttribute("study_runs") ? file.getAttribute("study_runs").read<size_t>() : 0;
    if (wanted > statuses.size()) text += formatted("; the whole study has {}", wanted);
    text += "\n" + remarks + "\n";
    for (const std::string& name : file.listObjectNames()) {
      text += is_a(HighFive::ObjectType::Group, file, name)
                  ? formatted("/{}: {}\n", name, join(file.getGroup(name).listObjectNames()))
                  : formatted("/{}\n", name);
    }
    return text + "\nThe study as typed:\n\n" + file.getDataSet("study/typed").read<std::string>();
  });
}

}  // namespace hailpinn
