#include "estimation/joint_problem.hpp"

#include <numeric>

namespace hailpinn {

JointProblem::JointProblem(const Setup& setup, Estimate start)
    : setup_(setup), estimate_(std::move(start)) {
  layout_.shared = setup.terms();
  for (const Track& track : setup.tracks) {
    auto& places = offsets_.emplace_back(std::array{-1, -1, -1, -1});
    for (size_t c = 0; c < track.traces.size(); ++c) {
      if (track.traces[c].offset_free) places[c] = layout_.shared++;
    }
  }
}

std::vector<int> JointProblem::shared_of(size_t track) const {
  std::vector<int> shared(setup_.terms());
  std::iota(shared.begin(), shared.end(), 0);
  std::ranges::copy_if(offsets_[track], std::back_inserter(shared), [](int i) { return i >= 0; });
  return shared;
}

int JointProblem::offset_index(size_t track, size_t trace) const {
  return offsets_[track][trace] < 0 ? -1 : first_shared_ + offsets_[track][trace];
}

int JointProblem::offset_column(size_t track, size_t trace) const {
  if (offsets_[track][trace] < 0) return -1;
  const auto earlier = std::span(offsets_[track]).first(trace);
  return setup_.terms() +
         static_cast<int>(std::ranges::count_if(earlier, [](int i) { return i >= 0; }));
}

void JointProblem::share() {
  unknowns.setZero(layout_.unknowns());
  first_shared_ = layout_.unknowns() - layout_.shared;
  std::ranges::copy(estimate_.coefficients, unknowns.begin() + first_shared_);
  for (size_t r = 0; r < offsets_.size(); ++r) {
    for (size_t c = 0; c < offsets_[r].size(); ++c) {
      if (offsets_[r][c] >= 0) unknowns[offset_index(r, c)] = estimate_.motions[r].offsets[c];
    }
  }
  const auto bounded = [](const Unknown& each) {
    return each.lower > -kInfinity || each.upper < kInfinity;
  };
  if (std::ranges::any_of(setup_.unknown, bounded)) bound();
}

void JointProblem::bound() {
  lower_.setConstant(layout_.shared, -kInfinity);
  upper_.setConstant(layout_.shared, kInfinity);
  for (int j = 0; j < setup_.terms(); ++j) {
    lower_[j] = setup_.unknown[j].lower;
    upper_[j] = setup_.unknown[j].upper;
  }
}

void JointProblem::hold(int term, double value) {
  bound();
  unknowns[term_index(term)] = lower_[term] = upper_[term] = value;
}

void JointProblem::read_shared(const Eigen::VectorXd& x) {
  std::copy_n(x.begin() + first_shared_, setup_.terms(), estimate_.coefficients.begin());
  for (size_t r = 0; r < offsets_.size(); ++r) {
    for (size_t c = 0; c < offsets_[r].size(); ++c) {
      if (offsets_[r][c] >= 0) estimate_.motions[r].offsets[c] = x[offset_index(r, c)];
    }
  }
}

Outcome JointProblem::descend(MarquardtOptions options, History::Stage stage, History* history) {
  options.max_extrapolated_gain = 100;  // ten standard deviations
  return levenberg_marquardt(*this, options, [&](const Progress& progress) {
    const auto first = unknowns.begin() + first_shared_;
    if (history) history->steps.push_back({stage, progress.cost, {first, first + setup_.terms()}});
    return std::isfinite(progress.cost) ? Verdict::go_on : Verdict::stop;
  });
}

}  // namespace hailpinn
