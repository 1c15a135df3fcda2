#include <numbers>

#include "inverse/shooting/shooting.hpp"
#include "inverse/starts/methods.hpp"
#include "inverse/starts/window_basis.hpp"
#include "kernels/dense.hpp"
#include "learn/nodes.hpp"

namespace hailpinn {
namespace {

using Eigen::VectorXd;

constexpr int kMostWindows = 96;    // of one record; shooting takes in the rest
constexpr int kContactWindows = 3;  // of an impact
constexpr int kMostRows = 128;      // of one trace in a window; more samples are averaged
constexpr int kCollocation = 28;

// One network. Its rows are the samples, the equation, and the jump to the next window. The
// equation is in Galerkin's form, tested against the network's own accelerations: point by point,
// whatever the network cannot follow (a rough load, a step of friction) would drive its coefficient
// to zero.
struct Window {
  size_t track;
  double begin, span;
  bool first, last;  // of the record, and of its windows

  // The samples' rows are this, padded, times: the own unknowns, the offset of each trace, the load
  // coefficient, and -1.
  Rows<double> samples;

  std::array<Rows<double>, 3> basis;  // at the collocation points, and last at the end
  Rows<double> motion;                // the three transposed, side by side
  VectorXd loads;
  Rows<double> tests;  // from the equation at those points to its rows
  double sign_width, noise_share;
};

// At most `columns` rows with the same sum of squares for any unknowns, by modified Gram-Schmidt.
// The samples are linear in those, so each step of the fit then costs the same for any number.
Rows<double> condensed(Rows<double> rows, int columns) {
  const int count = static_cast<int>(rows.rows());
  if (count <= columns) return rows;
  Rows<double> kept = Rows<double>::Zero(columns, rows.cols()), overlaps(1, rows.cols());
  for (int k = 0; k < columns; ++k) {
    VectorXd column = rows.col(k);
    const double norm = column.norm();
    if (!(norm > 0)) continue;
    column /= norm;
    multiply({column.data(), 0, 1}, rows, 1, count, Write::set, overlaps);
    multiply({column.data(), 1, 0}, overlaps, count, 1, Write::subtract, rows);
    kept.row(k) = overlaps;
  }
  return kept;
}

// The first of the `count` windows in a row, out of `all`, over which the record moves most.
int liveliest(const Track& track, int all, int count) {
  const double span = (track.end - track.start.t) / all;
  std::vector<double> energy(all + 1);
  for (int w = 0; w < all; ++w) {
    const auto [u, v, a] = track.sketch.at(track.start.t + (w + 0.5) * span);
    energy[w + 1] = energy[w] + v * v + std::pow(a * track.half_cycle / std::numbers::pi, 2);
  }
  int best = 0;
  for (int w = 1; w + count <= all; ++w) {
    if (energy[w + count] - energy[w] > energy[best + count] - energy[best]) best = w;
  }
  return best;
}

class Networks final : public JointProblem {
 public:
  Networks(const Setup& setup, uint64_t seed)
      : JointProblem(by_shooting(setup, setup.first_guess())),
        setup_(setup),
        basis_(Random(seed, Purpose::weights)),
        system_(setup.system) {
    for (size_t r = 0; r < setup.tracks.size(); ++r) cut(r);
    share();
    for (size_t w = 0; w < windows_.size(); ++w) {
      const Window& window = windows_[w];
      const Track& track = setup.tracks[window.track];
      auto own = unknowns.segment(w * basis_.size(), basis_.size());
      own = basis_.follow(track.sketch, window.begin, window.span);
      if (holds_u(window)) own[0] = track.start.u;
      if (holds_v(window)) own[1] = track.start.v;
    }
  }

  // At 1, an error in the equation costs as much as the displacement that it causes in a window.
  double physics_weight = 1;

