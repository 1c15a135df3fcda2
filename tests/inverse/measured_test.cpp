// Measured records, which are kept beside the repository. The expected RMSEs are those of SciPy
// fits with the same terms, from the SOURCE.txt of each.

#include "fixture.hpp"
#include "records/record_source.hpp"

namespace hailpinn {
namespace {

class Measured : public EachMethod {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(folder_)) GTEST_SKIP() << folder_ << " is absent";
  }

  [[nodiscard]] Record read(const char* file, const char* column, RecordSource source = {},
                            Channel channel = Channel::displacement) const {
    source.file = folder_ / file;
    source.signals[static_cast<int>(channel)] = SignalSource{column};
    const std::vector<Record> records = read_records(read_table(source.file), source);
    EXPECT_EQ(records.size(), 1);
    return records.at(0);
  }

  static void expect_rmse(const Record& record, std::vector<Unknown> terms, double rmse,
                          bool adequate = true) {
    const Identification found = fit({{}, {}, std::move(terms), {record}});
    EXPECT_TRUE(found.converged);
    EXPECT_LT(found.records[0].channels[0].rmse, 1.02 * rmse);
    EXPECT_EQ(found.adequate, adequate) << rmse;
  }

 private:
  std::filesystem::path folder_ = HAILPINN_SOURCE_DIR "/../shared/data";
};
INSTANTIATE_TEST_SUITE_P(, Measured, kBothMethods, method_name);

TEST_P(Measured, SphereInWater) {
  const Record record = read("sphere-in-water/sphere_in_water.csv", "X");
  expect_rmse(record, unknown({"v", "u"}), 3.11e-3, false);
  expect_rmse(record, unknown({"v", "v_abs_v", "u"}), 1.30e-3);
}

TEST_P(Measured, Pendulum) {
  const Record large = read("pendulum-encoder/swing_large.csv", "angle_rad");
  expect_rmse(large, unknown({"v", "sin_u"}), 0.0079);
  expect_rmse(large, unknown({"v", "u", "u3"}), 0.0027);
  expect_rmse(large, unknown({"v", "v_abs_v", "sign_v", "sin_u"}), 0.00091);
  const Record sticking = read("pendulum-encoder/swing_to_rest.csv", "angle_rad");
  expect_rmse(sticking, unknown({"v", "u"}), 0.0040, false);
  expect_rmse(sticking, unknown({"v", "sign_v", "u"}), 0.00098);
}

TEST_P(Measured, PositioningSystem) {
  expect_rmse(read("emps/emps.csv", "position_m", {.load = SignalSource{"force_N"}}),
              unknown({"v", "sign_v", "const", "load"}), 2.59e-3);
}

TEST_P(Measured, TwoCloseModes) {
  expect_rmse(
      read("hammer-two-modes/hit.lvm", "m_1", {.rows = {{600, 8192}}}, Channel::acceleration),
      unknown({"v", "u"}), 0.0874, false);
}

TEST_P(Measured, Silverbox) {
  Problem problem{{}, {}, unknown({"v", "u", "u2", "u3", "u4", "load", "const"})};
  for (const auto rows :
       {std::array<size_t, 2>{40650, 105712}, {105712, 127400}, {100, 40575}, {100, 32100}}) {
    problem.records.push_back(read("silverbox/SNLS80mV.csv", "V2",
                                   {.rate = 610.35, .load = SignalSource{"V1"}, .rows = rows}));
    problem.records.back().test = problem.records.size() > 1;
  }
  const Identification found = fit(problem);
  EXPECT_LT(found.records[1].channels[0].rmse, 0.31e-3);
  EXPECT_LT(found.records[2].channels[0].rmse, 0.40e-3);
  EXPECT_LT(found.records[3].channels[0].rmse, 0.32e-3);
}

}  // namespace
}  // namespace hailpinn
