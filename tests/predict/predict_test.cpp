#include "predict/predict.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "forward/train.hpp"
#include "predict/policy.hpp"

namespace hailpinn {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::ThrowsMessage;

struct Collected final : RowSink {
  std::vector<std::string> columns;
  std::vector<std::vector<double>> rows;

  void begin(const std::vector<std::string>& names, size_t) override { columns = names; }
  void row(std::span<const double> values) override {
    rows.emplace_back(values.begin(), values.end());
  }
};

// u'' + 1e6 u = 0, whose peak is v0 / 1000.
SavedModel spring() {
  const System system{Law{{"u", 1e6}}, Contact::unilateral};
  const Trained trained = train({.system = system, .family = {.low = 2, .high = 6}});
  return {trained.model, trained.error_estimate, 1e-6, {system}};
}

// u'' + 2 u' + 100 u = F, with no layers to add to the linear response.
SavedLoadModel oscillator_from_records() {
  const FourierOperator network{
      .oscillator = {100, 2}, .reach = 0.1, .step = 0.01, .measured = true, .band = 100};
  return {{.network = network, .tolerance = 0.01, .error = 0.001}};
}

TEST(Predict, GivesCurvesAndSummariesAsRows) {
  const SavedModel model = spring();
  Collected curves, summaries;
  predict(model, listed_speeds({3, 5}), {.times = {0, 1e-3}}, curves);
  EXPECT_THAT(curves.columns, ElementsAre("v0", "t", "u", "v", "a", "force"));
  ASSERT_EQ(curves.rows.size(), 4);
  EXPECT_NEAR(curves.rows[3][2], 5e-3 * std::sin(1), 1e-8);
  predict(model, listed_speeds({3}), {.output = PredictOutput::summaries}, summaries);
  EXPECT_EQ(summaries.columns[2], "peak_displacement");
  EXPECT_NEAR(summaries.rows.at(0)[2], 3e-3, 1e-8);
}

TEST(Predict, RefusesBeforeTheSinkBegins) {
  const SavedModel model = spring();
  Collected sink;
  EXPECT_THAT([&] { predict(model, listed_speeds({3}), {.tolerance = 1e-16}, sink); },
              ThrowsMessage<Failure>(AllOf(HasSubstr("at v0 = 3"), Not(HasSubstr("--")))));
  EXPECT_THROW(predict(model, listed_speeds({3, -1}), {}, sink), InputError);
  EXPECT_THROW(predict(model, {}, {}, sink), InputError);
  EXPECT_THROW(predict(model, listed_speeds({3}), {.points = 5, .times = {0}}, sink), InputError);
  EXPECT_THROW(predict(model, listed_speeds({3}), {.output = PredictOutput::intervals}, sink),
               InputError);
  EXPECT_THROW(predict(oscillator_from_records(), {{0, 0}, {1, 1}}, {}, sink), InputError);
  EXPECT_THAT(sink.columns, IsEmpty());
}

TEST(Predict, WarnsThroughTheLoggerAlone) {
  SavedModel model = spring();
  model.law.u_high = 4e-3;
  std::vector<std::string> warnings;
  const PredictOptions options{
      .logger = [&](const std::string& line) { warnings.push_back(line); }};
  Collected sink;
  testing::internal::CaptureStderr();
  predict(model, listed_speeds({3}), options, sink);
  EXPECT_THAT(warnings, IsEmpty());
  predict(model, listed_speeds({3, 5}), options, sink);
  predict(oscillator_from_records(), {{0, 1}, {1, 1}}, options, sink);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("at 5 m/s the result lies beyond the 0.004 m"),
                                    HasSubstr("no residual was checked")));
  predict(model, listed_speeds({5}), {}, sink);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(Predict, ExtrapolatesFromRecordsOnlyIfAsked) {
  const LoadHistory heavy{{0, 1}, {100, 100}};
  Collected sink;
  EXPECT_THAT([&] { predict(oscillator_from_records(), heavy, {}, sink); },
              ThrowsMessage<Failure>(HasSubstr("or pass extrapolate")));
  predict(oscillator_from_records(), heavy, {.points = 3, .extrapolate = true}, sink);
  EXPECT_EQ(sink.rows.size(), 3);
}

TEST(Policy, HoldsAModelWithoutAToleranceToItsEstimateAndTheUsableLimit) {
  const PredictOptions options;
  EXPECT_EQ(Policy(options, {}, 0.01).tolerance(), 0.02);
  EXPECT_EQ(Policy(options, {}, 0.3).tolerance(), kUsableError);
  const Policy policy(options, 1e-3, 0.3);
  EXPECT_TRUE(policy.accepts(Evidence{1e-3, "faster than any"}));
  for (const double error : std::array<double, 3>{2e-3, NAN, INFINITY})
    EXPECT_FALSE(policy.accepts(error));
}

}  // namespace
}  // namespace hailpinn
