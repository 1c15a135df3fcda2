#include "base/bytes.hpp"

#include <gtest/gtest.h>

#include <Eigen/Core>
#include <map>
#include <optional>

namespace hailpinn {
namespace {

struct Point {
  double x, y;

  bool operator==(const Point&) const = default;
};

struct Everything {
  std::string text;
  std::vector<Point> points;
  std::vector<bool> flags;
  std::map<std::string, std::vector<std::string>> lists;
  std::vector<std::optional<std::variant<int, std::string>>> choices;
  std::shared_ptr<const Point> shared, absent;
  Eigen::MatrixXf matrix;
  Eigen::Vector2d fixed;

  static auto members(auto& x) {
    return std::tie(x.text, x.points, x.flags, x.lists, x.choices, x.shared, x.absent, x.matrix,
                    x.fixed);
  }
};

Everything example() {
  return {std::string("a\0b", 3),
          {{1, 2}, {3, 4}},
          {true, false},
          {{"one", {"", "x"}}, {"none", {}}},
          {std::nullopt, 7, "seven"},
          std::make_shared<Point>(Point{5, 6}),
          nullptr,
          Eigen::MatrixXf::Random(2, 3),
          {8, 9}};
}

TEST(Bytes, EveryKindOfValueComesBack) {
  const Everything sent = example();
  const auto got = from_bytes<Everything>(to_bytes(sent));
  EXPECT_EQ(std::tie(got.text, got.points, got.flags, got.lists, got.choices, *got.shared),
            std::tie(sent.text, sent.points, sent.flags, sent.lists, sent.choices, *sent.shared));
  EXPECT_FALSE(got.absent);
  EXPECT_TRUE(got.matrix.rows() == 2 && got.matrix == sent.matrix && got.fixed == sent.fixed);
}

TEST(Bytes, TooFewOrTooManyAreRefused) {
  const std::string bytes = to_bytes(example());
  for (size_t size = 0; size < bytes.size(); ++size)
    EXPECT_THROW(from_bytes<Everything>(bytes.substr(0, size)), std::runtime_error) << size;
  EXPECT_THROW(from_bytes<Everything>(bytes + '\0'), std::runtime_error);
}

TEST(Bytes, SizesAreCheckedBeforeMemoryIsTaken) {
  const int64_t huge = int64_t{1} << 62;
  EXPECT_THROW(from_bytes<std::vector<double>>(to_bytes(huge)), std::runtime_error);
  EXPECT_THROW(from_bytes<Eigen::MatrixXd>(to_bytes(std::pair{huge, huge})), std::runtime_error);
  EXPECT_THROW(from_bytes<Eigen::VectorXd>(to_bytes(Eigen::Matrix2d::Zero().eval())),
               std::runtime_error);
  EXPECT_THROW((from_bytes<std::variant<char, bool>>("\2x")), std::runtime_error);
}

TEST(Bytes, TiedVariablesAreReadInPlace) {
  Eigen::VectorXd weights = Eigen::VectorXd::Zero(3);
  const double* memory = weights.data();
  int step = 0;
  from_bytes(to_bytes(std::pair{Eigen::Vector3d(1, 2, 3), 4}), std::tie(weights, step));
  EXPECT_TRUE(weights.data() == memory && weights[2] == 3 && step == 4);
}

}  // namespace
}  // namespace hailpinn
