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

  std::string text() const {
    const auto axis = [](int kind, std::string_view name) {
      return formatted("{:10}    0    0    0 {:20} {:20}\n", kind, "NONE", name);
    };
    return formatted("    -1\n{}\nprobe\nNONE\nNONE\nNONE\nNONE\n{:5}\n{}\n", type, function,
                     sampling) +
           axis(17, "ms") + axis(8, unit) + axis(0, "NONE") + axis(0, "NONE") + data + "    -1\n";
  }
};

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
