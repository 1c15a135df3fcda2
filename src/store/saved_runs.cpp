#include "store/saved_runs.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <span>

#include "base/format.hpp"
#include "store/array_store.hpp"
#include "store/hdf5_input.hpp"

namespace hailpinn {
namespace {

using nlohmann::json;

// The alternatives of Value, in order.
constexpr std::array<std::string_view, std::variant_size_v<Value>> kTypes{
    "flag", "integer", "number", "text", "numbers", "names", "range"};

// Small arrays are read many runs at a time.
constexpr size_t kBlockValues = 16'384;

void quote(std::string& out, const std::string& text) {
  const bool plain = std::ranges::all_of(
      text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
  if (plain) out.append(1, '"').append(text).append(1, '"');
  if (!plain) out += to_json(text);
}

// A JSON list. This runs for every array of every run, so it builds no tree.
template <class Items, class Put>
void put_list(std::string& out, const Items& items, Put put) {
  out += '[';
  for (const auto& item : items) {
    if (&item != items.data()) out += ',';
    put(item);
  }
  out += ']';
}

struct Slot {
  std::string name, type, units;
  size_t size;
};

struct Layout {
  std::vector<Slot> settings, fields;
  std::vector<Array> arrays;  // without their values

  explicit Layout(const std::string& text) {
    const json all = json::parse(text);
    for (auto [name, slots] : {std::pair{"settings", &settings}, {"fields", &fields}}) {
      for (const json& x : all.at(name)) slots->push_back({x.at(0), x.at(1), x.at(2), x.at(3)});
    }
    for (const json& x : all.at("arrays")) {
      arrays.push_back({.path = x.at(0), .units = x.at(1), .whole = x.at(2)});
      for (const json& axis : x.at(3))
        arrays.back().axes.push_back({axis.at(0), axis.at(1), axis.at(2)});
    }
  }
};

Value from_number(std::string_view type, double number) {
  if (type == "flag") return number != 0;
  return type == "integer" ? Value(int64_t{std::llround(number)}) : Value(number);
}

// A column of mixed types holds JSON.
Value from_text(std::string_view type, const std::string& text) {
  if (type == "text") return text;
  const json value = text.empty() ? json() : json::parse(text);
  if (type == "numbers") return value.get<std::vector<double>>();
  if (type == "names") return value.get<std::vector<std::string>>();
  const auto number = [](const json& x, double absent) {
    return x.is_null() ? absent : x.get<double>();
  };
  if (type == "range")
    return Range{number(value.at("from"), -HUGE_VAL), number(value.at("to"), HUGE_VAL)};
  return from_number(type, number(value, NAN));
}

}  // namespace

std::string layout_of(const Result& result) {
  std::string out;
  const auto put_field = [&](const Field& field) {
    const auto* list = std::get_if<std::vector<double>>(&field.value);
    quote(out += '[', field.name);
    out.append(",\"").append(kTypes.at(field.value.index())).append("\",");
    quote(out, field.units);
    out.append(",").append(std::to_string(list ? list->size() : 1)).append("]");
  };
  const auto put_axis = [&](const Axis& axis) {
    quote(out += '[', axis.name);
    out.append(",").append(std::to_string(axis.size)).append(",");
    put_list(out, axis.labels, [&](const std::string& label) { quote(out, label); });
    out += ']';
  };
  put_list(out += R"({"settings":)", result.settings, put_field);
  put_list(out += R"(,"fields":)", result.fields, put_field);
  put_list(out += R"(,"arrays":)", result.arrays, [&](const Array& array) {
    quote(out += '[', array.values.empty() ? "" : array.path);
    quote(out += ',', array.units);
    put_list(out += array.whole ? ",true," : ",false,", array.axes, put_axis);
    out += ']';
  });
  return out + '}';
}

std::set<std::string> own_paths(const HighFive::File& file) {
  // clang-format off
  std::set<std::string> own{
      "study", "study/typed", "study/resolved",
      "runs", "runs/run", "runs/task", "runs/status", "runs/message", "runs/seconds",
      "placement", "placement/run", "placement/rank", "placement/host", "placement/started",
      "placement/device", "placement/batch",
      "resume", "resume/run", "resume/key", "resume/layout", "resume/layouts"};
  // clang-format on
  const auto add = [&](const Array& array) {
    const std::string group = array.path.substr(0, array.path.find('/'));
    own.insert({group, group + "/run", array.path});
    for (const Axis& axis : array.axes) own.insert(group + "/" + axis.name);
  };
  for (const std::string& text : read_column<std::string>(file, "resume/layouts")) {
    const Layout layout(text);
    for (const Slot& slot : layout.settings) own.insert("runs/settings." + slot.name);
    for (const Slot& slot : layout.fields) {
      own.insert("runs/" + slot.name);
      if (slot.type == "numbers" && slot.size > 0) add({"lists/" + slot.name, {{"item"}}});
    }
    std::ranges::for_each(layout.arrays, add);
  }
  return own;
}

// The file's datasets, each read when first wanted.
class SavedRuns::Cells {
 public:
  explicit Cells(const std::filesystem::path& path) : file(open_results(path)) {}

