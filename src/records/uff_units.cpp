#include "records/uff_units.hpp"

#include <array>
#include <cmath>

#include "records/cells.hpp"
#include "records/columns.hpp"

namespace hailpinn::records {
namespace {

struct DataType {
  int code;
  Quantity quantity;
  std::string_view along, about;  // the SI unit of a translation, and of a rotation
};

constexpr int kGeneral = 1;
constexpr auto kDataTypes = std::to_array<DataType>({
    {8, Quantity::displacement, "m", "rad"},
    {9, Quantity::force, "N", "N m"},
    {11, Quantity::velocity, "m/s", "rad/s"},
    {12, Quantity::acceleration, "m/s^2", "rad/s^2"},
    {13, Quantity::force, "N", "N m"},
});

// The unit that the file's system gives a function whose header names none.
std::string implied_unit(const UffOrdinate& ordinate, const DataType* type,
                         const UffSystem& system) {
  const bool rotation = std::abs(ordinate.direction) >= 4;
  int length = ordinate.axis.length_exponent, force = ordinate.axis.force_exponent;
  // The header's exponents count only for the general type, and for a scalar.
  const bool stated =
      (length != 0 || force != 0) && (ordinate.axis.type == kGeneral || ordinate.direction == 0);
  if (!stated && type) {
    force = type->quantity == Quantity::force ? 1 : 0;
    length = rotation ? force : 1 - force;
  }
  const double factor = std::pow(system.length, -length) * std::pow(system.force, -force);
  if (!type && system.length == 1 && system.force == 1) return "";
  if (!(type || stated) || !std::isnormal(factor)) return "not SI, by dataset 164";
  return multiple_of(!type ? "SI" : rotation ? type->about : type->along, factor);
}

}  // namespace

UffSystem uff_system(int code, std::span<const double> factors) {
  // The length of each named system, in metres, by its code. 0 and 9 name none.
  constexpr std::array<double, 11> kLengths = {NAN,  1,      0.3048, 1,   0.3048, 1e-3,
                                               1e-2, 0.0254, 1e-3,   NAN, 1e-3};
  constexpr UffSystem kDoubtful{NAN, NAN};
  if (factors.size() < 2 || factors[0] <= 0 || factors[1] <= 0)
    return code == 1 ? UffSystem{} : kDoubtful;
  // A factor written the wrong way round shows against the code.
  const bool named = code >= 0 && code < std::ssize(kLengths);
  if (named && std::abs(kLengths[code] * factors[0] - 1) > 1e-3) return kDoubtful;
  return {factors[0], factors[1]};
}

std::string stated_unit(const UffAxis& axis) {
  if (parse_unit(axis.unit) != Unit{}) return axis.unit;
  const auto [stem, unit] = split_label(axis.label);
  // "Ball 7.5 g" is a remark, and "Point (top)" a place.
  const bool amount =
      !stem.empty() && has_digit(stem.substr(stem.size() - 1)) && axis.label.ends_with(unit);
  return parse_unit(unit) && !amount ? named_column(axis.label, 0).unit : "";
}

void label_column(const UffOrdinate& ordinate, const UffSystem& system, size_t position,
                  Column& column) {
  const auto found = std::ranges::find(kDataTypes, ordinate.axis.type, &DataType::code);
  const DataType* type = found == kDataTypes.end() ? nullptr : &*found;
  const Column named =
      named_column(ordinate.title.empty() ? ordinate.axis.label : ordinate.title, position);
  column.name = named.name;
  column.stem = named.stem;
  // A title is free text, so what looks like a unit in it is none.
  column.unit = stated_unit(ordinate.axis);
  if (column.unit.empty()) column.unit = implied_unit(ordinate, type, system);
  if (type && evident_quantity(column) != type->quantity) column.stem = name_of(type->quantity);
}

}  // namespace hailpinn::records
