#include "campaign/dispatcher.hpp"

#include <gmock/gmock.h>

namespace hailpinn {
namespace {

using testing::ElementsAre;

struct Books final : ResultSink {
  std::vector<int64_t> kept;
  std::vector<Report> notes;

  void keep(const Report::Run& finished) override { kept.push_back(finished.packed.run); }
  void note(int64_t, const Report& report) override {
    notes.push_back(from_bytes<Report>(to_bytes(report)));
  }
  void on_error(const std::string& error) override { FAIL() << error; }
};

const std::vector<RunKey> kKeys(100, 7);

// Run 0 has a follow-up of three parts, and the first of them is done.
void begin_follow_up(Dispatcher& dispatcher, double seconds) {
  dispatcher.add(0);
  dispatcher.absorb({.items = dispatcher.next()->items, .runs = {{.follow_up = {3, "state"}}}});
  dispatcher.absorb(
      {.items = dispatcher.next()->items, .parent = 0, .parts = {{10}}, .seconds = seconds});
}

TEST(Dispatcher, HandsOutAgainWhatAReportLeftUndone) {
  Books books;
  Dispatcher dispatcher(kKeys, 2, kNoLimit, books);
  for (int64_t run = 0; run < 100; run += 10) dispatcher.add(run);
  while (const auto assignment = dispatcher.next())
    dispatcher.absorb({.items = assignment->items, .runs = {{{assignment->items[0]}}}});
  EXPECT_TRUE(dispatcher.done());
  EXPECT_THAT(books.kept, ElementsAre(0, 10, 20, 30, 40, 50, 60, 70, 80, 90));
}

TEST(Dispatcher, GoesOnFromItsNotesUnderAnotherNumber) {
  Books books;
  Dispatcher first(kKeys, 2, kNoLimit, books), second(kKeys, 2, kNoLimit, books);
  begin_follow_up(first, 1);
  second.add(5, books.notes);
  for (const int part : {1, 2}) {
    const Assignment assignment = second.next().value();
    EXPECT_THAT(assignment.items, ElementsAre(part));
    EXPECT_EQ(assignment.state, "state");
    second.absorb(
        {.items = {part}, .parent = assignment.parent, .parts = {{10.0 + part}}, .seconds = 1});
  }
  const PendingRun pending = second.next_to_gather().value();
  EXPECT_EQ(pending.run.packed.run, 5);
  EXPECT_EQ(pending.run.packed.seconds, 3);
  EXPECT_EQ(pending.parts, (decltype(pending.parts){{0, {10}}, {1, {11}}, {2, {12}}}));
}

TEST(Dispatcher, TheTimeLimitCoversARunWithItsParts) {
  Books books;
  Dispatcher dispatcher(kKeys, 2, 5, books);
  begin_follow_up(dispatcher, 3);
  const Assignment assignment = dispatcher.next().value();
  EXPECT_EQ(assignment.seconds, 2);
  dispatcher.absorb({.items = assignment.items, .parent = 0, .seconds = 2});
  EXPECT_FALSE(dispatcher.next());
  EXPECT_FALSE(dispatcher.next_to_gather().value().whole());
}

}  // namespace
}  // namespace hailpinn
