#include "operators/fourier_start.hpp"

#include "base/interrupt.hpp"

namespace hailpinn {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr Index kInputs = FourierLayout::kInputs;

// Each column is a unit's weights on u and v, and its bias.
using Units = Eigen::Matrix3Xd;

// The units to choose from. Most force terms depend on u alone or on v alone, and some turn sharply
// at zero.
Units candidates(Index width, Random& random) {
  std::vector<Eigen::Vector3d> all;
  for (const int axis : {0, 1}) {
    const auto add = [&](double slope, double spacing, int each_side) {
      for (int i = -each_side; i <= each_side; ++i)
        all.emplace_back(slope * (1 - axis), slope * axis, slope * spacing * i);
    };
    add(0.7, 0.6, 4);
    add(1.3, 0.3, 6);
    add(2.5, 0.3, 3);
    for (const double slope : {5, 12, 30}) add(slope, 0.6 / slope, 2);
  }
  Units units(3, std::ssize(all) + std::max<Index>(width, 24));
  for (Index i = 0; i < units.cols(); ++i) {
    for (Index j = 0; j < 3; ++j) units(j, i) = i < std::ssize(all) ? all[i][j] : random.normal();
  }
  return units;
}

// A linear least-squares fit of the force to the load and a few of the units. It has no part that
// is linear in u or v, and so it levels off where an early layer overshoots.
class StartFit {
 public:
  struct Force {
    Units units;
    VectorXd weights;
    double by_load, misfit;
  };

  StartFit(const FourierOperator& model, Units units)
      : model_(model),
        units_(std::move(units)),
        load_(units_.cols()),
        target_(load_ + 1),
        normal_(MatrixXd::Zero(target_ + 1, target_ + 1)) {}

  // The rest of the law, at the states of the linear response.
  void add(const Law& law, const Excitation& excitation) {
    MatrixXd rows = features(excitation.linear, excitation.load);
    rows.col(target_) = rest_of_law(law, excitation, excitation.linear).col(0) / force_unit();
    add_rows(rows, ArrayXd::Constant(rows.rows(), 1 / excitation.linear.col(0).square().sum()));
  }

  // What the linear response leaves of a stretch of an example. Filtering the features, and not
  // differentiating the record, keeps its noise small.
  void add(const LoadExample& example, Index first, Index count) {
    const ArrayXd load = example.load.segment(first, count);
    const StateHistory motion = example.motion.middleRows(first, count);
    const DuhamelIntegral duhamel(model_.oscillator, model_.step);
    MatrixXd rows = features(motion, load);
    for (auto column : rows.colwise()) column = duhamel(force_unit() * column.array()).col(0);
    rows.col(target_) =
        motion.col(0) - model_.excite(load, state_at(motion, 0)).linear.col(0).head(count);
    add_rows(rows, example.weight.segment(first, count));
  }

  // Large weights that cancel would make training touchy, so a poor fit may not buy little gains
  // with them.
  [[nodiscard]] Force solve(Index width, double ridge) const {
    const double least = ridge * normal_.diagonal().head(load_).mean();
    return choose(width, least + 0.01 * std::max(choose(width, least).misfit, 0.0));
  }

 private:
  [[nodiscard]] double force_unit() const {
    return FourierLayout::kFilterGain * model_.oscillator.stiffness * model_.reach;
  }

  [[nodiscard]] MatrixXd features(const StateHistory& motion, const ArrayXd& load) const {
    const Eigen::ArrayXXf inputs = model_.inputs(motion, load);
    MatrixXd rows = MatrixXd::Zero(inputs.rows(), normal_.cols());
    for (Index i = 0; i < load_; ++i) {
      const Eigen::Vector3f unit = units_.col(i).cast<float>();
      const Eigen::ArrayXf value =
          (inputs.col(0) * unit[0] + inputs.col(1) * unit[1] + unit[2]).tanh();
      rows.col(i) = value.cast<double>() - (model_.measured ? 0 : std::tanh(units_(2, i)));
    }
    rows.col(load_) = inputs.col(2).cast<double>();
    return rows;
  }

  // Neighbouring samples say much the same, so every other one is enough.
  void add_rows(const MatrixXd& all, const ArrayXd& weight) {
    check_interrupt();
    constexpr Index kBlock = 512;
    for (Index first = 0; first < all.rows(); first += kBlock) {
      const auto some = Eigen::seq(first, std::min(first + kBlock, all.rows()) - 1, 2);
      const ArrayXd root = weight(some).sqrt();
      const MatrixXd rows = all(some, Eigen::placeholders::all).array().colwise() * root;
      for (Index j = 0; j <= target_; ++j) {
        for (Index i = j; i <= target_; ++i)
          normal_(j, i) = normal_(i, j) += rows.col(i).dot(rows.col(j));
      }
    }
  }

