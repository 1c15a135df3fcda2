#include <algorithm>
#include <array>
#include <cmath>

#include "base/format.hpp"
#include "base/random.hpp"
#include "fixture.hpp"

namespace hailpinn {
namespace {

using testing::HasSubstr;

TEST(Delimited, EveryLayoutReadsAsTheCleanFile) {
  for (const char* text : {
           "t,x_mm\n0,1.5\n0.5,-2\n1,3\n",
           "\xEF\xBB\xBFt,x_mm\r\n0,1.5\r\n0.5,-2\r\n1,3",
           "t;x [mm];\r0;1,5;\r0,5;-2;\r1;3;\r;;\r",
           "\"t\",\"x, (mm)\"\n\"0\",\"1,5\"\n\"0,5\",\"-2\"\n\"1\",\"3\"\n",
           "Drop test 12\n\nOperator,Ann\nT,X\nms,mm\n0,+1.5\n\n5e2,-2\n1000,3\nMean,0.83\nEnd\n",
           "s\tmm\nt\tx\n0\t1.5\n# paused\n0.5\t-2\n1\t3\n",
           "t,x,note\ns,mm,\nSmp,Avg,\n0,1.5,\n0.5,-2,hit\n1,3\n",
           "# rig 2\n# Time (s)  X (mm)\n  0   1.5\n  0.5  -2\n  1   3\n",
           "Time in s  Position in mm\n---------  ---\n0 1,5\n0,5 -2\n1 3\n",
           ",t,x/mm\n0,0,1.5\n1,0.5,-2\n2,1,3\n",
           "t,x_mm\n# rig 2, left\n0,1.5\n0.5,-2\n1,3\n",
           "clock,t,x_mm\n12:00:00,0,1.5\n12:00:01,0.5,-2\n12:00:02,1,3\n",
           "# Sample rate: 2 Hz\nx_mm\n1,5\n-2\n3\n",
           "dt (ms);500\nx_mm\n1,5\n-2\n3\n",
           "Sample interval,500,ms\nclock,x_mm\n12:00:00,1.5\n12:00:01,-2\n12:00:02,3\n",
           "\"Time\r\n(s)\",\"X\n(mm)\"\n0,1.5\n,\n0.5,-2\n1,3\n",
           "dt,0.5\nx\u00A0(mm),y\n1.5,0\n\n-2,0\n3,0\n,\n",
           "t,x_mm\n0,1.5\n0.5,\u22122\n1,3\n",
           "x_mm\tt\n1.5\t0\n-2\t0.5\n3\t1\n",
           "X,CH1,Start,Increment,\nSequence,mm,-2,0.5\n4,1.5,\n5,-2,\n6,3,\n",
           "Y_Unit_Label\tmm\t\nDelta_X\t0,5\t\nX_Value\tA\tComment\n\t1,5\n\t-2\tbump\n\t3\n",
           ("Sample Interval,CH1:0.5\nVertical Units,CH1:mm,,\nHorizontal Units,us,,\nSource,CH1\n"
            "Second,Value\n0,1.5\n0.5,-2\n1,3\n"),
           ("Vertical Units,CH1:mm CH2:V,,\nSource,CH1,CH2\n"
            "Second,Value,Value\n0,1.5,0\n0.5,-2,0\n1,3,0\n"),
           "CH1(mm),t0 = 0s, tInc = 5e-01,\n1.5,,\n-2,,\n3,,\n",
           "CH1(mm),t0 = 0s, tInc = 5e-01\n1.5\n-2\n3\n",
           "Ice ball 7.5 g\nmm\n# dt = 0.5\n1.5\n-2\n3\n",
           "Uhrzeit,Zeit (s),x_mm\n12:00:00,0,1.5\n12:00:00,0.5,-2\n12:00:01,1,3\n",
           ("timestamp x_mm\n2024-05-01 10:00:00.0 1.5\n2024-05-01 10:00:00.5 -2\n"
            "2024-05-01 10:00:01.0 3\n"),
           "t,x_mm\n10:00:00,1.5\n10:00:00.5,-2\n10:00:01,3\nMean,0.83\n",
           "Horizontal Units,s,,0,1.5,\nVertical Units,mm,,0.5,-2,\n,,,1,3,\n",
       }) {
    SCOPED_TRACE(text);
    Record record;
    ASSERT_EQ(refusal([&] { record = record_of(text); }), "accepted");
    EXPECT_THAT(record.time, near({0, 0.5, 1}));
    ASSERT_EQ(record.signals.size(), 1);
    EXPECT_THAT(record.signals[0].values, near({1.5e-3, -2e-3, 3e-3}));
  }
}

TEST(Delimited, RefusalsNameTheLineAndTheCause) {
  for (const auto& [text, message] : std::vector<std::array<std::string, 2>>{
           {"", "lab: the file holds no data"},
           {"t,x\n", "lab:1: no row of numbers"},
           {"t,x\n0,1.5\nt,x\n1,2.5\n2,3.5\n3,4\n", "lab:3: text before more numbers (line 4)"},
           {"t,x\nover,1.5\n1,2.5\n2,3.5\n", "lab:2: text before more numbers"},
           {"t,x\n0,over\n1,2.5\n2,3.5\n", "lab:2: 'over' in column 'x' (data row 0)"},
           {"t,x\n0,1.5\n1,2.5\n#DIV/0!,3.5\n", "lab:4: '#DIV/0!'"},
           {"t,x\n0,1.5\n1,2.5\n2-,3.5\n", "lab:4: '2-'"},
           {"t,x\n0,1.5\n1,inf\n2,3.5\n", "lab:3: 'inf'"},
           {"t,x\n0,1.5\n1,1e999\n2,3.5\n", "lab:3: '1e999'"},
           {"t;x\n0,5;1\n1;2.250\n2;3\n", "lab:3: '2.250' in column 'x' (data row 1) has another"},
           {"t\tx\n0\t999\n1\t1,250\n", "decimals or thousands"},
           {"t,x\n0,5,1,25\n1,5,2,25\n", "lab:1: 2 names for rows of up to 4 cells"},
           {"0,5\n1,25\n", "lab:1: '0,5' could be two whole numbers"},
           {"t,x\n0,1.5\n1,2.5\n2", "lab:4: the row has 1 of 2 cells"},
           {"dt,1\nx\n1.5\n\n2.5\n", "lab:4: with no time column, this empty row"},
           {"dt,1\nx,y\n1.5,1\n,\n2.5,1\n", "lab:4: with no time column, this empty row"},
           {"\"t\n(s)\",x\n0,1.5\n0,2.5\n", "lab:4: data row 1"},
           {"t,x (mm)\ns,m\n0,1.5\n1,2.5\n", "lab:2: the unit 'm' contradicts"},
           {"X_Dimension\tFrequency\nX_Value\tx\n0\t1.5\n1\t2\n",
            "lab:1: the file holds a spectrum"},
           {"Delta_X\t1\t2\nX_Value\tx\ty\n\t1\t2\n\t3\t4\n", "no column is evidently time"},
           {"Sample rate: 1,000 Hz\nx\n1\n2\n", "no column is evidently time"},
       }) {
    EXPECT_THAT(refusal_of(text), HasSubstr(message)) << text;
  }
}

TEST(Delimited, GapsAreMissingSamples) {
  const Table table = table_of("t,x\n0,\n1,NaN\n\n2,2.5\n3,#N/A\n4,n/a\n");
  EXPECT_THAT(table.columns[1].values, near({NAN, NAN, 2.5, NAN, NAN}));
  EXPECT_THAT(table.lines, testing::ElementsAre(2, 3, 5, 6, 7));
}

TEST(Delimited, ATitleIsNotAUnit) {
  for (const std::string title : {"Ice ball 7.5 g", "Ice ball 25 mm", "shot_7.5_g", "At 23 m/s"}) {
    const std::string text = title + "\n1.5\n2.5\n1.0\n";
    EXPECT_THAT(refusal_of(text, {.rate = 1}), HasSubstr("no column is evidently a signal"));
    EXPECT_THAT(refusal_of(text, {.rate = 1, .signals = {SignalSource{"1"}}}),
                HasSubstr("the end of a title"));
  }
  for (const std::string name : {"Position 2 mm", "CH 1 mm", "laser_2_mm"}) {
    EXPECT_THAT(record_of(name + "\n1.5\n2.5\n", {.rate = 1}).signals[0].values,
                near({1.5e-3, 2.5e-3}));
  }
}

// A table whose first cells are these.
std::string stamped(const std::vector<std::string>& cells) {
  std::string text = std::ranges::count(cells[0], ';') > 0 ? "Date;Time;x\n" : "when;x\n";
  for (const std::string& cell : cells) text += cell + ";1.5\n";
  return text;
}

TEST(Delimited, DatesAndClockTimesAreSecondsFromTheFirstRow) {
  for (const auto& cells : std::vector<std::vector<std::string>>{
           {"2024-02-28T23:59:59.75", "2024-02-29T00:00:00", "2024-02-29T00:00:01.25"},
           {"2023-12-31 23:59:59,750", "2024-01-01", "2024-01-01 00:00:01,250"},
           {"2024-03-31T01:59:59.75+01:00", "2024-03-31T03:00:00+0200", "2024-03-31T01:00:01.25Z"},
           {"2024-05-01 04:29:59.75 -05:30", "2024-05-01 10:00 UTC", "2024-05-01 12:00:01.25+02"},
           {"20240501T095959.75", "20240501T100000", "20240501T100001.25"},
           {"01/05/2024 09:59:59.75", "01/05/2024 10:00:00", "01/05/2024 10:00:01.25"},
           {"01/05/2024 23:59:59.75", "02/05/2024 00:00:00", "02/05/2024 00:00:01.25"},
           {"5/1/24 11:59:59.75 PM", "5/2/24 12:00:00 AM", "5/2/24 12:00:01.25 AM"},
           {"30.04.2024;23:59:59,75", "01.05.2024;00:00:00,00", "01.05.2024;00:00:01,25"},
           {"30-Apr-2024 23:59:59.75", "01-May-2024 00:00:00", "01-May-2024 00:00:01.25"},
           {"May 1, 2024 11:59:59.75 AM", "May 1, 2024 12:00 PM", "May 1, 2024 12:00:01.25 PM"},
           {"23:59:59.750", "00:00:00.000", "00:00:01.250"},
           {"9:59:59:750", "10:00:00:000", "10:00:01:250"},
           {"00:00.0", "00:00.25", "00:01.5"},
       }) {
    SCOPED_TRACE(cells[0]);
    Record record;
    ASSERT_EQ(refusal([&] { record = record_of(stamped(cells)); }), "accepted");
    EXPECT_THAT(record.time, testing::ElementsAre(0, 0.25, 1.5));
  }
  EXPECT_THAT(record_of(stamped({"59:59.5", "00:00.5"})).time, near({3599.5, 3600.5}));
  EXPECT_THAT(
      record_of(stamped({"2024-05-01T10:00:00.123456789", "2024-05-01T10:00:00.123456796"})).time,
      testing::ElementsAre(0, 7e-9));
  EXPECT_THAT(record_of("t,x\n2024-05-01T10:00:00,\n2024-05-01T10:00:01,\n2024-05-01T10:00:02,3\n")
                  .signals[0]
                  .values,
              near({NAN, NAN, 3}));
}

TEST(Delimited, DatesAndClockTimesThatAreInDoubtAreRefused) {
  for (const auto& [first, second, message] : std::vector<std::array<std::string, 3>>{
           {"01/05/2024 10:00:00", "03/06/2024 10:00:00", "the day or the month first"},
           {"13/05/2024 10:00:00", "05/13/2024 10:00:01", "in another order"},
           {"10:05", "10:06", "hours and minutes, or minutes and seconds"},
           {"2023-02-28 10:00:00", "2023-02-29 10:00:00", "is not a date or clock time"},
           {"10:00:00", "10:61:00", "is not a date or clock time"},
           {"01:59:59 CET", "03:00:00 CEST", "in another zone"},
           {"12:59:59", "01:00:00", "time runs backwards"},
       }) {
    EXPECT_THAT(refusal_of(stamped({first, second})),
                testing::AllOf(HasSubstr("lab:3: "), HasSubstr(message)));
  }
}

// Writes a LabVIEW file, whose one channel is a sine of the time at which it is sampled.
struct Lvm {
  double step = 0.001;
  bool x_values = true;
  std::string text =
      "LabVIEW Measurement\t\nWriter_Version\t2\nSeparator\tTab\n***End_of_Header***\t\n";