  template <class T>
  const std::vector<T>& column(const std::string& path) {
    const auto [at, fresh] = columns_.try_emplace(path, std::vector<T>{});
    if (fresh) at->second = read_column<T>(file, path);
    return std::get<std::vector<T>>(at->second);
  }

  Value value(const std::string& path, std::string_view type, size_t row) {
    if (!columns_.contains(path)) {
      const auto kind = file.getDataSet(path).getDataType().getClass();
      if (kind == HighFive::DataTypeClass::String) column<std::string>(path);
      if (kind == HighFive::DataTypeClass::Integer) column<int64_t>(path);
      if (kind == HighFive::DataTypeClass::Float) column<double>(path);
    }
    const Column& cells = columns_.at(path);
    if (const auto* texts = std::get_if<std::vector<std::string>>(&cells))
      return from_text(type, texts->at(row));
    if (const auto* numbers = std::get_if<std::vector<double>>(&cells))
      return from_number(type, numbers->at(row));
    const int64_t whole = column<int64_t>(path).at(row);
    return type == "integer" ? whole : from_number(type, static_cast<double>(whole));
  }

  const Layout& layout(size_t row) {
    const int64_t index = column<int64_t>("resume/layout").at(row);
    return layouts_.try_emplace(index, column<std::string>("resume/layouts").at(index))
        .first->second;
  }

  std::vector<double> values(const Array& array, size_t row) {
    const std::string group = array.path.substr(0, array.path.find('/') + 1);
    std::vector<std::vector<size_t>> axes;
    std::vector<size_t> box{1};
    for (const Axis& axis : array.axes) {
      if (axis.size == 0) return {};
      if (axis.size > kMostValuesPerRun) throw std::runtime_error(array.path + " is too large");
      std::span<const std::string> labels;
      if (!axis.labels.empty()) labels = column<std::string>(group + axis.name);
      box.push_back(std::ranges::max(axes.emplace_back(positions(axis, labels))) + 1);
    }
    const Block& block = load(array.path, row, box);
    std::vector<double> found;
    for_each_place(row - block.first, axes, block.shape.data() + 1,
                   [&](size_t place) { found.push_back(block.values[place]); });
    return found;
  }

  HighFive::File file;

 private:
  using Column = std::variant<std::vector<std::string>, std::vector<int64_t>, std::vector<double>>;
  struct Block {
    HighFive::DataSet dataset;
    std::vector<size_t> whole, shape;  // of the dataset, and of what is read
    size_t first = 0;
    std::vector<double> values;
  };