  void evaluate(const VectorXd& x, VectorXd& rows, std::span<Rows<double>> jacobians) override {
    read_shared(x);
    system_.law = setup_.law(at_.values);
    residual_ = 0;
    Eigen::Index row = 0;
    for (size_t w = 0; w < windows_.size(); row += layout_.blocks[w++].rows) {
      Rows<double>* jacobian = jacobians.empty() ? nullptr : &jacobians[w];
      const std::span own(&x[w * basis_.size()], basis_.size() + layout_.blocks[w].link);
      sample_rows(windows_[w], own, &rows[row], jacobian);
      equation_rows(windows_[w], own, &rows[row], jacobian);
      if (jacobian && holds_u(windows_[w])) jacobian->col(0).setZero();
      if (jacobian && holds_v(windows_[w])) jacobian->col(1).setZero();
    }
  }

  // The equation's RMS residual, as a share of the acceleration.
  double residual() {
    VectorXd rows(layout_.rows());
    evaluate(unknowns, rows, {});
    return std::sqrt(residual_ / static_cast<double>(windows_.size()));
  }

  Estimate estimate() {
    read_shared(unknowns);
    Estimate result = estimate_of(at_);
    for (size_t w = 0; w < windows_.size(); ++w) {
      const Window& window = windows_[w];
      const VectorXd own = unknowns.segment(w * basis_.size(), basis_.size());
      auto& knots = result.motions[window.track].knots;
      auto knot = std::ranges::lower_bound(knots, window.begin, {}, &Knot::t);
      for (; knot != knots.end() && knot->t < window.begin + window.span; ++knot) {
        if (knot == knots.begin()) continue;
        const auto basis = basis_.at({&knot->t, 1}, window.begin, window.span);
        const auto value = [&](int order) { return basis[order].row(0).head(own.size()).dot(own); };
        *knot = {knot->t, value(0), value(1)};
      }
      if (!window.first) continue;
      const bool onset = setup_.tracks[window.track].onset_free;
      knots[0] = {window.begin - (onset ? own[0] / own[1] : 0), onset ? 0 : own[0], own[1]};
    }
    return result;
  }

 private:
  // The window of an impact begins at the guessed first contact. A displacement with a known zero
  // shows how far in the striker was by then.
  [[nodiscard]] bool holds_u(const Window& window) const {
    const Track& track = setup_.tracks[window.track];
    const Trace& lead = track.traces[0];
    const bool shown = lead.channel == Channel::displacement && (lead.quiet || !lead.offset_free);
    return window.first && !track.u0_free && !(track.onset_free && shown);
  }
  [[nodiscard]] bool holds_v(const Window& window) const {
    return window.first && !setup_.tracks[window.track].v0_free;
  }

  void cut(size_t r) {
    const Track& track = setup_.tracks[r];
    const double duration = track.end - track.start.t;
    const int all =
        std::max(kContactWindows, static_cast<int>(std::ceil(1.5 * duration / track.half_cycle)));
    const int count = std::min(all, kMostWindows),
              first = count < all ? liveliest(track, all, count) : 0;
    for (int w = first; w < first + count; ++w) {
      Window& window = windows_.emplace_back(r, track.start.t + duration * w / all, duration / all,
                                             w == 0, w + 1 == first + count);
      window.noise_share = noise_share(track, first_motion(track));
      take_samples(window);
      collocate(window);
      const int link = window.last ? 0 : 2;
      const int rows = static_cast<int>(window.samples.rows() + window.tests.rows()) + link;
      layout_.blocks.push_back({rows, basis_.size(), link, shared_of(r)});
    }
  }