  Lvm& header(int samples, double x0, double clock = 0, std::string_view unit = "m") {
    text += formatted(
        "\t\nChannels\t1\t\nSamples\t{}\t\nDate\t2024/05/"
        "01\t\nTime\t10:00:{:022.19f}\t\nY_Unit_Label"
        "\t{}\t\nX0\t{:.16E}\t\nDelta_X\t{:.6f}\t\n***End_of_Header***\t\t\nX_Value\tu\tComment\n",
        samples, clock, unit, x0, step);
    return *this;
  }

  Lvm& rows(int count, double x0, double from) {
    for (int i = 0; i < count; ++i) {
      if (x_values) text += formatted("{:.6f}", x0 + i * step);
      text += formatted("\t{:.6f}\n", std::sin(100 * (from + i * step)));
    }
    return *this;
  }

  [[nodiscard]] std::vector<Record> read(const RecordSource& source = {}) const {
    return read_records(table_of(text), source);
  }
};

void expect_sine(const Record& record, size_t rows, double from) {
  ASSERT_EQ(record.time.size(), rows);
  for (size_t i = 0; i < rows; ++i) {
    const double t = from + record.time[i] - record.time[0];
    ASSERT_NEAR(record.signals[0].values[i], std::sin(100 * t), 2e-5) << i;
  }
}

TEST(LabView, SegmentsThatFollowOnAreOneRecordAndGiveTheStep) {
  for (const double step : {0.001, 6 / 51200.0}) {
    for (const bool x_values : {true, false}) {
      for (const bool by_x0 : {true, false}) {
        SCOPED_TRACE(formatted("{} {} {}", step, x_values, by_x0));
        Lvm file{step, x_values};
        for (int k = 0; k < 5; ++k) {
          const double start = 1000 * k * step, x0 = by_x0 ? start : 0;
          file.header(1000, x0, start - x0).rows(1000, x0, start);
          file.text += "***Start_Special***\n1\t2\n***End_Special***\n";
        }
        const auto records = file.header(0, 0).read();
        ASSERT_EQ(records.size(), 1);
        EXPECT_EQ(records[0].name, "lab");
        expect_sine(records[0], 5000, 0);
        EXPECT_LT(records[0].clock_doubt, by_x0 ? 1e-12 : 1e-4);
      }
    }
  }
  for (const bool x_values : {true, false})
    expect_sine(Lvm{0.001, x_values}.header(50, 0).rows(100, 0, 0).read().at(0), 100, 0);
}

TEST(LabView, OtherSegmentsAreARecordEach) {
  for (const Lvm& file : {
           Lvm{}.header(50, 0).rows(50, 0, 0).rows(50, 0, 7),
           Lvm{}.header(50, 0).rows(50, 0, 0).rows(50, 7, 7),
           Lvm{}.header(50, 0).rows(50, 0, 0).header(50, 0, 7).rows(50, 0, 7),
           Lvm{0.001, false}.header(50, 0).rows(50, 0, 0).header(50, 7).rows(50, 7, 7),
           Lvm{0.001, false}.header(50, 0).rows(50, 0, 0).rows(50, 0, 7),
       }) {
    SCOPED_TRACE(file.text);
    const auto records = file.read();
    ASSERT_EQ(records.size(), 2);
    EXPECT_EQ(records[1].name, "lab#2");
    expect_sine(records[0], 50, 0);
    expect_sine(records[1], 50, 7);

    const auto second = file.read({.rows = {{60, 100}}});
    ASSERT_EQ(second.size(), 1);
    EXPECT_EQ(second[0].name, "lab#2");
    expect_sine(second[0], 40, 7.01);
    const Table table = table_of(file.text);
    EXPECT_THAT(describe(table), HasSubstr("record  lab#2, rows = [50, 100]"));
    EXPECT_THAT(refusal([&] { read_series(table, {}, {}); }), HasSubstr("does not follow on"));
    EXPECT_EQ(read_series(table, {}, {}, {}, {{50, 100}}).time.size(), 50);
  }
  const auto records =
      Lvm{}.header(9, 0).rows(9, 0, 0).header(9, 0.009, 0, "mm").rows(9, 0.009, 1).read();
  EXPECT_NEAR(records.at(1).signals[0].values[0], 1e-3 * std::sin(100), 1e-9);
}

TEST(LabView, ASlowLoggerWritesOneRecord) {
  Lvm file{1};
  for (const double t : {0.0, 0.3, 1.2, 1.5, 4.0}) file.header(1, t).rows(1, t, t);
  EXPECT_THAT(file.read().at(0).time, near({0, 0.3, 1.2, 1.5, 4}));
  // Delta_X is then the step of what each reading averages.
  EXPECT_THAT(Lvm{}.header(1, 0).rows(1, 0, 0).rows(1, 1, 1).read().at(0).time, near({0, 1}));
}

std::string fixed_rows(int count) {
  std::string text = "t,x\n";
  for (int i = 0; i < count; ++i) text += formatted("{},{:.4f}\n", i, std::sin(i));
  return text;
}

TEST(Delimited, ALastNumberThatWasCutIsRefused) {
  EXPECT_THAT(refusal_of(fixed_rows(20) + "20,0.91"), HasSubstr("lab:22: the file seems cut off"));
  EXPECT_EQ(table_of(fixed_rows(20) + "20,0.9129").rows(), 21);
  EXPECT_EQ(table_of(fixed_rows(20) + "20,0.91\n").rows(), 21);
}

TEST(Delimited, FaultsPastTheOpeningLinesAreFound) {
  const std::string rows = fixed_rows(3000);
  EXPECT_THAT(refusal_of(rows + "3000,1,250\n"), HasSubstr("lab:3002: the row has more than"));
  EXPECT_THAT(refusal_of(rows + "3000,1.2.3\n"), HasSubstr("lab:3002: '1.2.3'"));
  EXPECT_THAT(refusal_of(rows + "paused\n3000,1\n"), HasSubstr("lab:3002: text before"));
}

TEST(Delimited, LimitsAreStated) {
  EXPECT_THAT(refusal_of(std::string(kMostLineBytes + 1, '1')),
              HasSubstr("lab:1: the line is long"));
  std::string wide;
  for (size_t i = 0; i <= kMostColumns; ++i) wide += "1,";
  EXPECT_THAT(refusal_of(wide), HasSubstr("limit of 1000 columns"));
  const ScratchFile sparse;
  std::filesystem::resize_file(sparse.path(), kMostFileBytes + 1);
  EXPECT_THAT(refusal([&] { read_table(sparse.path()); }), HasSubstr("limit of 2 GiB"));
  EXPECT_THAT(refusal([&] { read_table(sparse.path().parent_path()); }),
              HasSubstr("cannot be read"));
}

// Writes a table in a layout drawn at random.
class RandomFile {
 public:
  explicit RandomFile(uint64_t seed) : random_(seed, Purpose::data) {
    const size_t rows = 2 + pick(30);
    columns.resize(2 + pick(4));
    if (pick(2)) text += "\xEF\xBB\xBF";
    if (pick(2)) text += "Drop test 7, 3 May 2021" + end_ + end_;
    if (pick(2)) add_row({"Gain", "20"});
    if (pick(2)) text += "# exported, unfiltered" + end_;
    std::vector<std::string> cells(columns.size());
    for (size_t c = 0; c < cells.size(); ++c) cells[c] = formatted("ch{}", c);
    add_row(cells);
    if (has_units) add_row(std::vector<std::string>(cells.size(), "mm"));
    for (size_t row = 0; row < rows; ++row) {
      for (size_t c = 0; c < cells.size(); ++c) cells[c] = draw_cell(columns[c], c > 0 && row != 1);
      add_row(cells);
      if (pick(10) == 0) text += end_;
    }
    if (pick(2)) text += "End of data" + end_;
  }

