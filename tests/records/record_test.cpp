#include <array>
#include <cmath>

#include "base/format.hpp"
#include "base/random.hpp"
#include "fixture.hpp"

namespace hailpinn {
namespace {

using enum Channel;
using testing::AllOf;
using testing::HasSubstr;

TEST(FindColumn, IgnoresCaseAndUnitButPrefersTheExactName) {
  const Table table = table_of("T [ms],X (mm),x,force_N,Force (kN)\n0,1,2,3,4\n1,1,2,3,4\n");
  for (const auto& [typed, name] : std::vector<std::array<std::string, 2>>{{"t", "T [ms]"},
                                                                           {"t_ms", "T [ms]"},
                                                                           {"x", "x"},
                                                                           {"x (MM)", "X (mm)"},
                                                                           {"force_n", "force_N"},
                                                                           {"2", "X (mm)"}}) {
    EXPECT_EQ(find_column(table, typed).name, name);
  }
  EXPECT_THAT(refusal([&] { find_column(table, "FORCE"); }), HasSubstr("any of columns 4, 5"));
  EXPECT_THAT(refusal([&] { find_column(table, "t_s"); }), HasSubstr("no column 't_s'"));
  EXPECT_THAT(refusal([&] { find_column(table, "froce"); }),
              HasSubstr("the nearest is 'force'; the columns are 'T [ms]', 'X (mm)'"));
}

TEST(ReadRecord, PicksEvidentChannelsInSi) {
  const Record record = record_of(
      "contact force (kN),sensor [g],T "
      "[K],velocity,time_ms,angle_rad\n1,1,290,5,0,3\n2,2,291,6,4,2\n");
  EXPECT_EQ(record.name, "lab");
  EXPECT_THAT(record.time, near({0, 0.004}));
  ASSERT_EQ(record.signals.size(), 4);
  EXPECT_THAT(record.signals[0].values, near({3, 2}));
  EXPECT_THAT(record.signals[1].values, near({5, 6}));
  EXPECT_THAT(record.signals[2].values, near({9.80665, 19.6133}));
  EXPECT_THAT(record.signals[3].values, near({1000, 2000}));
  EXPECT_EQ(record.signals[3].channel, force);
}

TEST(ReadRecord, AppliesRateRowsScaleAndOffset) {
  RecordSource source = source_of(velocity, {.column = "b", .scale = -2, .offset = 0.25});
  source.load = {.column = "a", .offset = 0.001};
  source.rate = 4;
  source.rows = {1, 3};
  const Record record = record_of("a (mV),b (mV)\n,1\n2,3\n4,5\n6,7\n", source);
  EXPECT_THAT(record.time, near({0.25, 0.5}));
  EXPECT_THAT(record.load, near({0.001, 0.003}));
  ASSERT_EQ(record.signals.size(), 1);
  EXPECT_THAT(record.signals[0].values, near({-6, -10}));
  EXPECT_EQ(record.signals[0].offset, 0.25);
}

TEST(ReadRecord, ScalesNeedNoColumnNames) {
  RecordSource source = source_of(displacement, {.scale = 0.01});
  source.time = {.scale = 1e-3};
  const Record record = record_of("t,x\n0,1\n2,3\n", source);
  EXPECT_THAT(record.time, near({0, 0.002}));
  EXPECT_THAT(record.signals[0].values, near({0.01, 0.03}));
}

TEST(ReadRecord, NeverGuessesTheRoleOfAForce) {
  const char* text = "t,x,force_N\n0,1,2\n1,3,4\n";
  EXPECT_THAT(refusal_of(text), HasSubstr("'force_N' could be the contact force or the load"));
  const Record record = record_of(text, {.load = SignalSource{"force"}});
  EXPECT_THAT(record.load, near({2, 4}));
  EXPECT_EQ(record.signals.size(), 1);
}

TEST(ReadRecord, RefusalsNameTheCause) {
  const auto refused = [](const char* text, const char* message, const RecordSource& source = {}) {
    EXPECT_THAT(refusal_of(text, source), HasSubstr(message));
  };
  const char* plain = "t,x,F\n0,1,2\n1,3,\n";
  refused("t,x\n0,1\n\n2,1\n1,1\n", "lab:5: data row 2: time runs backwards, from 2 s to 1 s");
  refused("t,x\n0,1\n0,2\n", "lab:3: data row 1: the time 0 s is repeated");
  refused("t,x\n0,1\n,2\n", "lab:3: data row 1: the time is missing");
  refused("t,x\n0,1\n", "at least 2 data rows");
  refused("t,x,y\n0,,1\n1,,2\n", "has no values", source_of(force, {"x"}));
  refused("t,V1\n0,1\n1,2\n", "no column is evidently a signal");
  refused("t,x,y (mm)\n0,1,1\n1,2,2\n", "both 'x' and 'y (mm)' could be the displacement");
  refused("t,position (m/s)\n0,1\n1,2\n", "its unit 'm/s' is one of velocity");
  refused("t,position (yd)\n0,1\n1,2\n", "its unit 'yd' is not known");
  refused("time (V),x\n0,1\n1,2\n", "its unit 'V' is one of voltage");
  refused(plain, "lab:3: data row 1: the load is missing", {.load = SignalSource{"F"}});
  refused(plain, "either time or rate", {.time = SignalSource{"t"}, .rate = 1});
  refused(plain, "rate must be a positive", {.rate = 0});
  refused(plain, "rows = [0, 3] must hold", {.rows = {{0, 3}}});
  refused(plain, "rows = [2, 1] must hold", {.rows = {{2, 1}}});
  refused(plain, "cannot be the velocity too", source_of(velocity, {"t"}));
  refused(plain, "other than 0", source_of(velocity, {"x", 0}));
  refused(plain, "the velocity has a scale but no column", source_of(velocity, {"", 2}));
}

TEST(ReadRecord, ClippingIsRefusedUnlessAllowed) {
  const char* text = "t,x\n0,0.01\n1,1.3\n2,2\n3,2\n4,2\n5,1.27\n6,-1\n";
  EXPECT_THAT(refusal_of(text), HasSubstr("lab:4: data row 2: column 'x' is clipped"));
  EXPECT_EQ(record_of(text, {.allow_clipped = true}).time.size(), 7);
}

// A header over rows of a time and a sine of that row's true time, in steps.
std::string timed(std::string text, int rows, auto cell, double (*steps)(int) = nullptr) {
  for (int i = 0; i < rows; ++i)
    text += formatted("{},{:.6f}\n", cell(i), std::sin(0.2 * (steps ? steps(i) : i)));
  return text;
}

TEST(Time, StampsSince1970KeepTheirUnitAndEveryDigit) {
  const auto tick = [](int i) { return int64_t{1001} * i + i * i % 7; };
  for (const auto& [first, unit] :
       {std::pair{1'700'000'000'000'123, 1e-6}, {1'700'000'000'000'000'123, 1e-9}}) {
    const Record record =
        record_of(timed("timestamp,x\n", 50, [&](int i) { return first + tick(i); }));
    EXPECT_DOUBLE_EQ(record.origin, static_cast<double>(first) * unit);
    for (int i = 0; i < 50; ++i)
      EXPECT_DOUBLE_EQ(record.time[i], static_cast<double>(tick(i)) * unit);
  }
  const Record decimal = record_of(timed(
      "t,x\n", 50, [&](int i) { return formatted("1700000000.{:09}", 500'000'001 + tick(i)); }));
  for (int i = 0; i < 50; ++i)
    EXPECT_DOUBLE_EQ(decimal.time[i], 1e-9 * static_cast<double>(tick(i)));
  EXPECT_THAT(record_of("t,x\n1700000000002,1\n1700000000011,2\n").time, near({0, 0.009}));
  EXPECT_THAT(record_of("fs,100\nt,x\n0,1.5\n10,2\n21,3\n").time, near({0, 0.01, 0.021}));
  EXPECT_THAT(record_of("fs,1024\nt,x\n0,1.5\n1,2\n").time, near({0, 1 / 1024.0}));

  const Record counted = record_of("t0,1700000000\ndt,1e-6\nx\n1.5\n2\n3\n");
  EXPECT_EQ(counted.origin, 1.7e9);
  EXPECT_THAT(counted.time, testing::ElementsAre(0, 1e-6, 2e-6));
  // A load that starts late keeps its place.
  EXPECT_THAT(read_series(table_of("t,F\n20,1\n20.001,2\n"), {}, {}).time, near({20, 20.001}));
}

TEST(Time, AUnitThatTheStampsLeaveOpenIsAskedFor) {
  for (const auto& [header, first, step] :
       std::vector<std::tuple<std::string, double, double>>{{"t,x\n", 1.7e12, 1e7},
                                                            {"t,x\n", 3.4e13, 1e6},
                                                            {"t (s),x\n", 1.7e12, 10},
                                                            {"t,x\n", 0, 1000},
                                                            {"timestamp,x\n", 52011, 10},
                                                            {"t,x\n", 45413.25, 1e-3 / 86400}}) {
    const std::string text = timed(header, 20, [&](int i) { return first + i * step; });
    EXPECT_THAT(refusal_of(text), HasSubstr("is in doubt")) << text;
    const Record record = record_of(text, {.time = SignalSource{.scale = 1e-3 / step}});
    EXPECT_NEAR(record.time[19] - record.time[0], 0.019, 1e-5);
  }
}

TEST(Time, ARampIsNoSignal) {
  const auto ramp = [](int i) { return formatted("{:.8f}", -0.004688 + i * 1.0009775e-5); };
  const std::string scope = timed("X,CH 1 (V)\n", 100, ramp);
  EXPECT_THAT(refusal_of(scope, {.rate = 1}), HasSubstr("no column is evidently a signal"));
  EXPECT_NEAR(record_of(scope, source_of(velocity, {"CH1"})).time[99], -0.003697032, 1e-8);
  const std::string counted = timed("X,CH1V\n", 100, [](int i) { return i; });
  EXPECT_THAT(refusal_of(counted, {.rate = 1}), HasSubstr("no column is evidently a signal"));
  EXPECT_THAT(refusal_of(counted, source_of(velocity, {"CH1"})), HasSubstr("evidently time"));
  const std::string creep = timed("X,y\n", 100, [](int i) { return 1 - std::exp(-0.002 * i); });
  EXPECT_EQ(record_of(creep, {.rate = 1}).signals[0].channel, displacement);
}

TEST(Time, OnlyAStepThatMayBeRoundedIsInDoubt) {
  const auto doubt = [](const std::string& header) {
    return record_of(header + "\nx\n1.5\n2\n").clock_doubt;
  };
  for (const char* header : {"dt,0.001", "dt,0.001000", "dt,2e-05", "dt,0.000125", "dt,0.012",
                             "dt,3.906250E-5", "dt,1.500000e-03", "fs,44100", "fs,1024", "fs,144",
                             "fs,51.2 kHz", "dt,0.000333\nfs,3000", "dt,0.0001\nfs,10240"}) {
    EXPECT_EQ(doubt(header), 0) << header;
  }
  // An error that is uniform over one last digit.
  const double share = 1 / std::sqrt(12);
  EXPECT_NEAR(doubt("dt,0.000117"), share / 117, 1e-12);
  EXPECT_NEAR(doubt("dt (ms),0.1170"), share / 1170, 1e-12);
  EXPECT_NEAR(doubt("dt,0.033"), share / 33, 1e-12);
  EXPECT_NEAR(doubt("dt,0.000117\nfs,8533"), share / 8533, 1e-12);
  EXPECT_THAT(record_of("dt,0.000117\nfs,8533.333333\nx\n1.5\n2\n").time, near({0, 6 / 51200.0}));
  EXPECT_EQ(record_of("dt,0.000117\nx\n1.5\n2\n", {.rate = 8533}).clock_doubt, 0);
}

TEST(Time, ARoundedColumnIsTheGridThatItRounds) {
  Random random(1, Purpose::data);
  for (int trial = 0; trial < 400; ++trial) {
    // From five rows to a printed time, to 300 printed times to a row.
    const double step = 1e-4 * std::pow(10, random.uniform(-0.7, 2.5));
    if (std::abs(step / 1e-4 - 1) < 0.01) continue;  // an exact column that has lost a few rows
    const double start = trial % 3 == 0 ? 0 : random.uniform(-300, 300) * step;
    const std::string text = timed("t,x\n", 500, [&](int i) {
      const double t = start + i * step;
      return trial % 4 == 0   ? formatted("{:.4g}", t)
             : trial % 4 == 1 ? formatted("{:.4f}", 1.7e9 + t)
                              : formatted("{:.4f}", t);
    });
    SCOPED_TRACE(formatted("trial {}, step {}", trial, step));
    const Record record = record_of(text);
    const double found = record.time[1] - record.time[0];
    EXPECT_NEAR(found / step, 1, std::sqrt(3) * record.clock_doubt + 1e-11);
    EXPECT_NEAR(record.time[499] - record.time[0], 499 * found, 1e-9 * step);
    EXPECT_LT(record.clock_doubt, 2e-3);
  }
}

TEST(Time, ExactAndUnevenColumnsStayAsTheyAre) {
  const std::array<double (*)(int), 5> cases{
      [](int i) -> double { return i; },
      [](int i) -> double { return i + (i >= 100); },           // one row was lost
      [](int i) -> double { return i + std::floor(i / 9.0); },  // every tenth
      [](int i) -> double { return 3 * i + i * i % 3; },        // jitter
      [](int i) { return std::round(2.4 * i); }};               // a logger that waits for its ticks
  for (const auto steps : cases) {
    const Record record = record_of(
        timed("t,x\n", 200, [&](int i) { return formatted("{:.3f}", steps(i) / 1000); }, steps));
    for (int i = 0; i < 200; ++i) ASSERT_EQ(record.time[i], steps(i) / 1000);
    EXPECT_EQ(record.clock_doubt, 0);
  }
  EXPECT_THAT(refusal_of(timed("t,x\n", 200, [](int i) { return (i - (i > 99)) / 1000.0; })),
              HasSubstr("data row 100: the time 0.099 s is repeated"));
}

TEST(ReadSeries, TakesTimeAndTheOneOtherColumn) {
  for (const char* text : {"F (kN),t (ms)\n1,0\n2,500\n", "0,1000\n0.5,2000\n"}) {
    const Series series = read_series(table_of(text), {}, {});
    EXPECT_THAT(series.time, near({0, 0.5}));
    EXPECT_THAT(series.values, near({1000, 2000}));
  }
  const Table wide = table_of("t,a,b\n0,1,2\n1,3,4\n");
  EXPECT_THAT(refusal([&] { read_series(wide, {}, {}); }), HasSubstr("name the column"));
  EXPECT_THAT(read_series(wide, "t", "b").values, near({2, 4}));
}

TEST(Describe, ShowsHowTheFileWasUnderstood) {
  EXPECT_THAT(describe(table_of("fs;4\nX (mm);note\n2,5;a\n;b\n-1;c\n")),
              AllOf(HasSubstr("semicolons, decimal comma; names on line 2; data from line 3"),
                    HasSubstr("rows    3"), HasSubstr("0 s + 0.25 s x row (4 Hz)"),
                    testing::ContainsRegex("mm +0.001 +displacement +2.5 +-1 +-1 +2.5 +1\n"),
                    HasSubstr("'a' in column 'note'")));
}

}  // namespace
}  // namespace hailpinn