  void take_samples(Window& window) const {
    const Track& track = setup_.tracks[window.track];
    const int first = index_at(track.time, window.begin);
    const int end = index_at(track.time, window.begin + window.span * (window.last ? 1 + 1e-9 : 1));
    const int run = 1 + (end - first) / kMostRows;
    const auto most = std::ssize(track.traces) * ((end - first) / run + 2);
    const int size = basis_.size(), pushes = size + std::ssize(track.traces), target = pushes + 1;
    Rows<double> rows = padded_zeros<double>(most, target + 1);
    std::vector<double> times, earlier_times;
    std::array<Rows<double>, 3> basis;
    for (int c = 0, row = 0; c < std::ssize(track.traces); ++c, earlier_times = std::move(times)) {
      const Trace& trace = track.traces[c];
      const double factor = trace.channel == Channel::force ? -setup_.mass() : 1;
      const auto add = [&](Values values) {
        const double weight = rows(row, size + c) = std::sqrt(count_present(values)) / trace.noise;
        rows(row++, target) = weight * mean_of(values);
      };
      times.clear();
      for (int i = first; i < end; i += run) {
        const Values values = trace.values.subspan(i, std::min(run, end - i));
        double sum = 0;
        for (size_t k = 0; k < values.size(); ++k)
          sum += std::isnan(values[k]) ? 0 : track.time[i + k] - window.begin;
        times.push_back(window.begin + sum / std::max(count_present(values), 1));
        add(values);
      }
      if (times != earlier_times) basis = basis_.at(times, window.begin, window.span);
      const Rows<double>& design = basis[std::min(static_cast<int>(trace.channel), 2)];
      for (int i = 0; i < std::ssize(times); ++i) {
        auto line = rows.row(row - std::ssize(times) + i);
        const double weight = factor * line[size + c];
        line.head(size) = weight * design.row(i).head(size);
        if (trace.channel == Channel::force) line[pushes] = -weight * track.load_at(times[i]);
      }
      // The lead-in is one sample of the offset alone.
      add(trace.values.first(window.first && trace.quiet ? std::max(first - 1, 0) : 0));
    }
    window.samples = condensed(std::move(rows), target + 1);
  }

  void collocate(Window& window) const {
    const Track& track = setup_.tracks[window.track];
    // A measured load may be rough, so the points are then even and about as many as its samples.
    const int samples = static_cast<int>(window.span / track.step);
    const Nodes nodes = track.load && samples > kCollocation / 2
                            ? uniform_nodes(std::min(2 * samples, 8 * kMostRows))
                            : chebyshev_nodes(kCollocation);
    std::vector<double> times;
    for (const double tau : nodes.points) times.push_back(window.begin + window.span * tau);
    window.loads.resize(nodes.points.size());
    std::ranges::transform(times, window.loads.begin(), [&](double t) { return track.load_at(t); });
    // The step of friction is widened until the points resolve it.
    window.sign_width = setup_.system.law.sign_width;
    for (const double t : times) {
      window.sign_width = std::max(
          window.sign_width, std::abs(track.sketch.at(t).v) / static_cast<double>(times.size()));
    }
    times.push_back(window.begin + window.span);
    window.basis = basis_.at(times, window.begin, window.span);
    const int size = basis_.size(), count = static_cast<int>(times.size());
    window.motion = padded_zeros<double>(size, 3 * count);
    for (int order = 0; order < 3; ++order)
      window.motion.middleCols(order * count, count) =
          window.basis[order].leftCols(size).transpose();
    window.tests = window.motion.block(2, 2 * count, size - 2, count - 1) *
                   (std::sqrt(kPatchPoints) * nodes.shares).asDiagonal();
  }

  void sample_rows(const Window& window, Values own, double* rows, Rows<double>* jacobian) {
    const Rows<double>& samples = window.samples;
    const int size = basis_.size(), traces = std::ssize(setup_.tracks[window.track].traces);
    const Eigen::Index count = samples.rows();
    factors_.setZero(samples.cols());
    std::ranges::transform(at_.records[window.track].sensors,
                           std::copy_n(own.begin(), size, factors_.data()), &Sensor::offset);
    factors_.segment<2>(size + traces) << system_.law.coefficients[kLoadTerm], -1;
    Eigen::Map<VectorXd>(rows, count).noalias() = samples * factors_;
    if (!jacobian) return;
    jacobian->topLeftCorner(count, size) = samples.leftCols(size);
    for (int j = 0; j < setup_.terms(); ++j) {
      if (setup_.unknown[j].term == kLoadTerm)
        jacobian->col(own.size() + j).head(count) = samples.col(size + traces);
    }
    for (int c = 0; c < traces; ++c) {
      const int column = offset_column(window.track, c);
      if (column >= 0) jacobian->col(own.size() + column).head(count) = samples.col(size + c);
    }
  }

