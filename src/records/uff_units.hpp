#pragma once

// What the header of a Universal File says about the quantity and unit of a function.

#include <span>
#include <string>

#include "records/table.hpp"

namespace hailpinn::records {

// Dataset 164: units of the file in a metre and in a newton. NaN if it leaves them in doubt.
struct UffSystem {
  double length = 1, force = 1;
};

UffSystem uff_system(int code, std::span<const double> factors);

// Record 8 or 9 of dataset 58.
struct UffAxis {
  int type = 0, length_exponent = 0, force_exponent = 0;
  std::string label, unit;
};

// From the unit's own field, or else from a label such as "time (ms)".
std::string stated_unit(const UffAxis& axis);

struct UffOrdinate {
  std::string title;
  int direction = 0;  // of the response, from record 6
  UffAxis axis;
};

// Gives the column at `position` (from 0) its name, stem and unit.
void label_column(const UffOrdinate& ordinate, const UffSystem& system, size_t position,
                  Column& column);

}  // namespace hailpinn::records