  // A block that holds the box of that row.
  const Block& load(const std::string& path, size_t row, const std::vector<size_t>& box) {
    auto at = blocks_.find(path);
    if (at == blocks_.end()) {
      const HighFive::DataSet dataset = file.getDataSet(path);
      at = blocks_.emplace(path, Block{dataset, dataset.getDimensions()}).first;
    }
    Block& block = at->second;
    if (!std::ranges::equal(box, block.whole, std::less_equal()) || row >= block.whole[0])
      throw std::runtime_error(path + " is smaller than /resume says");
    const size_t height = kBlockValues * block.whole[0] / HighFive::compute_total_size(block.whole);
    if (height > 1 && !block.values.empty() && row / height * height == block.first) return block;
    block.first = height > 1 ? row / height * height : row;
    block.shape = height > 1 ? block.whole : box;
    block.shape[0] = std::clamp<size_t>(height, 1, block.whole[0] - block.first);
    std::vector<size_t> offset(box.size());
    offset[0] = block.first;
    const size_t count = HighFive::compute_total_size(block.shape);
    if (count > kMostValuesPerRun) throw std::runtime_error(path + " is too large");
    block.values.resize(count);
    block.dataset.select(offset, block.shape).read_raw(block.values.data());
    return block;
  }

  std::map<std::string, Column> columns_;
  std::map<std::string, Block> blocks_;
  std::map<int64_t, Layout> layouts_;
};

SavedRuns::SavedRuns(const std::filesystem::path& path) : path_(path) {
  reading(path, [&] {
    cells_ = std::make_unique<Cells>(path);
    const HighFive::File& file = cells_->file;
    stamp_ = {file.getDataSet("study/typed").read<std::string>(),
              file.getDataSet("study/resolved").read<std::string>(),
              file.getAttribute("study_identity").read<std::string>(),
              file.getAttribute("study_runs").read<int64_t>()};
    own_paths(file);  // without which the file could not be written anew
    const auto keys = read_column<RunKey>(file, "resume/key");
    const auto& runs = cells_->column<int64_t>("runs/run");
    const auto& statuses = cells_->column<std::string>("runs/status");
    for (size_t row = 0; row < runs.size(); ++row) {
      const auto* status = std::ranges::find(kStatusNames, statuses.at(row));
      if (status == kStatusNames.end() || runs[row] < 0 || runs[row] >= stamp_.runs)
        throw std::runtime_error(formatted("row {} of /runs is damaged", row));
      rows_.push_back(
          {runs[row], keys.at(row), static_cast<Status>(status - kStatusNames.begin())});
    }
  });
}

SavedRuns::~SavedRuns() = default;

Finished SavedRuns::read(size_t row) {
  return reading(path_, [&] {
    Cells& cells = *cells_;
    // Member by member: GCC destroys a nested aggregate twice if a later initialiser throws.
    Finished finished;
    Result& result = finished.result;
    result.run = rows_.at(row).run;
    result.task = cells.column<std::string>("runs/task").at(row);
    result.status = rows_[row].status;
    result.message = cells.column<std::string>("runs/message").at(row);
    result.seconds = cells.column<double>("runs/seconds").at(row);
    result.rank = cells.column<int64_t>("placement/rank").at(row);
    finished.key = rows_[row].key;
    finished.host = cells.column<std::string>("placement/host").at(row);
    finished.started = cells.column<double>("placement/started").at(row);
    finished.device = cells.column<std::string>("placement/device").at(row);
    finished.batch = cells.column<int64_t>("placement/batch").at(row);
    const Layout& layout = cells.layout(row);
    for (const auto& [name, type, units, size] : layout.settings)
      result.settings.push_back({name, cells.value("runs/settings." + name, type, row), units});
    for (const auto& [name, type, units, size] : layout.fields) {
      if (type == "numbers") {
        const Array list{"lists/" + name, {{"item", size}}};
        result.add(name, cells.values(list, row), units);
      } else {
        result.add(name, cells.value("runs/" + name, type, row), units);
      }
    }
    for (const Array& array : layout.arrays) {
      if (!array.path.empty()) result.arrays.emplace_back(array).values = cells.values(array, row);
    }
    return finished;
  });
}

}  // namespace hailpinn
