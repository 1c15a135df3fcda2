#include "store/journal.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <fstream>

#include "base/error.hpp"
#include "store/envelope.hpp"

namespace hailpinn {
namespace {

namespace fs = std::filesystem;

std::string contents_of(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

// Runs that differ in every way that stacking them in one file could hide.
Finished odd_run(int64_t run) {
  const auto size = static_cast<size_t>(run);
  const std::vector<Value> values{true,
                                  int64_t{-1},
                                  2.5,
                                  "a \"b\"",
                                  std::vector{1.0, 2.0},
                                  Range{1, HUGE_VAL},
                                  std::vector<std::string>{"u"}};
  Result result{run,   "simulate", static_cast<Status>(run % 3),
                "why", 0.5,        {{"mixed", values[size % values.size()]}}};
  result.add("large", int64_t{(int64_t{1} << 60) + run});
  result.add("list", std::vector<double>(size, NAN), run % 2 == 0 ? "N" : "N/kg");
  if (run % 2 == 0) result.add("sometimes", false);
  result.add_series("curves/long", "point", std::vector<double>(1 + 5000 * size, 1.5), "m");
  const std::vector<std::string> labels{"u\t" + std::to_string(run % 3), "v"};
  result.arrays.push_back({"fit/matrix", {{"term", 2, labels}, {"item", 1 + size}}, {}, "1"});
  for (size_t i = 0; i < 2 * (1 + size); ++i)
    result.arrays.back().values.push_back(i == 1 ? NAN : static_cast<double>(i));
  result.arrays.push_back({"fit/count", {}, {-1}, "", true});
  return {result, 100 + size, "node", 1e9};
}

class JournalTest : public testing::Test {
 protected:
  JournalTest() { fs::create_directories(folder); }
  ~JournalTest() override { fs::remove_all(folder); }

  [[nodiscard]] Journal open() const {
    return {{output}, {.runs = 8}, {100, 101, 102, 103, 104, 105, 106, 107}};
  }
  static void append(Journal& journal, int64_t run) { journal.append(PackedRun::of(odd_run(run))); }
  [[nodiscard]] std::vector<int64_t> survivors(const std::string& bytes) const {
    std::ofstream(path, std::ios::binary) << bytes;
    Journal journal = open();
    journal.close();
    std::vector<int64_t> runs;
    for (int64_t i = 0; i < journal.runs(); ++i) {
      runs.push_back(journal.read(i).run);
      EXPECT_EQ(to_json(journal.read(i)), to_json(odd_run(runs.back()).result));
    }
    return runs;
  }
  [[nodiscard]] std::string bytes_of_runs(std::initializer_list<int64_t> runs) const {
    Journal journal = open();
    for (const int64_t run : runs) append(journal, run);
    return contents_of(path);
  }

  fs::path folder = fs::path(testing::TempDir()) / ("journal" + std::to_string(getpid()));
  fs::path output = folder / "out.h5", path = folder / "out.h5.journal";
};

TEST_F(JournalTest, RunsComeBackFromTheResultsFileBitForBit) {
  Journal journal = open();
  for (int64_t run = 0; run < 8; ++run) append(journal, run);
  journal.publish();
  journal.close();
  EXPECT_FALSE(fs::exists(path));
  SavedRuns saved(output);
  for (const int64_t run : {3, 0, 7, 1, 2, 4, 6, 5})
    EXPECT_TRUE(PackedRun::of(saved.read(run)).bytes == PackedRun::of(odd_run(run)).bytes) << run;
}

TEST_F(JournalTest, ATornEndCostsOnlyTheRunThatWasBeingWritten) {
  const std::string first = bytes_of_runs({1}), both = bytes_of_runs({0});
  for (size_t size = first.size(); size < both.size(); size += 7) {
    ASSERT_THAT(survivors(both.substr(0, size)), testing::ElementsAre(1));
    ASSERT_EQ(fs::file_size(path), first.size());
  }
  EXPECT_THAT(survivors(both.substr(0, 3)), testing::IsEmpty());
}

TEST_F(JournalTest, ADamagedByteCostsOnlyItsOwnRun) {
  const size_t first = bytes_of_runs({0}).size();
  const std::string all = bytes_of_runs({2, 1});
  for (size_t at = first; at < first + 60; ++at) {
    std::string damaged = all;
    damaged[at] = static_cast<char>(~damaged[at]);
    ASSERT_THAT(survivors(damaged), testing::ElementsAre(0, 1)) << at;
  }
}

TEST_F(JournalTest, EntriesOfAnEarlierVersionAreComputedAgain) {
  const std::string earlier = enclose(0, 102, "a run") + enclose(16, 103, "a note");
  EXPECT_THAT(survivors(earlier + bytes_of_runs({1})), testing::ElementsAre(1));
  EXPECT_THAT(open().notes(3), testing::IsEmpty());
  EXPECT_THROW(std::ignore = survivors(enclose(0, 999, "a run of another study")), InputError);
}

TEST_F(JournalTest, AnotherKindOfFileIsLeftAlone) {
  std::ofstream(path) << "my notes";
  EXPECT_THROW(std::ignore = open(), InputError);
  EXPECT_EQ(contents_of(path), "my notes");
}

}  // namespace
}  // namespace hailpinn
