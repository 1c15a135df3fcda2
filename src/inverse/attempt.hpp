#pragma once

// The steps of identify(), for searches that fit many laws and report one.

#include "base/error.hpp"
#include "estimation/misfit.hpp"
#include "inverse/identify.hpp"
#include "inverse/shooting/refine.hpp"

namespace hailpinn {

// One reading of the records, fitted from one method's estimate.
struct Attempt {
  Setup setup;
  Method method;
  History history;
  std::vector<double> first;  // the method's own coefficients
  Fit fit;
  // What other optima that fit about as well add to the covariance of the coefficients; or empty.
  Eigen::MatrixXd ambiguity;

  // A typed law or a rig is always fitted by shooting; see fit_on_rig() for `rig`.
  Attempt(Setup reading, Method by, const IdentifyOptions& options, const FitBudget& budget = {},
          Values rig = {});
  // From the fit of a law nearby.
  Attempt(Setup reading, Estimate start, const FitBudget& budget);

  // Whether it may have stopped at a false optimum, which leaves more than the records' own noise.
  [[nodiscard]] bool suspect() const;
  [[nodiscard]] Misfit misfit() const { return Misfit(by_shooting(setup, fit.estimate)); }
};

// The first result, unless it fails, or leaves room for a second that turns out better.
template <class First, class Room, class Second, class Better>
auto choose(First make_first, Room leaves_room, Second make_second, Better better) {
  std::optional<decltype(make_first())> first;
  std::exception_ptr failure;
  try {
    if (!leaves_room(first.emplace(make_first()))) return std::move(*first);
  } catch (const Failure&) {
    failure = std::current_exception();
  }
  try {
    auto second = make_second();
    if (!first || better(second, *first)) return second;
  } catch (const Failure&) {
    if (failure) std::rethrow_exception(failure);
  }
  return std::move(*first);
}

// The generous reading must lower the deviance by more than its extra unknowns would by chance.
bool earns_its_unknowns(const Attempt& generous, const Attempt& plain);

// The best of the readings and the methods, on the rig as it is stated.
Attempt best_attempt(const Problem& problem, const IdentifyOptions& options);

class Ranking;

// What a diagnosis has found beside the fit.
struct Evidence {
  std::vector<Spike> spikes;
  const Ranking* ranking = nullptr;  // of other laws and rigs
  std::string better_law;
  double better_misfit = 0;
};

// The intervals, verdicts and predictions of a fit.
Identification conclude(const Problem& problem, Attempt attempt, const IdentifyOptions& options,
                        const Evidence& evidence = {});

}  // namespace hailpinn
