#include "operators/deeponet.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/roots.hpp"
#include "kernels/dense.hpp"
#include "physics/trajectory.hpp"

namespace hailpinn {
namespace {

// At the trunk's point n in order, or for -1 at the start.
Node node_of(const LawPredictor::Answer& answer, const double* jets, int n) {
  const double v0 = answer.impact.v0, window = answer.impact.window;
  if (n < 0) return {0, {0, v0}, -answer.first_force};
  const double* z = jets + point_in_order(n);
  return {window * trunk_times()[point_in_order(n)],
          {v0 * window * z[0], v0 * z[kTrunkPoints]},
          v0 / window * z[2 * kTrunkPoints]};
}

Path path_of(const LawPredictor::Answer& answer, const double* jets) {
  std::vector<Node> nodes(std::min(answer.parted + 3, kTrunkPoints + 1));
  for (int n = -1; Node& node : nodes) node = node_of(answer, jets, n++);
  return interpolate(std::move(nodes));
}

}  // namespace

Eigen::VectorXf DeepOnet::inputs(const ScaledImpact& impact) const {
  return (whitening.leftCols<kReadings>().lazyProduct(impact.readings) + whitening.col(kReadings))
      .cast<float>();
}

LawPredictor::LawPredictor(DeepOnet model)
    : model_(std::move(model)),
      table_(model_.trunk.table(trunk_times())),
      coefficients_(Rows<double>::Ones(kBatch, table_.rows())),
      jets_(kBatch, table_.cols()) {
  signals_.push_back(padded_zeros<float>(kBatch, static_cast<int>(model_.whitening.rows())));
  for (const Eigen::MatrixXf& weights : model_.branch) {
    const auto outputs = static_cast<int>(weights.rows());
    layers_.push_back(padded_zeros<float>(static_cast<int>(weights.cols()), outputs));
    layers_.back().leftCols(outputs) = weights.transpose();
    signals_.push_back(padded_zeros<float>(kBatch, outputs));
  }
}

void LawPredictor::pass_branch(int count) {
  for (size_t l = 0; l < layers_.size(); ++l) {
    const int inputs = static_cast<int>(layers_[l].rows()) - 1;
    Eigen::Map<Eigen::ArrayXf> below(signals_[l].data(), count * signals_[l].cols());
    if (l > 0) below = below.tanh();
    signals_[l + 1].topRows(count).rowwise() = layers_[l].row(inputs);
    multiply(as_is(signals_[l]), layers_[l], count, inputs, Write::add, signals_[l + 1]);
  }
  const int functions = model_.trunk.functions();
  coefficients_.topLeftCorner(count, functions) =
      signals_.back().topLeftCorner(count, functions).cast<double>();
  multiply(as_is(coefficients_), table_, count, functions + 1, Write::set, jets_);
}

void LawPredictor::correct(const Law& law, double* jets, Answer& answer) {
  const Defect defect(law, answer.impact, jets);
  const double error = defect.relative_l2();
  if (defect.parted == kTrunkPoints || !std::isfinite(error)) {
    answer.unlike = "the predicted contact does not end";
    return;
  }
  answer.error_estimate = error;
  answer.parted = defect.parted;
  answer.first_force = law.contact_force({0, answer.impact.v0});
  // The highest point that the values rise to, even if they start higher.
  const auto crest = [&](const double* values, double before) {
    int top = -1;
    for (int n = 0; n < defect.parted; ++n) {
      const double value = values[point_in_order(n)];
      const bool rising = value >= std::exchange(before, value);
      if (rising && (top < 0 || value > values[point_in_order(top)])) top = n;
    }
    return top;
  };
  answer.deepest = crest(jets, 0);
  answer.hardest = crest(defect.force.data(), answer.first_force);
}

std::span<const LawPredictor::Answer> LawPredictor::predict(std::span<const LawCase> cases) {
  const auto count = static_cast<int>(cases.size());
  for (int i = 0; i < count; ++i) {
    const auto impact = scale_impact(cases[i].law, cases[i].v0);
    Answer& answer = answers_[i];
    answer.unlike = unlike_family(cases[i].law, impact);
    answer.error_estimate = std::numeric_limits<double>::infinity();
    if (!answer.unlike.empty()) continue;
    answer.impact = *impact;
    signals_[0].row(i).head(model_.whitening.rows()) = model_.inputs(*impact);
  }
  pass_branch(count);
  for (int i = 0; i < count; ++i) {
    if (answers_[i].unlike.empty()) correct(cases[i].law, &jets_(i, 0), answers_[i]);
  }
  return std::span(answers_).first(count);
}

Path LawPredictor::raw_path(int index) const {
  const Eigen::RowVectorXd jets = coefficients_.row(index).lazyProduct(table_);
  return path_of(answers_[index], jets.data());
}

Path LawPredictor::path(int index) const {
  const Answer& answer = answers_[index];
  Path path = path_of(answer, &jets_(index, 0));
  // A Response looks at every knot, and only those around the turns matter.
  size_t kept = 1;
  for (int n = 0; n + 1 < std::ssize(path.knots); ++n) {
    if (std::abs(n - answer.deepest) <= 1 || std::abs(n - answer.hardest) <= 1 ||
        n >= answer.parted - 1)
      path.knots[kept++] = path.knots[n + 1];
  }
  path.knots.resize(kept);
  return path;
}

Summary LawPredictor::summary(int index, const System& system) const {
  const Answer& answer = answers_[index];
  const auto node = std::bind_front(node_of, std::cref(answer), &jets_(index, 0));
  const Node before = node(answer.parted - 1), after = node(answer.parted);
  const auto margin = [&](double t) { return system.contact_margin(between(before, after, t)); };
  const double end = find_root(margin, {before.t, system.contact_margin(before.state)},
                               {after.t, system.contact_margin(after.state)}, 1e-9);
  const auto peak = [&](int n, auto quantity) {
    if (n < 0) return 0.0;
    const Node left = node(n - 1), middle = node(n), right = node(n + 1);
    const auto depth = [&](double t) {
      return -quantity(t < middle.t ? between(left, middle, t) : between(middle, right, t));
    };
    return -find_minimum(depth, left.t, std::min(right.t, end), 1e-3 * (right.t - left.t)).value;
  };
  const double force =
      std::max(answer.first_force,
               peak(answer.hardest, [&](const State& at) { return system.law.contact_force(at); }));
  return {end, peak(answer.deepest, [](const State& at) { return at.u; }), force,
          force * system.mass.value_or(1), -between(before, after, end).v / answer.impact.v0};
}

WarmStart warm_start_of(std::shared_ptr<LawPredictor> predictor, const Law& law) {
  // Training squares this error in one step, and goes on by itself if that is not enough.
  static constexpr double kRoughest = 0.02;
  return [own = std::move(predictor), law](const Eigen::VectorXd& speeds) {
    std::vector<LawCase> cases;
    for (const double v0 : speeds) cases.push_back({law, v0});
    std::vector<Path> paths;
    for (std::span rest(cases); !rest.empty(); rest = std::span(cases).subspan(paths.size())) {
      const auto answers =
          own->predict(rest.first(std::min<size_t>(rest.size(), LawPredictor::kBatch)));
      for (int i = 0; i < std::ssize(answers); ++i) {
        if (!answers[i].unlike.empty()) {
          throw Failure(formatted("at {:.3g} m/s the law is unlike those that were learned: {}",
                                  rest[i].v0, answers[i].unlike));
        }
        if (answers[i].error_estimate > kRoughest) {
          throw Failure(
              formatted("at {:.3g} m/s the residual gives an estimated error of {:.2g}, over the "
                        "tolerance of {:.2g}",
                        rest[i].v0, answers[i].error_estimate, kRoughest));
        }
        paths.push_back(own->path(i));
      }
    }
    return paths;
  };
}

}  // namespace hailpinn