  void equation_rows(const Window& window, Values own, double* rows, Rows<double>* jacobian) {
    const Track& track = setup_.tracks[window.track];
    const int size = basis_.size(), points = window.loads.size(), count = window.tests.rows();
    const auto& [by_u, by_v, by_a] = window.basis;
    motion_.resize(1, window.motion.cols());
    multiply({own.data(), 0, 1}, window.motion, 1, size, Write::set, motion_);
    const double *u = motion_.data(), *v = u + points + 1, *a = v + points + 1;
    const double acceleration = track.speed * std::numbers::pi / track.half_cycle;
    const double strength =
        physics_weight * std::sqrt(window.span / track.step) / window.noise_share;
    misses_.resize(points);
    if (jacobian) slopes_.setZero(points, jacobian->cols());
    Law& law = system_.law;
    law.sign_width = window.sign_width;
    for (int i = 0; i < points; ++i) {
      const TermInput input = law.input({u[i], v[i]}, window.loads[i]);
      const bool acts = !system_.unilateral() || system_.contact_margin(input) >= 0;
      const Slopes force = acts ? law.at(input, input.load) : Slopes{};
      misses_[i] = (a[i] + force.value) / acceleration;
      if (!jacobian) continue;
      for (int j = 0; j < by_a.cols(); j += kLanes<double>) {
        store(&slopes_(i, j),
              load(&by_a(i, j)) + force.by_u * load(&by_u(i, j)) + force.by_v * load(&by_v(i, j)));
      }
      if (acts) slopes_by(setup_.unknown, law, input, &slopes_(i, own.size()));
    }
    Eigen::Index row = window.samples.rows();
    Eigen::Map<VectorXd> tested(rows + row, count);
    tested.noalias() = window.tests * misses_;
    residual_ += tested.squaredNorm();
    tested *= strength;
    if (jacobian) {
      tested_slopes_.resize(count, slopes_.cols());
      multiply(as_is(window.tests), slopes_, count, points, Write::set, tested_slopes_);
      jacobian->middleRows(row, count) = strength / acceleration * tested_slopes_;
    }
    row += count;
    for (int order = 0; order < 2 && !window.last; ++order, ++row) {
      const double weight = 10 * strength / (order == 0 ? track.length : track.speed);
      rows[row] = weight * ((order == 0 ? u : v)[points] - own[size + order]);
      if (!jacobian) continue;
      jacobian->row(row).head(size) = weight * window.basis[order].row(points).head(size);
      (*jacobian)(row, size + order) = -weight;
    }
  }

  const Setup& setup_;
  WindowBasis basis_;
  std::vector<Window> windows_;
  System system_;
  double residual_ = 0;
  // Scratch, so that a step allocates nothing.
  VectorXd factors_, misses_;
  Rows<double> motion_, slopes_, tested_slopes_;
};

}  // namespace

Estimate fit_networks(const Setup& setup, uint64_t seed, History& history) {
  Networks networks(setup, seed);
  Estimate estimate;
  double residual = kInfinity;
  for (const double weight : {0.3, 3.0, 30.0, 300.0}) {
    networks.physics_weight = weight;
    networks.descend({.max_steps = 30,
                      .damping = 1e-10,
                      .damping_decrease = 10,
                      .geodesic = false,
                      .absolute_function_tolerance = 0.05,
                      .function_tolerance = 1e-4},
                     History::Stage::networks, &history);
    // Once the networks cannot meet the equation more closely, more weight only bends the law.
    const double before = std::exchange(residual, networks.residual());
    if (weight > 3 && !(residual < before / 3)) break;
    estimate = networks.estimate();
  }
  return estimate;
}

}  // namespace hailpinn
