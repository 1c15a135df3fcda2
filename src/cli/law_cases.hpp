#pragma once

// The laws that `predict` puts to a DeepONet.

#include "cli/arguments.hpp"
#include "physics/measured_law.hpp"

namespace hailpinn {

void add_law_options(Arguments& arguments);
bool has_law_option(const Arguments& arguments);

class LawCases {
 public:
  // `v0` is the law's own speed, or NaN.
  using Sink = std::function<void(int64_t number, const Law& law, double v0)>;

  // Checks every law, and so throws InputError before anything is predicted.
  explicit LawCases(const Arguments& arguments);

  // What all the laws have in common: the mass, the range that was measured, and the other terms.
  [[nodiscard]] const MeasuredLaw& base() const { return base_; }
  // Those of a study's [conditions].
  [[nodiscard]] const std::vector<double>& speeds() const { return speeds_; }
  [[nodiscard]] std::optional<double> duration() const { return duration_; }
  [[nodiscard]] bool many() const { return table_ || !replicates_.empty(); }
  [[nodiscard]] bool own_speeds() const { return own_speeds_; }

  // A table is read piece by piece, so memory does not grow with it.
  void each(const Sink& sink) const;

 private:
  void read_replicates(const Settings& settings);
  void each_row(const Sink& sink) const;

  MeasuredLaw base_;
  double mass_ratio_ = 1;  // from the mass that the terms are per to the striker's
  std::vector<double> speeds_;
  std::optional<double> duration_;
  std::optional<std::filesystem::path> table_;
  bool own_speeds_ = false;
  std::vector<Term> varied_;
  std::vector<double> replicates_;  // by replicate and varied term
};

}  // namespace hailpinn