  // Stepwise regression by the sweep operator: it takes the unit that explains most, and later
  // trades the one that is needed least.
  [[nodiscard]] Force choose(Index width, double ridge) const {
    MatrixXd swept = normal_;
    swept.diagonal().head(target_).array() += ridge;
    std::vector<bool> taken(target_, false);
    const auto sweep = [&](Index k) {
      const double pivot = swept(k, k);
      const VectorXd column = swept.col(k);
      for (Index j = 0; j <= target_; ++j) swept.col(j) -= column * (column[j] / pivot);
      swept.row(k) = swept.col(k) = column / std::abs(pivot);
      swept(k, k) = -1 / pivot;
      taken[k] = !taken[k];
    };
    // Of the units that are taken, or of the others, the one whose sweep leaves the least misfit.
    const auto best = [&](bool among_taken) {
      Index found = 0;
      double most = -INFINITY;
      for (Index k = 0; k < load_; ++k) {
        const double gain = swept(k, target_) * swept(k, target_) / swept(k, k);
        if (taken[k] == among_taken && gain > most) std::tie(found, most) = std::pair(k, gain);
      }
      return found;
    };
    sweep(load_);
    for (Index i = 0; i < width; ++i) sweep(best(false));
    for (Index i = 0; i < width; ++i) {
      sweep(best(false));
      sweep(best(true));
    }
    Force force{Units::Zero(3, width), VectorXd::Zero(width), swept(load_, target_),
                swept(target_, target_)};
    for (Index k = 0, i = 0; k < load_ && i < width; ++k) {
      if (!taken[k]) continue;
      force.units.col(i) = units_.col(k);
      force.weights[i++] = swept(k, target_);
    }
    return force;
  }

  const FourierOperator& model_;
  Units units_;
  Index load_, target_;  // the last two columns
  MatrixXd normal_;
};

StartFit::Force fitted_force(const FourierJob& job) {
  constexpr Index kLongest = 20'000, kEnough = 150'000;  // samples
  const FourierOperator& model = job.frame;
  Random random(job.recipe.seed, Purpose::weights);
  StartFit fit(model, candidates(job.recipe.layout.width, random));
  if (job.recipe.physics && !model.measured) {
    // Some go further, as the layers do on their way.
    for (int i = 0; i < 64; ++i)
      fit.add(*job.law, model.excite((i % 8 == 0 ? 1.4 : 1) * job.fresh_load(random)));
    return fit.solve(job.recipe.layout.width, 1e-8);
  }
  Index used = 0;
  for (const LoadExample& example : job.examples) {
    for (Index first = 0; first + 8 < example.load.size() && used < kEnough; first += kLongest) {
      const Index count = std::min(kLongest, example.load.size() - first);
      fit.add(example, first, count);
      used += count;
    }
  }
  // The resonance makes filtered features larger, so the same ridge is a smaller share of them.
  return fit.solve(job.recipe.layout.width, 1e-10);
}

}  // namespace

FourierOperator starting_operator(const FourierJob& job, int layers) {
  FourierOperator model = job.frame;
  const FourierLayout& layout = model.layout = job.recipe.layout;
  const auto [units, weights, by_load, misfit] = fitted_force(job);

  // A layer sees the linear response plus all that the filters have added to it.
  const Index width = layout.width, filters = layout.filters, channels = layout.channels();
  MatrixXd seen = MatrixXd::Identity(channels, 2);
  for (Index i = 0; i < layout.carried(); ++i) seen(kInputs + i, i / filters) = 1;
  MatrixXd entry(channels + 1, width), exit = MatrixXd::Zero(width + channels, filters);
  entry << seen.lazyProduct(units.topRows<2>()), units.row(2);
  exit.col(0).head(width) = weights;
  exit(width + kInputs - 1, 0) = by_load;
  // The other filters start silent, broader, and at higher frequencies.
  MatrixXd poles(filters, 2);
  for (Index i = 0; i < filters; ++i) {
    const double ratio = std::max(model.oscillator.ratio(), i > 0 ? 0.2 : 0);
    poles.row(i) << std::log1p(i) / FourierLayout::kFrequencyRate,
        std::log(ratio) / FourierLayout::kDampingRate;
  }
  VectorXd layer(layout.size());
  layer << entry.reshaped(), exit.reshaped(), VectorXd::Zero(layout.parts()[2]), poles.reshaped();
  model.weights = layer.cast<float>().replicate(1, layers);
  return model;
}

FourierOperator with_more_damping(FourierOperator start, double more) {
  const FourierLayout& layout = start.layout;
  const Index by_v = layout.parts()[0] + layout.width + kInputs + layout.filters;
  start.weights.row(by_v).array() += static_cast<float>(2 * more / FourierLayout::kFilterGain);
  start.weights.row(layout.size() - layout.filters).array() +=
      static_cast<float>(std::log1p(more / start.oscillator.ratio()) / FourierLayout::kDampingRate);
  return start;
}

}  // namespace hailpinn
