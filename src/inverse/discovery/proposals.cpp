#include "inverse/discovery/proposals.hpp"

#include <bit>

#include "base/error.hpp"
#include "estimation/algebra.hpp"
#include "inverse/discovery/lasso.hpp"
#include "inverse/starts/methods.hpp"

namespace hailpinn {

using Eigen::MatrixXd;
using Eigen::VectorXd;

namespace {

MatrixXd weak_gram(const Setup& setup) {
  const MatrixXd weak = weak_form(setup);
  const VectorXd sizes = weak.colwise().norm().cwiseMax(1e-300);
  const MatrixXd scaled = weak * sizes.cwiseInverse().asDiagonal();
  return scaled.transpose().lazyProduct(scaled);
}

// Of the last column, by least squares on these. All columns have the size 1.
double unexplained(const MatrixXd& gram, const std::vector<int>& used) {
  const auto last = gram.col(gram.cols() - 1);
  return 1 - last.dot(solve_subset(gram, used, 1e-14, last).col(0));
}

}  // namespace

// Records often cannot tell u from sin u beside a cubic, so the plainer term has the shorter name.
// Springs of two families could mimic a law of either with a term less, and are far rarer.
double name_bits(TermSet set) {
  const TermSet springs =
      terms_where([](const TermInfo& term) { return term.role == Role::elastic; });
  const TermSet linear =
      terms_where([](const TermInfo& term) { return term.prevalence == Prevalence::linear; });
  const std::array all{kPolynomialSprings, kContactSprings,
                       springs & ~(kPolynomialSprings | kContactSprings)};
  const auto families = std::ranges::count_if(all, [&](TermSet each) { return set & each; });
  return 3 * std::popcount(set) - 2 * std::popcount(set & linear) +
         16 * static_cast<double>(std::max<ptrdiff_t>(families - 1, 0));
}

std::optional<TermSet> terms_without_spring(const Setup& setup, TermSet kept) {
  // Shares of the squares: of the acceleration that the weak form leaves, and of what is left.
  constexpr double kClose = 0.1, kSpared = 0.3;
  const MatrixXd gram = weak_gram(setup);
  const auto left = [&](TermSet set) {
    std::vector<int> used;
    for (int j = 0; j < setup.terms(); ++j) {
      if (contains(set, setup.unknown[j].term)) used.push_back(j);
    }
    return unexplained(gram, used);
  };
  const double least = left(~0U);
  TermSet set = 0;
  for (const Unknown& each : setup.unknown) set |= restores(each.term) ? 0 : 1U << each.term;
  if (left(set) > kClose || least < (1 - kSpared) * left(set)) return std::nullopt;
  // The rarer terms go first. However small, a constant adds up over a run.
  const double allowed = left(set) / (1 - kSpared);
  for (const Prevalence prevalence : {Prevalence::rare, Prevalence::common, Prevalence::usual}) {
    for (Term term = 0; term < kTermCount; ++term) {
      if (kTerms[term].prevalence == prevalence && term != kConstTerm && !contains(kept, term) &&
          left(set & ~(1U << term)) < allowed)
        set &= ~(1U << term);
    }
  }
  return set;
}

Proposals propose(const Setup& setup, TermSet kept) {
  Proposals found;
  const MatrixXd gram = weak_gram(setup);
  const int terms = setup.terms();

  // A term that is zero throughout, or the twin of a plainer one, as sin u is of a small u, is
  // no candidate. The plainer of two like terms joins first, and those that are always kept go all
  // but free of the penalty.
  std::vector<int> columns;
  std::vector<double> gains;
  for (int j = 0; j < terms; ++j) {
    const Term term = setup.unknown[j].term;
    const auto twin = [&](const Unknown& other) {
      return 1 - std::abs(gram(&other - setup.unknown.data(), j)) < 1e-8 &&
             name_bits(1U << other.term) < name_bits(1U << term);
    };
    if (!contains(kept, term) && (gram(j, j) == 0 || std::ranges::any_of(setup.unknown, twin)))
      continue;
    columns.push_back(j);
    gains.push_back(contains(kept, term) ? 100 : 1 / (1 + 0.02 * name_bits(1U << term)));
    found.library.push_back(setup.unknown[j]);
    found.path.terms.push_back(term);
  }
  if (columns.empty()) throw Failure("every term of system.unknown is zero throughout the records");
  const auto gain = Eigen::Map<const VectorXd>(gains.data(), std::ssize(gains)).asDiagonal();
  const auto path =
      lasso_path(gain * gram(columns, columns) * gain, -(gain * gram(columns, terms)));

  std::vector<std::pair<double, TermSet>> scored;
  for (const LassoKnot& knot : path) {
    const VectorXd shares = gain * knot.coefficients;
    found.path.penalties.push_back(knot.penalty / path[0].penalty);
    found.path.shares.emplace_back(shares.begin(), shares.end());
    TermSet set = kept;
    std::vector<int> used;
    for (int i = 0; i < shares.size(); ++i) {
      if (shares[i] != 0) set |= 1U << found.library[i].term;
      if (contains(set, found.library[i].term)) used.push_back(columns[i]);
    }
    if (set == 0 || std::ranges::count(scored, set, &std::pair<double, TermSet>::second) > 0)
      continue;
    const double left = unexplained(gram, used);
    // A term must take a fifth off what is left.
    scored.emplace_back(std::log(std::max(left, 1e-12)) + 0.2 * std::popcount(set), set);
  }
  std::ranges::sort(scored);
  for (const auto& each : scored) found.sets.push_back(each.second);
  return found;
}

}  // namespace hailpinn
