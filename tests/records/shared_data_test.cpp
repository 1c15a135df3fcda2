// Files of real instruments and experiments, which are kept beside the repository.

#include <cmath>
#include <tuple>

#include "fixture.hpp"

namespace hailpinn {
namespace {

class SharedData : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(folder_)) GTEST_SKIP() << folder_ << " is absent";
  }

  Table table(const std::string& name) const { return read_table(folder_ / name); }

 private:
  std::filesystem::path folder_ = HAILPINN_SOURCE_DIR "/../shared/data";
};

TEST_F(SharedData, InstrumentFilesGiveTheirCheckValues) {
  using Check = std::tuple<std::string, std::string, std::string, size_t, double, double, double>;
  for (const auto& [file, name, unit, rows, first, last, step] : std::vector<Check>{
           {"labview_short.lvm", "Excitation", "Newtons", 10, 0.914018, 0.680572, 1 / 25600.0},
           {"labview_multi_time_column.lvm", "Voltage", "Volts", 3, -0.035229, -0.034191,
            1 / 51200.0},
           {"labview_no_decimal_separator.lvm", "ax", "g", 4, -0.008807, 0.059248, 2.5e-4},
           {"labview_with_comments.lvm", "2", "MPa", 9, 1.83379, 1.71715, 0.328878},
           {"labview_with_empty_fields.lvm", "Dev0/Ai0", "", 7, -0.011923, -0.020074, 1e-3},
           {"uff58_ascii.uff", "1", "Pa", 6000, -0.0147553, -0.00969737, 1 / 65536.0},
           {"uff58b_float32.uff", "1", "Pa", 79292, -0.0147553, -0.00431469, 1 / 65536.0},
           {"uff58b_float64.uff", "acc", "g", 250, 0, 0.309019, 0.01},
           {"uff58_catman.uff", "1", "m/s²", 13, -3.81956, -5.84096, 5e-5},
           {"rigol_ds1054z.csv", "CH1", "Volt", 1200, 3.28, 4.08, 5e-10},
           {"rigol_ds4024.csv", "CH1", "Volt", 1356, 0.03125, 3, 2e-6},
           {"rigol_ds1102d.csv", "CH1", "V", 1024, 8.08, 4.88, 0.01024 / 1023},
           {"rigol_ds1102e.csv", "CH1", "Volt", 600, -1.28, -1.36, 2e-6},
           {"tektronix_tds2022c.csv", "2", "V", 2500, -0.08, 4.96, 2e-10},
           {"keysight_2ch.csv", "1", "Volt", 2000, -0.00040201, -0.000201005, 1e-9},
           {"keysight_1ch.csv", "1", "Volt", 2000, -5.5696, -5.6098, 1e-5},
       }) {
    SCOPED_TRACE(file);
    const Table read = table("instrument-layouts/" + file);
    EXPECT_EQ(find_column(read, name).unit, unit);
    RecordSource source = source_of(Channel::displacement, {name, 1});
    source.allow_clipped = true;
    const Record record = read_record(read, source);
    ASSERT_EQ(record.time.size(), rows);
    EXPECT_NEAR(record.time[1] - record.time[0], step, 1e-4 * step);
    EXPECT_NEAR(record.signals[0].values.front(), first, 1e-5 * std::abs(first));
    EXPECT_NEAR(record.signals[0].values.back(), last, 1e-5 * std::abs(last));
  }
}

TEST_F(SharedData, AFrequencyResponseIsDeclined) {
  EXPECT_THAT(refusal([&] { table("instrument-layouts/uff58_frf_not_time.uff"); }),
              testing::HasSubstr("no time history"));
}

TEST_F(SharedData, NoMeasuredChannelCountsAsClipped) {
  for (const char* file : {"emps/emps.csv", "hammer-test/hammer.csv", "hammer-two-modes/hit.lvm",
                           "pendulum-encoder/swing_large.csv", "pendulum-encoder/swing_late.csv",
                           "pendulum-encoder/swing_to_rest.csv", "silverbox/SNLS80mV.csv",
                           "sphere-in-water/sphere_in_water.csv"}) {
    const Table read = table(file);
    for (const Column& column : read.columns) {
      if (!column.has_numbers()) continue;
      RecordSource source = source_of(Channel::displacement, {column.name, 1});
      source.rate = 1;
      EXPECT_EQ(refusal([&] { read_record(read, source); }), "accepted");
    }
  }
}

TEST_F(SharedData, AFreeDecayNeedsNoSettings) {
  const Record record = read_record(table("sphere-in-water/sphere_in_water.csv"), {});
  ASSERT_EQ(record.time.size(), 757);
  EXPECT_DOUBLE_EQ(record.time[0], 0.467);
  EXPECT_DOUBLE_EQ(record.signals[0].values[0], 0.2892514);
}

}  // namespace
}  // namespace hailpinn
