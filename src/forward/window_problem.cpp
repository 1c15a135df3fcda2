#include "forward/window_problem.hpp"

#include <numeric>

#include "kernels/descent.hpp"
#include "learn/trial.hpp"
#include "physics/trajectory.hpp"

namespace hailpinn {
namespace {

// Follows u_max from one collocation time of a window to the next.
struct DeepestTurn {
  Node last{};
  double u = 0;
  bool in_window = false;

  void pass(const Node& next) {
    const Node from = std::exchange(last, next);
    if (!(from.state.v > 0 && next.state.v <= 0 && next.t > from.t)) return;
    const double a = (next.state.v - from.state.v) / (next.t - from.t);
    const State near = between(from, next, from.t - from.state.v / a);
    const double top = near.u - near.v * near.v / (2 * a);
    in_window |= top > u;
    u = std::max(u, top);
  }
};

}  // namespace

void WindowSegment::start_typed(const FullEquation::Point& point,
                                const FullEquation::Tangent& tangent, std::span<const double> sizes,
                                double speed) {
  deepest = point.deepest;
  for (size_t k = 0; k < sizes.size(); ++k) {
    const FullEquation::Vector& slopes = tangent.by_y[2 + k];
    double pull = std::abs(slopes[0]) * gain + std::abs(slopes[1]) * speed;
    for (size_t j = 0; j < sizes.size(); ++j) pull += std::abs(slopes[2 + j]) * sizes[j];
    // An error in a state counts as much as the force that it causes. A stiff state swallows its
    // residual, and would otherwise call for tiny windows.
    const double force = std::abs(tangent.by_y[1][2 + k]) * sizes[k] * span * span / gain;
    further.push_back(
        {point.y[2 + k], sizes[k],
         std::max(1.0, residual_weight * force) / std::max(1.0, span * pull / sizes[k] / 10)});
  }
}

struct WindowProblem::Typed {
  FullEquation equation;
  std::vector<DeepestTurn> turns;  // by head
  std::vector<Jets> outputs, by_outputs;
};

WindowProblem::WindowProblem(const System& system, const Recipe& recipe,
                             std::vector<WindowSegment> segments, const Nodes& times,
                             Device* device)
    : system_(system),
      shape_(recipe.shape()),
      precision_(recipe.precision),
      built_in_(recipe.built_in_start),
      physics_(recipe.physics),
      segments_(std::move(segments)),
      heads_(recipe.architecture == Architecture::dense ? 1 : static_cast<int>(segments_.size())),
      outputs_(1 + further_states(system)),
      fused_(shape_, precision_),
      device_(device) {
  if (system.formula) {
    typed_ = std::make_shared<Typed>(FullEquation(system, 0, segments_[0].leaving),
                                     std::vector<DeepestTurn>(heads_), std::vector<Jets>(outputs_),
                                     std::vector<Jets>(outputs_));
  }
  collocate(times);
  Block block{.own = outputs_ * shape_.readout_size()};
  for (const Points& points : points_) block.rows += points.count;
  layout_.blocks.assign(heads_, block);
  unknowns.setZero(layout_.unknowns());
  scratch_.resize(layout_.rows());
}

void WindowProblem::set_hidden(const Eigen::VectorXd& hidden, bool hold) {
  layout_.shared = hold ? 0 : shape_.hidden_size();
  for (Block& block : layout_.blocks) {
    block.shared.resize(layout_.shared);
    std::iota(block.shared.begin(), block.shared.end(), 0);
  }
  unknowns.conservativeResize(layout_.unknowns());
  unknowns.tail(layout_.shared) = hidden.head(layout_.shared);
  damping_scale_.setOnes(unknowns.size());
  held_ = hidden;
  fused_.hold(hidden.data());
}

Eigen::VectorXd WindowProblem::hidden() const {
  return layout_.shared > 0 ? unknowns.tail(layout_.shared) : held_;
}

void WindowProblem::copy_weights(const WindowProblem& other) {
  set_hidden(other.hidden(), true);
  unknowns = other.unknowns.head(unknowns.size());
}

// Adds `count` rows per segment. Segments that have a head each share their points; the segments of
// a dense network follow one another.
void WindowProblem::place(Kind kind, int output, int count,
                          const std::function<double(const WindowSegment&, int)>& tau_of,
                          const std::function<void(const WindowSegment&, int, Slot)>& fill) {
  const size_t first = patches_.size();
  const int total = count * static_cast<int>(segments_.size()) / heads_;
  const Lanes zero = Lanes::Zero(), one = Lanes::Ones();
  const HeadRows blank{zero, zero, zero, zero, one, one, zero, zero, zero};
  for (int done = 0; done < total; done += kPatchPoints) {
    const int row = patches_.empty() ? 0 : patches_.back().first_row + points_.back().count;
    patches_.push_back({kind, output, row, done, std::vector(heads_, blank)});
    points_.push_back({.count = std::min(kPatchPoints, total - done)});
  }
  for (int s = 0; s < std::ssize(segments_); ++s) {
    const WindowSegment& segment = segments_[s];
    for (int i = 0; i < count; ++i) {
      const int point = s / heads_ * count + i, lane = point % kPatchPoints;
      const size_t patch = first + point / kPatchPoints;
      HeadRows& rows = patches_[patch].heads[s % heads_];
      const double tau = points_[patch].tau[lane] = tau_of(segment, i);
      points_[patch].other[lane] = 2 * segment.coordinate - 1;
      rows.slope[lane] = built_in_ ? segment.start.v * segment.span : 0;
      rows.u[lane] = built_in_ ? segment.start.u + rows.slope[lane] * tau : 0;
      rows.z[lane] = segment.start.z;
      rows.load[lane] = system_.load(segment.begin + segment.span * tau);
      rows.gain[lane] = segment.gain;
      rows.span[lane] = segment.span;
      fill(segment, i, {rows, lane});
    }
  }
  for (size_t patch = first; patch < patches_.size(); ++patch) {
    patches_[patch].factor = start_factor(points_[patch].tau, built_in_ ? 2 : 0);
    patches_[patch].z_factor = start_factor(points_[patch].tau, 1);
  }
}

void WindowProblem::collocate(const Nodes& times) {
  patches_.clear();
  points_.clear();
  if (held_.size() > 0) fused_.hold(held_.data());
  times_ = static_cast<int>(times.points.size());
  const double each = 1 / std::sqrt(static_cast<double>(segments_.size()));
  const Eigen::VectorXd weights = each * times.shares.cwiseSqrt();
  const auto at_times = [&](const WindowSegment&, int i) { return times.points[i]; };
  if (physics_) {
    place(Kind::equation, 0, times_, at_times, [&](const WindowSegment& segment, int i, Slot slot) {
      slot.rows.weight[slot.lane] = segment.residual_weight * weights[i];
    });
  }
  for (int output = 1; physics_ && typed_ && output < outputs_; ++output) {
    place(Kind::state, output, times_, at_times,
          [&](const WindowSegment& segment, int i, Slot slot) {
            slot.rows.weight[slot.lane] = segment.further[output - 1].residual_weight * weights[i];
          });
  }
  if (physics_ && !typed_ && outputs_ == 2) {
    // An error in z counts as much as the force that it causes.
    const double coefficient = std::abs(system_.law.coefficients[kHysteresisTerm]);
    place(Kind::state, 1, times_, at_times, [&](const WindowSegment& segment, int i, Slot slot) {
      slot.rows.weight[slot.lane] = segment.residual_weight * weights[i] *
                                    std::max(1.0, coefficient * segment.span * segment.span);
    });
  }
  if (!built_in_) {
    place(
        Kind::start, 0, 2, [](const WindowSegment&, int) { return 0.0; },
        [&](const WindowSegment& segment, int i, Slot slot) {
          const double weight =
              each / segment.gain * (i == 0 ? 1 : std::sqrt(segment.residual_weight));
          (i == 0 ? slot.rows.weight : slot.rows.slope_weight)[slot.lane] = weight;
          slot.rows.target[slot.lane] =
              weight * (i == 0 ? segment.start.u : segment.start.v * segment.span);
        });
  }
  const int samples = static_cast<int>(segments_[0].data.size());
  place(
      Kind::data, 0, samples,
      [](const WindowSegment& segment, int i) {
        return (segment.data[i].t - segment.begin) / segment.span;
      },
      [&](const WindowSegment& segment, int i, Slot slot) {
        const double weight = each / (segment.gain * std::sqrt(samples));
        slot.rows.weight[slot.lane] = weight;
        slot.rows.target[slot.lane] = weight * segment.data[i].u;
      });
}

void WindowProblem::linearise_about(std::span<const Path> guesses) {
  tangents_.clear();
  const Lanes none = Lanes::Zero();
  Lanes u = none, v = none, by_z;
  for (size_t patch = 0; patch < patches_.size() && patches_[patch].kind == Kind::equation;
       ++patch) {
    for (size_t head = 0; head < guesses.size(); ++head) {
      const WindowSegment& segment = segments_[head];
      for (int i = 0; i < points_[patch].count; ++i) {
        const State state = guesses[head].at(segment.begin + segment.span * points_[patch].tau[i]);
        std::tie(u[i], v[i]) = std::tie(state.u, state.v);
      }
      auto& [force, by_u, by_v] = tangents_.emplace_back();
      system_.law.at(kPatchPoints, {u.data(), v.data(), none.data(), none.data()},
                     {force.data(), by_u.data(), by_v.data(), by_z.data()});
      force -= by_u * u + by_v * v;
    }
  }
}

// The rows, and in `seeds` their derivatives by the jets of each of the head's read-outs.
Lanes WindowProblem::residual(int index, int head, const Jets* jets, Jets* seeds) const {
  const Patch& patch = patches_[index];
  if (typed_ && patch.kind <= Kind::state) return typed_residual(index, head, jets, seeds);
  const HeadRows& in = patch.heads[head];
  const Jets y = product(patch.factor, jets[0]);
  const Lanes u = in.u + in.gain * y.value, slope = in.slope + in.gain * y.first;
  Lanes z = in.z, z_slope;
  if (outputs_ == 2) {
    const Jets y_z = product(patch.z_factor, jets[1]);
    z += in.gain * y_z.value;
    z_slope = y_z.first;
  }
  Lanes rows;
  Jets by_y, by_z;
  if (patch.kind == Kind::equation) {
    const Lanes v = slope / in.span;
    Jets force;
    Lanes force_by_z = Lanes::Zero();
    if (tangents_.empty()) {
      system_.law.at(
          kPatchPoints, {u.data(), v.data(), z.data(), in.load.data()},
          {force.value.data(), force.first.data(), force.second.data(), force_by_z.data()});
    } else {
      const auto& line = tangents_[index * heads_ + head];
      force = {line.force + line.by_u * u + line.by_v * v, line.by_u, line.by_v};
    }
    rows = equation_row(in, y, force, by_y);
    by_z.value = in.weight * in.span * in.span * force_by_z;
  } else if (patch.kind == Kind::state) {
    rows.setZero();
    for (int i = 0; i < points_[index].count; ++i) {
      const Slopes flow = system_.law.hysteresis.rate({u[i], slope[i] / in.span[i], z[i]});
      rows[i] = in.weight[i] * (z_slope[i] - in.span[i] / in.gain[i] * flow.value);
      by_y.first[i] = -in.weight[i] * flow.by_v;
      by_z.value[i] = -in.weight[i] * in.span[i] * flow.by_z;
    }
    by_z.first = in.weight;
  } else {
    rows = misfit_row(in, patch.kind == Kind::data ? data_root_ : 1, u, slope, by_y);
  }
  seeds[0] = pull_back(patch.factor, by_y);
  for (int o = 1; o < outputs_; ++o) seeds[o] = pull_back(patch.z_factor, by_z);
  return rows;
}

// The same for the equation of u'' or of a further state, under a typed law. The patches of a head
// must come in order.
Lanes WindowProblem::typed_residual(int index, int head, const Jets* jets, Jets* seeds) const {
  const Patch& patch = patches_[index];
  const HeadRows& in = patch.heads[head];
  auto& [equation, turns, y, by_y] = *typed_;
  for (int o = 0; o < outputs_; ++o)
    y[o] = product(o == 0 ? patch.factor : patch.z_factor, jets[o]);
  const Lanes u = in.u + in.gain * y[0].value, v = (in.slope + in.gain * y[0].first) / in.span;
  const int own = patch.output, row = 1 + own;
  const bool turning = remembers(system_);
  DeepestTurn& turn = turns[head];
  FullEquation::Point point;
  FullEquation::Tangent tangent;
  Lanes rows = Lanes::Zero();
  const WindowSegment* segment = &segments_[head + patch.first_point / times_];
  for (int i = 0, time = patch.first_point % times_; i < points_[index].count; ++i, ++time) {
    if (time == times_) ++segment, time = 0;
    const double span = segment->span, gain = segment->gain;
    point.t = segment->begin + span * points_[index].tau[i];
    point.y[0] = u[i], point.y[1] = v[i];
    for (int o = 1; o < outputs_; ++o)
      point.y[1 + o] = segment->further[o - 1].start + segment->further[o - 1].gain * y[o].value[i];
    if (turning) {
      const double a = gain * y[0].second[i] / (span * span);
      if (time == 0) turn = {{segment->begin, segment->start, a}, segment->deepest};
      turn.pass({point.t, point.state(), a});
      point.deepest = turn.u;
    }
    equation.set_start_speed(segment->v0);
    equation.complete(point, tangent);
    const FullEquation::Vector& slopes = tangent.by_y[row];
    const double scale =
        -in.weight[i] * (own == 0 ? span * span / gain : span / segment->further[own - 1].gain);
    rows[i] = scale * point.rate[row];
    // A row has the derivatives of one point only. Soon after a turn, u_max moves as u does.
    by_y[0].value[i] = scale * gain * (slopes[0] + (turn.in_window ? tangent.by_deepest[row] : 0));
    by_y[0].first[i] = scale * gain / span * slopes[1];
    for (int o = 1; o < outputs_; ++o)
      by_y[o].value[i] = scale * segment->further[o - 1].gain * slopes[1 + o];
  }
  for (int o = 0; o < outputs_; ++o) {
    (o == 0 ? by_y[o].second : by_y[o].first) = (o == own ? 1.0 : 0.0) * in.weight;
    seeds[o] = pull_back(o == 0 ? patch.factor : patch.z_factor, by_y[o]);
  }
  return rows + in.weight * (own == 0 ? y[0].second : y[own].first);
}

Sweep WindowProblem::sweep(const Eigen::VectorXd& x, Sweep::Rule rule) const {
  const double* hidden = layout_.shared > 0 ? &x[x.size() - layout_.shared] : nullptr;
  return {shape_, precision_, points_, hidden, x.data(), std::move(rule), heads_, outputs_};
}

Sweep WindowProblem::row_sweep(const Eigen::VectorXd& x, Eigen::VectorXd& rows) const {
  return sweep(x, [this, &rows](int patch, int head, const Jets* jets, Jets* seeds) {
    const int count = points_[patch].count;
    rows.segment(head * layout_.blocks[0].rows + patches_[patch].first_row, count) =
        residual(patch, head, jets, seeds).head(count);
    return 0.0;
  });
}

void WindowProblem::evaluate(const Eigen::VectorXd& x, Eigen::VectorXd& rows,
                             std::span<Rows<double>> jacobians) {
  if (!jacobians.empty()) return fused_.jacobians(row_sweep(x, rows), jacobians);
  passes().read(row_sweep(x, rows));
}

std::unique_ptr<NormalEquations> WindowProblem::normal_equations() {
  if (!device_) return nullptr;
  return device_->normal_equations(std::bind_front(&WindowProblem::row_sweep, this));
}

std::vector<PointRow> WindowProblem::point_rows() const {
  std::vector<PointRow> all;
  all.reserve(layout_.rows());
  for (const Points* points = points_.data(); const Patch& patch : patches_) {
    const HeadRows& in = patch.heads[0];
    const Jets& factor = patch.factor;
    for (int i = 0; i < points->count; ++i) {
      all.push_back({{in.u[i], in.slope[i], 0, in.load[i], in.gain[i], in.span[i], in.weight[i],
                      in.slope_weight[i], in.target[i]},
                     {factor.value[i], factor.first[i], factor.second[i]},
                     patch.kind == Kind::equation ? 0
                     : patch.kind == Kind::data   ? data_root_
                                                  : 1,
                     static_cast<float>(points->tau[i]),
                     static_cast<float>(points->other[i])});
    }
    ++points;
  }
  return all;
}

AdamOffload WindowProblem::offload(int period, Eigen::VectorXd& best, double& best_cost) {
  const Law& law = system_.law;
  const bool simple = heads_ == 1 && outputs_ == 1 && !law.network && !typed_;
  if (!device_ || !simple || precision_ != Precision::float32 || shape_.width > Descent::kWidest)
    return {};
  // A request to stop waits for these steps, so they are kept to about 30 GFLOP.
  const double most = 1.5e9 / layout_.rows() / layout_.unknowns();
  int length = period;
  while (length > 1 && (length > most || period % length != 0)) --length;
  return {length, [&, this](const AdamSteps& adam) {
            device_->descend(
                loss_sweep(unknowns, Part::all),
                {adam, best.data(), best_cost, point_rows(), law.coefficients, law.sign_width});
          }};
}

Sweep WindowProblem::loss_sweep(const Eigen::VectorXd& x, Part part) {
  const auto physics = std::ranges::find(patches_, Kind::data, &Patch::kind) - patches_.begin();
  const int first = part == Part::data ? static_cast<int>(physics) : 0;
  Sweep some = sweep(x, [this, first](int patch, int head, const Jets* jets, Jets* seeds) {
    const Lanes rows = residual(first + patch, head, jets, seeds);
    for (Jets& by : std::span(seeds, outputs_))
      by = {2 * rows * by.value, 2 * rows * by.first, 2 * rows * by.second};
    return rows.head(points_[first + patch].count).square().sum();
  });
  some.patches = part == Part::physics ? some.patches.first(physics) : some.patches.subspan(first);
  return some;
}

double WindowProblem::gradient(const Eigen::VectorXd& x, Eigen::VectorXd& gradient, Part part) {
  gradient.setZero(x.size());
  return passes().add_gradient(loss_sweep(x, part), &gradient[x.size() - layout_.shared],
                               gradient.data());
}

double WindowProblem::worst_segment() {
  evaluate(unknowns, scratch_, {});
  const auto by_head = scratch_.reshaped(layout_.blocks[0].rows, heads_);
  return std::sqrt(heads_ * by_head.colwise().squaredNorm().maxCoeff<Eigen::PropagateNaN>());
}

Eigen::VectorXd WindowProblem::residual_profile() {
  evaluate(unknowns, scratch_, {});
  // Each head's rows begin with those of the equation.
  const auto by_head = scratch_.reshaped(layout_.blocks[0].rows, heads_);
  const Eigen::MatrixXd equation = by_head.topRows(times_ * std::ssize(segments_) / heads_);
  return equation.reshaped(times_, segments_.size()).rowwise().norm();
}

Window WindowProblem::window(const Frame& frame, double begin, double end) const {
  const int own = layout_.blocks[0].own, starts = Window::starts(outputs_);
  const int readout = shape_.readout_size();
  Window window{begin, end, hidden(), {starts + own, heads_}};
  for (int head = 0; head < heads_; ++head) {
    const WindowSegment& segment = segments_[head];
    const double speed = frame.speed(segment.coordinate);
    auto column = window.heads.col(head);
    column.head<3>() << segment.start.u, segment.start.v * frame.time_scale(speed), segment.start.z;
    column.tail(own) = segment.gain * unknowns.segment(head * own, own);
    for (int o = 1; const WindowSegment::FurtherState& state : segment.further) {
      column[1 + o] = state.start;
      column.segment(starts + o * readout, readout) =
          state.gain * unknowns.segment(head * own + o * readout, readout);
      ++o;
    }
    column /= frame.length_scale(speed);
  }
  return window;
}

}  // namespace hailpinn
