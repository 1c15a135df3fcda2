#include "records/variables.hpp"

#include <cmath>
#include <limits>

#include "base/format.hpp"
#include "base/text.hpp"
#include "records/columns.hpp"
#include "records/formats.hpp"
#include "records/settings.hpp"
#include "records/variable_units.hpp"

namespace hailpinn::records {
namespace {

// A wider matrix is an image or a spectrogram.
constexpr size_t kMostChannels = 64;

// Samples run along the longer side of a matrix.
struct Shape {
  size_t rows = 0, channels = 1;
  bool interleaved = false;
};

// With no rows unless the variable is a vector or a narrow matrix.
Shape shape_of(const Variable& variable) {
  std::vector<size_t> sides = variable.dimensions;
  std::erase(sides, 1);
  if (sides.size() == 1) return {sides[0]};
  if (sides.size() != 2 || sides[0] == sides[1] || std::ranges::min(sides) > kMostChannels)
    return {};
  return {std::ranges::max(sides), std::ranges::min(sides), sides[0] > sides[1]};
}

size_t record_rows(std::span<const Variable> variables) {
  // A longer matrix beside vectors such as t and x is a calibration or the like.
  const bool named = std::ranges::any_of(variables, [](const Variable& variable) {
    const Shape shape = shape_of(variable);
    return shape.channels == 1 && shape.rows > kMostChannels &&
           evident_quantity(named_column(leaf_of(variable.name), 0)) != Quantity::none;
  });
  size_t rows = 0;
  for (const Variable& variable : variables) {
    const Shape shape = shape_of(variable);
    if (!named || shape.channels == 1) rows = std::max(rows, shape.rows);
  }
  return rows;
}

const Fact* attribute(std::span<const Fact> facts, const Variable& variable, std::string_view key) {
  const auto found = std::ranges::find_if(facts, [&](const Fact& fact) {
    return fact.owner == variable.name && key_of(fact.key) == key;
  });
  return found == facts.end() ? nullptr : &*found;
}

// The CF conventions for missing and packed values.
void unpack(std::span<const Fact> facts, const Variable& variable, std::span<double> values) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  constexpr double kNeverWritten = 9.969209968386869e36;  // netCDF's default fill
  const Fact* sign = attribute(facts, variable, "unsigned");
  const bool unsigned_integers =
      sign && variable.integer_bits > 0 && lower(unit_in(*sign)) == "true";
  const auto as_stored = [&](double value) -> double {
    if (unsigned_integers && value < 0) return value + std::ldexp(1.0, variable.integer_bits);
    return variable.single ? static_cast<float>(value) : value;
  };
  const auto numbers = [&](std::string_view key) {
    const Fact* fact = attribute(facts, variable, key);
    std::vector<double> result = fact ? fact->numbers : std::vector<double>();
    if (double value = 0; fact && fact->texts.size() == 1 &&
                          NumberReader().read(fact->texts[0], value) == Cell::number) {
      result.push_back(value);
    }
    return result;
  };
  const auto first = [&](std::string_view key, double otherwise) {
    const auto all = numbers(key);
    return all.empty() ? otherwise : all[0];
  };
  const double scale = first("scalefactor", 1), offset = first("addoffset", 0);
  std::vector<double> missing = numbers("missingvalue");
  missing.push_back(first("fillvalue", kNeverWritten));
  std::ranges::transform(missing, missing.begin(), as_stored);
  std::vector<double> range = numbers("validrange");
  if (range.size() != 2) range = {first("validmin", -kInfinity), first("validmax", kInfinity)};
  // Limits are of the stored values, unless they are real and those are integers.
  bool real_limits = false;
  for (const char* key : {"validrange", "validmin", "validmax"}) {
    const Fact* fact = attribute(facts, variable, key);
    real_limits |= fact && !fact->integer && variable.integer_bits > 0;
  }
  if (!real_limits) std::ranges::transform(range, range.begin(), as_stored);
  for (double& value : values) {
    const double stored = as_stored(value);
    value = stored * scale + offset;
    const double limited = real_limits ? value : stored;
    if (limited < range[0] || limited > range[1] || std::ranges::count(missing, stored) > 0)
      value = NAN;
  }
}

void add_columns(std::span<const Fact> facts, const Variable& variable, Table& table) {
  const auto [rows, channels, interleaved] = shape_of(variable);
  const Column named = named_column(leaf_of(variable.name), 0);
  const Fact* unit = own_unit(facts, variable.name);
  if (!unit && named.unit.empty()) {
    unit = shared_unit(facts, variable.name, quantity_of_name(named.stem) == Quantity::time);
  }
  // CF writes time stamps as "milliseconds since 2024-01-01".
  const auto since = [](const std::string& text) { return lower(text).find(" since "); };
  std::vector<double> values = variable.read(unit && since(unit_in(*unit)) != std::string::npos);
  unpack(facts, variable, values);
  for (size_t c = 0; c < channels; ++c) {
    Column& column = table.columns.emplace_back(named);
    const std::string number = channels == 1 ? "" : formatted("_{}", c + 1);
    column.name = variable.name + number;
    column.stem += number;
    if (unit) {
      const std::string text = unit_in(*unit, c, channels);
      state_unit(column, text.substr(0, since(text)), table.path.string());
    }
    column.values.resize(rows);
    for (size_t r = 0; r < rows; ++r)
      column.values[r] = values[interleaved ? r * channels + c : c * rows + r];
  }
}

// A step, rate or start with its unit, as a text header would have it.
std::optional<HeaderSetting> setting_of(const std::filesystem::path& path,
                                        std::span<const Fact> facts, const Fact& fact) {
  std::string key = fact.key;
  // As LabVIEW's waveforms and PicoScope's files name them.
  if (one_of(key_of(key), {"wfstartoffset", "tstart"})) key = "t0";
  if (key_of(key) == "tinterval") key = "dt";
  if (!is_known_setting(key) || is_unit_key(key) || fact.numbers.size() + fact.texts.size() != 1)
    return {};
  // All its digits are written, since a binary number has not been rounded for print.
  std::string value = fact.texts.empty() ? formatted("{:.16e}", fact.numbers[0]) : fact.texts[0];
  if (classify(value) != Cell::number) return HeaderSetting{key, {value}};

  const std::string name = member_of(fact.owner, fact.key), named = split_label(key).unit;
  const Fact* unit = own_unit(facts, name);
  if (unit && !named.empty() && parse_unit(named) != parse_unit(unit_in(*unit))) {
    refuse(path, 0, "the unit {} contradicts the name of {}; correct one", cite(unit_in(*unit)),
           cite(name));
  }
  const std::string stem = key_of(split_label(key).stem);
  const bool rate = stem == "fs" || stem.ends_with("rate") || stem.ends_with("frequency");
  if (!unit && named.empty() && !rate) unit = shared_unit(facts, name, true);
  return HeaderSetting{key, {unit ? value + ' ' + unit_in(*unit) : value}};
}

bool lies_in(const std::string& name, const std::string& owner) {
  return owner.empty() || name == owner || name.starts_with(owner + '/');
}

}  // namespace

