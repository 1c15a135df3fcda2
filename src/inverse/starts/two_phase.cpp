#include "inverse/starts/two_phase.hpp"

#include <Eigen/QR>
#include <utility>

#include "inverse/starts/record_network.hpp"
#include "learn/first_order.hpp"

namespace hailpinn {
namespace {

using Eigen::VectorXd;

constexpr double kBlend = 0.15;
constexpr int kBalanceEvery = 100, kOverdampedSolveEvery = 200;

// Ours: at a constant rate, Adam's jitter alone is more than the regression can bear.
const Rate kWarmUpRate{3e-3, 1e-4}, kRoundRate{1e-4, 1e-5};

class TwoPhase {
 public:
  TwoPhase(const Setup& setup, const TwoPhaseOptions& options, uint64_t seed, History& history)
      : setup_(setup), options_(options), history_(history) {
    for (size_t r = 0; r < setup.tracks.size(); ++r) {
      const Track& track = setup.tracks[r];
      const bool impact = track.impact || track.end - track.start.t < 2 * track.half_cycle;
      const bool weak = options.form == TwoPhaseOptions::Form::automatic
                            ? impact
                            : options.form == TwoPhaseOptions::Form::weak;
      const RecordNetwork& network = networks_.emplace_back(
          track, NetworkShape{1, options.width, options.depth}, weak, options.device);
      Random random(seed, Purpose::weights, r);
      weights_.conservativeResize(weights_.size() + network.size());
      weights_.tail(network.size()) = network.initial_weights(random);
    }
    scratch_ = weights_;
  }

  std::vector<double> run() {
    warm_up();
    coefficients_ = regress().coefficients;
    VectorXd best = weights_;
    double least = score();
    for (int round = 0; round < options_.rounds; ++round) {
      refine(round);
      const double now = score();
      if (now < least) std::tie(least, best) = std::tie(now, weights_);
    }
    weights_ = best;
    return regress().coefficients;
  }

 private:
  struct Solution {
    std::vector<double> coefficients;
    double misfit;  // a share of the acceleration's mean square
  };

  // Sums `part(network, its weights, its gradient)` over the records.
  template <class Part>
  double total(const VectorXd& weights, VectorXd& gradient, Part part) {
    double sum = 0;
    for (int first = 0; RecordNetwork& network : networks_) {
      sum += part(network, &weights[first], &gradient[first]);
      first += network.size();
    }
    return sum;
  }

  double loss(const VectorXd& weights, VectorXd& gradient, double data, double physics) {
    const Law law = physics > 0 ? setup_.law(coefficients_) : Law{};
    gradient.setZero();
    return total(weights, gradient, [&](RecordNetwork& network, const double* own, double* sums) {
      return (data > 0 ? data * network.data_loss(own, data, sums) : 0) +
             (physics > 0 ? physics * network.physics_loss(own, law, physics, sums) : 0);
    });
  }

  void descend(int epochs, Rate rate, const Monitor& monitor) {
    adam([&](const VectorXd& x,
             VectorXd& gradient) { return loss(x, gradient, 1, physics_weight_); },
         weights_, epochs, rate, monitor);
  }

  // Data and initial values alone, until only noise is left.
  void warm_up() {
    const double floor = total(
        weights_, scratch_, [](RecordNetwork& network, auto...) { return network.noise_loss(); });
    double least = kInfinity, earlier = kInfinity;
    descend(options_.warm_up, kWarmUpRate, [&](const Progress& progress) {
      least = std::min(least, progress.cost);
      if (progress.steps % 2000 != 0) return Verdict::go_on;
      // Coarse sampling passes for noise too, so the loss must also have levelled off.
      const bool level = least > 0.9 * std::exchange(earlier, least);
      return level && least < floor ? Verdict::stop : Verdict::go_on;
    });
  }

