// A task that src/ knows nothing of, through whole campaigns.

#include <gmock/gmock.h>

#include "base/interrupt.hpp"
#include "campaign/campaign.hpp"

namespace hailpinn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::atomic<int> runs_begun;

KeyGroup drop_keys() { return {.keys = {{"drop.height", Type::number, "In m.", 1.0, kPositive}}}; }

// Its follow-up is two bounces, each at half the speed of the last.
struct Drop final : Plan {
  double height;

  Drop(const Settings& settings, InputFiles&) : height(settings.number("drop.height")) {
    if (height > 100) settings.refuse("drop.height", "is too high to leave out drag");
  }
  void run(Result& result, RunContext& context) override {
    ++runs_begun;
    check_interrupt();
    const double speed = std::sqrt(20 * height);
    result.add("speed", speed, "m/s");
    context.follow_up = {2, to_bytes(speed)};
  }
  std::vector<double> part(const std::string& state, int index) override {
    return {from_bytes<double>(state) / (2 << index)};
  }
  void gather(Result& result, const std::string&, const Parts& parts) override {
    result.add("last_speed", parts.back().at(0), "m/s");
  }
};

TableLines drop_table(const Result& result) {
  return {{{"last", to_text(*result.find("last_speed"))}}};
}

class OwnTask : public testing::Test, public CampaignLogger {
 protected:
  OwnTask() { runs_begun = 0; }
  ~OwnTask() override {
    for (const char* suffix : {"", ".journal"}) std::filesystem::remove(output + suffix);
  }

  ExitStatus run(const std::string& text, double wall_time = 60) {
    CampaignOptions options{{output}};
    options.wall_time = wall_time;
    const auto read = [&] { return parse_study(tasks.keys(), text, {"study"}); };
    return run_campaign(*connect(), tasks, read, options, *this);
  }
  std::string refusal(const std::string& text) try {
    run(text);
    return "";
  } catch (const InputError& error) {
    return error.what();
  }

  void begin(const RunCounts&, int) override {}
  void finished(const PackedRun&, const RunCounts&) override {}
  void tick(const RunCounts&) override {}
  void stopped(const std::string&, const RunCounts&) override {}
  void end(Journal& results, const RunCounts&) override {
    for (int64_t i = 0; i < results.runs(); ++i) {
      const Result result = results.read(i);
      cells.push_back(tasks.find(result.task)->table(result)[0][0].second);
    }
  }

  TaskRegistry tasks{{{"drop", {drop_keys}, make_plan<Drop>, drop_table}}};
  std::string sweep = "task = 'drop'\nsweep.drop.height = [5, 20, 80]";
  std::string output = testing::TempDir() + std::to_string(getpid()) + ".h5";
  std::vector<std::string> cells;
};

TEST_F(OwnTask, IsSweptRunSavedAndReused) {
  EXPECT_EQ(run(sweep), kAllOk);
  EXPECT_THAT(cells, ElementsAre("2.5", "5", "10"));
  EXPECT_EQ(read_field(output, "speed", 1), 20);
  EXPECT_EQ(run(sweep), kAllOk);
  EXPECT_EQ(runs_begun, 3);
}

TEST_F(OwnTask, HasItsKeysChecked) {
  EXPECT_THAT(refusal("task = 'train'"), HasSubstr("one of drop,"));
  EXPECT_THAT(refusal("task = 'drop'\nheight = 1"), HasSubstr("did you mean \"drop.height\""));
  EXPECT_THAT(refusal("task = 'drop'\ndrop.height = 200"), HasSubstr("study:2: drop.height is"));
}

TEST_F(OwnTask, GoesOnInTheSameProcessAfterAnInterrupt) {
  {
    const InterruptScope scope([] { return runs_begun >= 2; });
    EXPECT_EQ(run(sweep), kResumable);
  }
  EXPECT_EQ(run(sweep), kAllOk);
  EXPECT_THAT(cells, ElementsAre("2.5", "5", "10"));
  EXPECT_EQ(runs_begun, 4);  // only the second was begun twice
}

TEST_F(OwnTask, TheEndOfItsWallTimeDoesNotStopTheCaller) {
  const InterruptScope scope([] { return false; });
  EXPECT_EQ(run(sweep, 0), kResumable);
  EXPECT_FALSE(stop_requested());
  EXPECT_EQ(run(sweep), kAllOk);
}

}  // namespace
}  // namespace hailpinn
