#include "store/run_columns.hpp"

#include <algorithm>
#include <cmath>

namespace hailpinn {

void RunColumns::set(int64_t row, const std::string& name, const Value& value,
                     const std::string& units) {
  Column& column = columns_[name];
  column.numbers.resize(count_, NAN);
  if (column.units.empty()) column.units = units;
  // Forces are in N in runs that have a mass, and per unit mass in the others.
  if (!units.empty() && column.units.find(units) == std::string::npos)
    column.units += " or " + units;
  Kind kind = Kind::text;
  if (const auto* flag = std::get_if<bool>(&value)) {
    std::tie(kind, column.numbers[row]) = std::pair{Kind::flag, *flag ? 1.0 : 0.0};
  } else if (const auto* whole = std::get_if<int64_t>(&value)) {
    std::tie(kind, column.numbers[row]) = std::pair{Kind::integer, static_cast<double>(*whole)};
    if (std::abs(column.numbers[row]) >= 0x1p53) column.large[row] = *whole;
  } else if (const auto* number = std::get_if<double>(&value)) {
    std::tie(kind, column.numbers[row]) = std::pair{Kind::number, *number};
  } else {
    column.texts.resize(count_);
    const auto* text = std::get_if<std::string>(&value);
    column.texts[row] = text ? *text : to_json(value);
  }
  column.kind = std::max(column.kind, kind);
}

void RunColumns::write(ScaledGroup group) const {
  for (const auto& [name, column] : columns_) {
    const auto put = [&](const auto& values) { group.add_column(name, column.units, values); };
    const auto whole = [&]<class T>(T absent) {
      std::vector<T> values(count_);
      std::ranges::transform(column.numbers, values.begin(), [&](double x) {
        return std::abs(x) < 0x1p53 ? static_cast<T>(x) : absent;
      });
      for (const auto& [row, value] : column.large) values[row] = static_cast<T>(value);
      return values;
    };
    if (column.kind == Kind::flag) put(whole(int8_t{-1}));
    if (column.kind == Kind::integer) put(whole(int64_t{-1}));
    if (column.kind == Kind::number) put(column.numbers);
    if (column.kind != Kind::text) continue;
    std::vector<std::string> texts = column.texts;
    for (int64_t row = 0; row < count_; ++row) {
      if (!std::isnan(column.numbers[row])) texts[row] = to_json(column.numbers[row]);
    }
    put(texts);
  }
}

}  // namespace hailpinn