  // The networks alone, with the coefficients frozen between solves.
  void refine(int round) {
    const auto prepare = [&](int epoch) {
      if (epoch == 0 || (epoch % kOverdampedSolveEvery == 0 && overdamped())) blend();
      if (epoch % kBalanceEvery != 0) return Verdict::go_on;
      const double rounds_done =
          round + (epoch + kBalanceEvery) / static_cast<double>(options_.epochs);
      loss(weights_, scratch_, 1, 0);
      const double data = scratch_.norm();
      loss(weights_, scratch_, 0, 1);
      const double ratio = data / scratch_.norm();
      if (std::isfinite(ratio))
        physics_weight_ = options_.alpha * ratio * -std::expm1(-rounds_done / 3);
      return Verdict::changed;
    };
    prepare(0);
    descend(options_.epochs, kRoundRate,
            [&](const Progress& progress) { return prepare(progress.steps); });
  }

  // The damping ratio at small amplitude is at least 1.
  [[nodiscard]] bool overdamped() const {
    const Slopes rest = setup_.law(coefficients_).at({});
    return rest.by_v > 0 && rest.by_v * rest.by_v >= 4 * rest.by_u;
  }

  void blend() {
    const Solution solution = regress();
    for (size_t j = 0; j < coefficients_.size(); ++j) {
      coefficients_[j] = std::lerp(coefficients_[j], solution.coefficients[j], kBlend);
    }
    history_.steps.push_back({History::Stage::networks, solution.misfit, coefficients_});
  }

  // How well the networks fit both the samples and some law of the form sought.
  double score() { return loss(weights_, scratch_, 1, 0) + regress().misfit; }

  // The terms at the samples, against minus the acceleration.
  Solution regress() {
    const int terms = setup_.terms();
    const Law& known = setup_.system.law;
    std::vector<double> cells;
    for (size_t r = 0, first = 0; r < networks_.size(); first += networks_[r++].size()) {
      const Track& track = setup_.tracks[r];
      const double weight = track.length / (track.speed * track.speed);
      for (const auto& [t, u, v, a] : networks_[r].points(weights_.data() + first)) {
        const TermInput input{{u, v}, track.load_at(t), known.sign_width};
        for (const Unknown& unknown : setup_.unknown)
          cells.push_back(weight * term_at(unknown.term, input).value);
        cells.push_back(-weight * (a + known.at(input, input.load).value));
      }
    }
    const Eigen::MatrixXd table =
        Eigen::Map<Rows<double>>(cells.data(), std::ssize(cells) / (terms + 1), terms + 1);
    const VectorXd scales = table.leftCols(terms).colwise().norm().cwiseMax(1e-300).cwiseInverse();
    Eigen::MatrixXd free = table.leftCols(terms) * scales.asDiagonal();
    // A coefficient that passes a bound is held there, and the rest are solved for again.
    VectorXd held = VectorXd::Zero(terms), solution;
    for (bool again = true; again;) {
      const VectorXd right = table.col(terms) - table.leftCols(terms) * held;
      solution = held + scales.cwiseProduct(free.colPivHouseholderQr().solve(right));
      again = false;
      for (int j = 0; j < terms && !again; ++j) {
        const double inside =
            std::clamp(solution[j], setup_.unknown[j].lower, setup_.unknown[j].upper);
        again = std::isfinite(inside) && inside != solution[j] && !free.col(j).isZero(0);
        if (!again) continue;
        held[j] = inside;
        free.col(j).setZero();
      }
    }
    const double misfit = (table.leftCols(terms) * solution - table.col(terms)).squaredNorm();
    return {{solution.begin(), solution.end()}, misfit / table.col(terms).squaredNorm()};
  }

  const Setup& setup_;
  const TwoPhaseOptions& options_;
  History& history_;
  std::vector<RecordNetwork> networks_;
  VectorXd weights_, scratch_;
  std::vector<double> coefficients_;
  double physics_weight_ = 0;
};

}  // namespace

Estimate fit_two_phase(const Setup& setup, const TwoPhaseOptions& options, uint64_t seed,
                       History& history) {
  Estimate estimate = setup.first_guess();
  estimate.coefficients = TwoPhase(setup, options, seed, history).run();
  return estimate;
}

}  // namespace hailpinn
