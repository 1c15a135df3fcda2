#include <cmath>
#include <highfive/H5File.hpp>

#include "base/format.hpp"
#include "fixture.hpp"
#include "records/hdf5_guard.hpp"

namespace hailpinn {
namespace {

using testing::HasSubstr;

struct Dataset58 {
  std::string type = "    58";
  int function = 1;
  std::string sampling = "2 3 1 1.0E+00 5.0E+02 0.0";
  std::string unit = "mm";
  std::string data = " 1.50000E+00-2.00000D+00\n 3.00000E+00 0.00000E+00\n";

  std::string title = "probe", label = "NONE";
  int quantity = 8, direction = 3, length_exponent = 0, force_exponent = 0;

  std::string text() const {
    const auto axis = [](int kind, std::string_view name) {
      return formatted("{:10}    0    0    0 {:20} {:20}\n", kind, "NONE", name);
    };
    return formatted("    -1\n{}\n{}\nNONE\nNONE\nNONE\nNONE\n{:5}{:50}\n{}\n", type, title,
                     function, direction, sampling) +
           axis(17, "ms") +
           formatted("{:10}{:5}{:5}    0 {:20} {:20}\n", quantity, length_exponent, force_exponent,
                     label, unit) +
           axis(0, "NONE") + axis(0, "NONE") + data + "    -1\n";
  }
};

std::string dataset164(int code, double length, double force) {
  return formatted("    -1\n   164\n{:10}\n{:25.17E}{:25.17E} 1.0D+00\n 2.7315D+02\n    -1\n", code,
                   length, force);
}

template <class... Numbers>
std::string bytes_of(Numbers... numbers) {
  return (std::string(reinterpret_cast<const char*>(&numbers), sizeof numbers) + ...);
}

TEST(Uff, TextBinaryAndUnevenFormsAgree) {
  const Dataset58 big_endian{.type = "    58b     2     2          11          12",
                             .data = std::string("\x3F\xC0\0\0\xC0\0\0\0\x40\x40\0\0", 12)};
  const Dataset58 uneven{.sampling = "2 3 0 0 0 0", .data = " 1 1.5 501 -2 1001 3\n"};
  const std::string others = "    -1\n   151\nmodel\n    -1\n" + Dataset58{.function = 4}.text();
  for (const Dataset58& dataset : {Dataset58{}, big_endian, uneven}) {
    const Record record = record_of(others + dataset.text());
    EXPECT_THAT(record.time, near({0.001, 0.501, 1.001}));
    EXPECT_THAT(record.signals[0].values, near({1.5e-3, -2e-3, 3e-3}));
  }
  EXPECT_EQ(table_of(Dataset58{}.text() + big_endian.text()).columns.size(), 2);
}

TEST(Uff, UnevenDoublesHaveTimesOfEitherPrecision) {
  for (const std::string& data : {bytes_of(1.F, 1.5, 501.F, -2.0, 1001.F, 3.0),
                                  bytes_of(1.0, 1.5, 501.0, -2.0, 1001.0, 3.0)}) {
    const Record record = record_of(Dataset58{.type = formatted("    58b 1 2 11 {}", data.size()),
                                              .sampling = "4 3 0 0 0 0",
                                              .data = data}
                                        .text());
    EXPECT_THAT(record.time, near({0.001, 0.501, 1.001}));
    EXPECT_THAT(record.signals[0].values, near({1.5e-3, -2e-3, 3e-3}));
  }
}

TEST(Uff, Record9GivesTheQuantityAndUnitAndATitleNeither) {
  for (const auto& [dataset, factor] : std::vector<std::pair<Dataset58, double>>{
           {{.unit = "NONE", .title = "Ice ball 7.5 g", .quantity = 12}, 1},
           {{.unit = "NONE", .title = "Drop (mm)", .quantity = 12}, 1},
           {{.unit = "NONE", .title = "Impact force test", .quantity = 12}, 1},
           {{.unit = "NONE", .title = "NONE", .label = "Ball 7.5 g", .quantity = 12}, 1},
           {{.unit = "NONE", .label = "Point 1 (g)", .quantity = 12}, 9.80665},
           {{.unit = "mm/s\xB2", .title = "Time", .quantity = 12}, 1e-3},
           {{.unit = "g", .title = "Height 2 m", .quantity = 0}, 9.80665}}) {
    SCOPED_TRACE(dataset.text());
    const Record record = record_of(dataset.text());
    ASSERT_EQ(record.signals.size(), 1);
    EXPECT_EQ(record.signals[0].channel, Channel::acceleration);
    EXPECT_THAT(record.signals[0].values, near({1.5 * factor, -2 * factor, 3 * factor}));
  }
}

TEST(Uff, Dataset164GivesTheUnitsThatRecord9LeavesOut) {
  constexpr double kInch = 0.0254, kPound = 0.45359237 * 9.80665;
  const std::string inches = dataset164(7, 1 / kInch, 1 / kPound);
  const auto first = [](const std::string& text) {
    return read_series(table_of(text), {}, {}).values[0] / 1.5;
  };
  for (const auto& [dataset, factor] : std::vector<std::pair<Dataset58, double>>{
           {{.unit = "NONE", .quantity = 8}, kInch},
           {{.unit = "NONE", .quantity = 11, .direction = -2}, kInch},
           {{.unit = "NONE", .quantity = 12, .length_exponent = 2}, kInch},
           {{.unit = "NONE", .quantity = 12, .direction = -5}, 1},
           {{.unit = "NONE", .quantity = 13}, kPound},
           {{.unit = "NONE", .quantity = 9, .direction = 4}, kPound * kInch},
           {{.unit = "NONE", .quantity = 1, .length_exponent = -2, .force_exponent = 1},
            kPound / kInch / kInch},
           {{.unit = "mm", .quantity = 8}, 1e-3}}) {
    SCOPED_TRACE(dataset.text());
    EXPECT_NEAR(first(inches + dataset.text()), factor, 1e-13 * factor);
    EXPECT_NEAR(first(dataset.text() + inches), factor, 1e-13 * factor);
  }
  const std::string bare = Dataset58{.unit = "NONE"}.text();
  const Table two = table_of(inches + bare + dataset164(9, 250, 1) + bare);
  EXPECT_NEAR(read_series(two, {}, "1").values[0], 1.5 * kInch, 1e-14);
  EXPECT_NEAR(read_series(two, {}, "2").values[0], 1.5 / 250, 1e-14);

  // With no quantity, or with a factor that is upside down for its code, any unit is a guess.
  const RecordSource source = source_of(Channel::displacement, {"1"});
  EXPECT_THAT(refusal_of(inches + Dataset58{.unit = "NONE", .quantity = 0}.text(), source),
              HasSubstr("not SI"));
  EXPECT_THAT(refusal_of(dataset164(7, kInch, kPound) + bare, source), HasSubstr("not SI"));
}

TEST(Uff, RefusalsNameTheCause) {
  const std::string whole = Dataset58{}.text();
  EXPECT_THAT(refusal_of(Dataset58{.function = 4}.text()), HasSubstr("no time history"));
  EXPECT_THAT(refusal_of(whole.substr(0, whole.size() - 7)), HasSubstr("cut off"));
  EXPECT_THAT(refusal_of(Dataset58{.data = " 1 2\n"}.text()),
              HasSubstr("lab:9: the header states 3"));
  EXPECT_THAT(refusal_of(Dataset58{.data = " 1 x 2\n"}.text()), HasSubstr("lab:14: 'x 2'"));
  EXPECT_THAT(refusal_of(whole + Dataset58{.sampling = "2 3 1 0 1 0"}.text()),
              HasSubstr("other times"));
  const std::string inches = "    -1\n   164\n         7Inch\n    -1\n";
  EXPECT_THAT(
      refusal_of(inches + Dataset58{.unit = "NONE"}.text(), source_of(Channel::force, {"1"})),
      HasSubstr("not SI"));
}

TEST(Hdf5, VectorsOfAnyGroupAndTypeBecomeColumns) {
  const ScratchFile scratch;
  {
    HighFive::File file(scratch.path().string(), HighFive::File::Truncate);
    file.createAttribute("sample_rate", 4);
    file.createDataSet("run/x", std::vector<float>{1, 2, 3})
        .createAttribute("units", std::string("mm"));
    auto packed = file.createDataSet("run/v", std::vector<std::vector<int>>{{2}, {-99}, {6}});
    packed.createAttribute("scale_factor", 0.5);
    packed.createAttribute("_FillValue", -99);
    file.createDataSet("gains", std::vector<double>{1, 2});
    file.createDataSet("note", std::string("dry"));
  }
  const Table table = read_table(scratch.path());
  EXPECT_THAT(table.layout, HasSubstr("2 of 4 datasets left out"));
  EXPECT_EQ(find_column(table, "x").name, "run/x");
  const Record record = read_record(table, {});
  EXPECT_THAT(record.time, near({0, 0.25, 0.5}));
  ASSERT_EQ(record.signals.size(), 2);
  EXPECT_THAT(record.signals[0].values, near({1e-3, 2e-3, 3e-3}));
  EXPECT_THAT(record.signals[1].values, near({1, NAN, 3}));
}

TEST(Hdf5, EmptyHugeAndDamagedFilesAreRefused) {
  const ScratchFile scratch;
  const auto message = [&] { return refusal([&] { read_table(scratch.path()); }); };
  const auto create = [&] {
    return HighFive::File(scratch.path().string(), HighFive::File::Truncate);
  };
  create();
  EXPECT_THAT(message(), HasSubstr("no one-dimensional numeric dataset"));
  create().createDataSet<double>("x", HighFive::DataSpace(kMostValues + 1));
  EXPECT_THAT(message(), HasSubstr("more than the limit"));
  std::filesystem::resize_file(scratch.path(), 100);
  EXPECT_THAT(message(), HasSubstr("cannot be read as HDF5"));
}

TEST(Hdf5, ACrashIsBlamedOnTheFileOnlyWhileItIsRead) {
  const std::filesystem::path file = "lab.h5";
  const auto crash = [&](bool guarded) {
    std::optional<Hdf5Guard> guard(file);
    if (!guarded) guard.reset();
    std::raise(SIGABRT);
  };
  EXPECT_EXIT(crash(true), testing::ExitedWithCode(2), "lab.h5: the file is damaged");
  EXPECT_EXIT(crash(false), testing::KilledBySignal(SIGABRT), "");
}

}  // namespace
}  // namespace hailpinn
