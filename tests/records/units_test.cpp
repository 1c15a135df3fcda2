#include "records/units.hpp"

#include <gtest/gtest.h>

#include <numbers>
#include <tuple>
#include <vector>

#include "records/columns.hpp"

namespace hailpinn::records {
namespace {

using enum Quantity;

TEST(Units, NamesGiveStemQuantityAndFactor) {
  constexpr double kDegree = std::numbers::pi / 180;
  for (const auto& [name, stem, quantity, factor] :
       std::vector<std::tuple<const char*, const char*, Quantity, double>>{
           {"T [ms]", "T", time, 1e-3},
           {"t/µs", "t", time, 1e-6},
           {"t (days)", "t", time, 86400},
           {"x (units of 0.1 mm)", "x", displacement, 1e-4},
           {"Time in min", "Time", time, 60},
           {"TIME_S", "TIME", time, 1},
           {"position_in", "position", displacement, 0.0254},
           {"x(t) [nm]", "x(t)", displacement, 1e-9},
           {"angle (°)", "angle", displacement, kDegree},
           {"vel_mm_s", "vel", velocity, 1e-3},
           {"v / m/s", "v", velocity, 1},
           {"v (m s^-1)", "v", velocity, 1},
           {"v_mm_per_ms", "v", velocity, 1},
           {"v [km/h]", "v", velocity, 1 / 3.6},
           {"w (deg/sec)", "w", velocity, kDegree},
           {"a (m/s²)", "a", acceleration, 1},
           {"a (mm/s/s)", "a", acceleration, 1e-3},
           {"a [m·s⁻²]", "a", acceleration, 1},
           {"a [ms-2]", "a", acceleration, 1},
           {"a [m/s**2]", "a", acceleration, 1},
           {"acc_mps2", "acc", acceleration, 1},
           {"acc_z_g", "acc_z", acceleration, 9.80665},
           {"F (kN) raw", "F", force, 1e3},
           {"F (mN)", "F", force, 1e-3},
           {"F (MN)", "F", force, 1e6},
           {"F (lbf)", "F", force, 4.4482216152605},
           {"torque (N m)", "torque", force, 1},
           {"CH1 (mV)", "CH1", voltage, 1e-3},
           {"x(t)", "x", none, 1},
           {"m_1", "m_1", none, 1},
           {"dx/dt", "dx/dt", none, 1},
           {"Dev0/Ai0", "Dev0/Ai0", none, 1},
       }) {
    SCOPED_TRACE(name);
    const Column column = named_column(name, 0);
    EXPECT_EQ(column.stem, stem);
    const auto unit = parse_unit(column.unit);
    ASSERT_TRUE(unit);
    EXPECT_EQ(unit->quantity, quantity);
    EXPECT_DOUBLE_EQ(unit->factor, factor);
  }
}

TEST(Units, DoubtfulOnesAreNotTakenForSi) {
  for (const char* name : {"x (yd)", "x/yd", "x_px", "V_in", "force_in", "F (mn)", "a [mV/g]",
                           "F (5 kN)", "x (units of 0 m)"}) {
    EXPECT_FALSE(parse_unit(named_column(name, 0).unit)) << name;
  }
}

}  // namespace
}  // namespace hailpinn::records