 private:
  size_t pick(size_t count) { return static_cast<size_t>(random_.uniform() * count); }

  std::string draw_cell(std::vector<double>& column, bool may_be_missing) {
    if (may_be_missing && pick(8) == 0) {
      column.push_back(NAN);
      return separator_ == ' ' || pick(2) ? "NaN" : "";
    }
    column.push_back(random_.normal() * std::pow(10, random_.uniform(-8, 8)));
    std::string cell = formatted("{}", column.back());
    if (comma_) std::ranges::replace(cell, '.', ',');
    return cell;
  }

  void add_row(const std::vector<std::string>& cells) {
    for (const std::string& cell : cells) {
      text += quoted_ ? '"' + cell + '"' : cell;
      if (trailing_ || &cell != &cells.back()) text += separator_ + padding_;
    }
    text += end_;
  }

  Random random_;
  char separator_ = ",;\t "[pick(4)];
  bool quoted_ = pick(4) == 0, trailing_ = pick(3) == 0;
  bool comma_ = pick(2) && (separator_ != ',' || quoted_);
  std::string padding_ = pick(3) ? "" : " ";
  std::string end_ = std::array{"\n", "\r\n", "\r"}[pick(3)];

 public:
  bool has_units = pick(2);
  std::vector<std::vector<double>> columns;
  std::string text;
};

TEST(Delimited, RandomTablesInRandomLayoutsReadBackEqual) {
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    const RandomFile file(seed);
    SCOPED_TRACE(file.text);
    const Table table = table_of(file.text);
    ASSERT_EQ(table.columns.size(), file.columns.size());
    for (size_t c = 0; c < file.columns.size(); ++c) {
      const Column& column = table.columns[c];
      ASSERT_EQ(column.name, formatted("ch{}", c));
      ASSERT_EQ(column.unit, file.has_units ? "mm" : "");
      ASSERT_EQ(column.fault, "");
      ASSERT_THAT(column.values, near(file.columns[c]));
    }
  }
}

}  // namespace
}  // namespace hailpinn