Table table_of_variables(const std::filesystem::path& path, const Contents& contents,
                         std::string_view format, std::string_view noun) {
  const size_t rows = record_rows(contents.variables);
  if (rows < 2) {
    refuse(path, 0,
           "no one-dimensional numeric {}, and no matrix of up to {} channels; store each channel "
           "as a plain vector of real numbers",
           noun, kMostChannels);
  }
  std::vector<const Variable*> chosen, others;
  size_t columns = 0;
  for (const Variable& variable : contents.variables) {
    const Shape shape = shape_of(variable);
    if (shape.rows == rows) {
      chosen.push_back(&variable);
      columns += shape.channels;
    } else if (shape.rows > kMostChannels) {
      others.push_back(&variable);
    }
  }
  check_size(path, columns, rows);

  Table table{.path = path, .layout = std::string(format)};
  if (contents.count > chosen.size()) {
    table.layout += formatted("; {} of {} {}s left out as shorter or no vector of numbers",
                              contents.count - chosen.size(), contents.count, noun);
  }
  for (const Variable* variable : chosen) add_columns(contents.facts, *variable, table);

  std::vector<HeaderSetting> settings;
  for (const Fact& fact : contents.facts) {
    // The time base of a series that was left out is not that of the columns.
    const auto owned = [&](const Variable* variable) {
      return lies_in(variable->name, fact.owner);
    };
    const auto own_attribute = [&](const Variable& variable) {
      return variable.name == fact.owner;
    };
    if (std::ranges::none_of(chosen, owned) &&
        (std::ranges::any_of(others, owned) ||
         std::ranges::any_of(contents.variables, own_attribute))) {
      continue;
    }
    if (auto setting = setting_of(path, contents.facts, fact))
      settings.push_back(std::move(*setting));
  }
  apply_settings(settings, {}, table);
  return table;
}

}  // namespace hailpinn::records
