#include "inverse/shooting/shooting.hpp"

#include "inverse/shooting/flow.hpp"

namespace hailpinn {
namespace {

// Where the rows of one block go.
template <int Width>
struct RowWriter {
  double* rows;
  double* jacobian;
  Eigen::Index stride;
  int first_shared, terms;

  // Sets weight x (value - target). `own_column`, unless it is -1, gets `slope`.
  [[gnu::always_inline]] void write(int row, const Tangent<Width>& value, double target,
                                    double weight, int own_column, double slope) const {
    rows[row] = weight * (value[0] - target);
    if constexpr (Width > 1) {
      double* line = jacobian + row * stride;
      const Tangent<Width> scaled = weight * value;
      line[0] = scaled[kStartLane];
      line[1] = scaled[kStartLane + 1];
#pragma GCC unroll 16
      for (int j = 0; j < Width - kTermLane; ++j) {
        if (j < terms) line[first_shared + j] = scaled[kTermLane + j];
      }
      if (own_column >= 0) line[own_column] = slope;
    }
  }
};

// One trace's samples in a block.
struct TraceRows {
  int shift;  // from a sample to its row
  int offset_column;
  double offset, weight;
};

// Writes the rows of samples [from, to), which all lie on the flow's present piece. The copies let
// the compiler keep in registers what the stores might otherwise change.
template <int Width>
void write_samples(const Dynamics<Width>& dynamics, const Flow<Width>& flow, const Track& track,
                   const Trace& trace, const TraceRows place, const RowWriter<Width> out, int from,
                   int to) {
  const auto piece = flow.piece();
  const double *time = track.time.data(), *values = trace.values.data();
  const auto each = [&](auto reading) {
#pragma omp simd if (Width == 1)
    for (int i = from; i < to; ++i) {
      const bool missing = std::isnan(values[i]);
      const double weight = missing ? 0 : place.weight;
      out.write(place.shift + i, reading(time[i]), missing ? 0 : values[i] - place.offset, weight,
                place.offset_column, weight);
    }
  };
  const bool force = trace.channel == Channel::force;
  if (flow.flying() && (trace.channel > Channel::velocity || (trace.quiet && !flow.separated()))) {
    each([](double) { return Tangent<Width>{}; });
  } else if (trace.channel == Channel::displacement) {
    each([&](double t) { return piece.at(t).u; });
  } else if (trace.channel == Channel::velocity) {
    each([&](double t) { return piece.at(t).v; });
  } else {
    each([&, factor = force ? dynamics.system.mass.value_or(1) : -1.0](double t) {
      const auto [u, v] = piece.at(t);
      return factor * dynamics.sum(u, v, force ? 0 : track.load_at(t));
    });
  }
}

}  // namespace

Shooting::Shooting(const Setup& setup, const Estimate& start, double tightness)
    : JointProblem(setup, start), tightness_(tightness) {
  int row = 0;
  for (size_t r = 0; r < setup.tracks.size(); ++r) {
    const Track& track = setup.tracks[r];
    const auto& knots = start.motions[r].knots;
    first_segment_.push_back(static_cast<int>(segments_.size()));
    contact_sample_.push_back(track.onset_free ? index_at(track.time, knots[0].t) : -1);
    for (int first = 0; const Knot& knot : knots) {
      const bool last = &knot == &knots.back();
      const int end =
          last ? static_cast<int>(track.time.size()) : index_at(track.time, (&knot)[1].t);
      const int link = last ? 0 : 2,
                rows = (end - first) * static_cast<int>(track.traces.size()) + (last ? 1 : link);
      segments_.push_back({r, static_cast<size_t>(&knot - knots.data()), first, end - first, row});
      layout_.blocks.push_back({rows, 2, link, shared_of(r)});
      row += rows;
      first = end;
    }
  }
  first_segment_.push_back(static_cast<int>(segments_.size()));
  share();
  for (Eigen::Index own = 0; const Segment& segment : segments_) {
    const Knot& knot = start.motions[segment.track].knots[segment.knot];
    unknowns[own++] = segment.knot == 0 && setup.tracks[segment.track].onset_free ? knot.t : knot.u;
    unknowns[own++] = knot.v;
  }
}

void Shooting::read(const Eigen::VectorXd& x) {
  read_shared(x);
  for (Eigen::Index own = 0; const Segment& segment : segments_) {
    Knot& knot = estimate_.motions[segment.track].knots[segment.knot];
    (segment.knot == 0 && setup_.tracks[segment.track].onset_free ? knot.t : knot.u) = x[own++];
    knot.v = x[own++];
  }
}

// A trace that jumps at first contact does without the two samples around it. Otherwise the cost
// would jump as well, each time that the estimated instant passed a sample.
bool Shooting::uses(size_t track, size_t trace, int sample) const {
  const Trace& each = setup_.tracks[track].traces[trace];
  const int contact = contact_sample_[track];
  const bool beside = sample == contact || sample == contact - 1;
  return !std::isnan(each.values[sample]) &&
         !(beside && each.quiet && each.channel != Channel::displacement);
}

int Shooting::used(size_t track, size_t trace) const {
  const Values values = setup_.tracks[track].traces[trace].values;
  int count = count_present(values);
  for (const int i : {contact_sample_[track] - 1, contact_sample_[track]}) {
    count -= i >= 0 && i < std::ssize(values) && !std::isnan(values[i]) && !uses(track, trace, i);
  }
  return count;
}

double Shooting::freedom(size_t r) const {
  const Track& track = setup_.tracks[r];
  const auto offsets = std::ranges::count_if(track.traces, &Trace::offset_free);
  const double own =
      track.onset_free + track.u0_free + track.v0_free + static_cast<double>(offsets);
  return (own + setup_.terms() / static_cast<double>(setup_.tracks.size())) /
         static_cast<double>(track.traces.size());
}

template <int Width>
bool Shooting::sweep(Eigen::VectorXd& rows, std::span<Rows<double>> jacobians) const {
  const Dynamics<Width> dynamics(setup_, estimate_.coefficients);
  for (size_t b = 0; b < segments_.size(); ++b) {
    const auto [r, knot, first, count, first_row] = segments_[b];
    const Track& track = setup_.tracks[r];
    const Motion& motion = estimate_.motions[r];
    const int link = layout_.blocks[b].link, traces = static_cast<int>(track.traces.size());
    const RowWriter<Width> out{&rows[first_row], Width > 1 ? jacobians[b].data() : nullptr,
                               Width > 1 ? jacobians[b].cols() : 0, 2 + link, setup_.terms()};
    std::array<TraceRows, 4> places{};
    for (int c = 0; c < traces; ++c) {
      const int column = offset_column(r, c);
      places[c] = {c * count - first, column < 0 ? -1 : 2 + link + column, motion.offsets[c],
                   1 / motion.noises[c]};
    }
    Flow<Width> flow(dynamics, track, motion, knot);
    for (int from = first, to = first; from < first + count; from = to) {
      if (!flow.reach(track.time[to++])) return false;
      while (to < first + count && track.time[to] < flow.reached()) ++to;
      for (int c = 0; c < traces; ++c)
        write_samples(dynamics, flow, track, track.traces[c], places[c], out, from, to);
    }
    for (const int i : {contact_sample_[r] - 1, contact_sample_[r]}) {
      for (int c = 0; c < traces && i >= first && i < first + count; ++c) {
        if (!uses(r, c, i)) out.write(places[c].shift + i, {}, 0, 0, places[c].offset_column, 0);
      }
    }
    if (link == 0) {
      // A record's last row holds first contact near the jump that shows it, if there is one.
      const double weight = knot == 0 ? 1 / track.onset_doubt : 0;
      out.write(traces * count, {}, track.start.t - motion.knots[0].t, weight, 0, weight);
      continue;
    }
    if (!flow.reach(flow.end())) return false;
    const auto [u, v] = flow.at(flow.end());
    const Knot& next = motion.knots[knot + 1];
    const double weight = tightness_ * std::sqrt(count) / noise_share(track, motion);
    out.write(traces * count, u, next.u, weight / track.length, 2, -weight / track.length);
    out.write(traces * count + 1, v, next.v, weight / track.speed, 3, -weight / track.speed);
  }
  return true;
}

void Shooting::evaluate(const Eigen::VectorXd& x, Eigen::VectorXd& rows,
                        std::span<Rows<double>> jacobians) {
  read(x);
  const bool followed =
      jacobians.empty()
          ? sweep<1>(rows, {})
          : with_lanes(setup_.terms(), [&]<int Width> { return sweep<Width>(rows, jacobians); });
  if (!followed) rows.setConstant(kInfinity);
  if (!jacobians.empty()) return;
  last_x_ = x;
  last_rows_ = rows;
}

const Estimate& Shooting::estimate() {
  read(unknowns);
  return estimate_;
}

Eigen::VectorXd Shooting::rows() {
  if (last_x_.size() > 0 && last_x_ == unknowns) return last_rows_;
  Eigen::VectorXd result(layout_.rows());
  evaluate(unknowns, result, {});
  return result;
}

std::vector<double> Shooting::series(const Eigen::VectorXd& rows, size_t track,
                                     size_t trace) const {
  std::vector<double> result(setup_.tracks[track].time.size());
  for (int b = first_segment_[track]; b < first_segment_[track + 1]; ++b) {
    const Segment& segment = segments_[b];
    std::copy_n(rows.data() + segment.row + trace * segment.count, segment.count,
                result.data() + segment.first);
  }
  return result;
}

double error_growth(const Setup& setup, const Estimate& estimate, size_t r) {
  const Dynamics<4> dynamics(setup, estimate.coefficients);
  Track track = setup.tracks[r];
  track.u0_free = track.v0_free = true;
  track.onset_free = false;
  const double rate = track.speed / track.length;
  double worst = 0;
  for (size_t knot = 0; knot < estimate.motions[r].knots.size(); ++knot) {
    Flow<4> flow(dynamics, track, estimate.motions[r], knot);
    while (flow.reached() < flow.end()) {
      if (!flow.advance()) return kInfinity;
      const auto& u = flow.point().u;
      const double elapsed =
          (flow.reached() - estimate.motions[r].knots[knot].t) / track.half_cycle;
      worst = std::max(worst, (std::abs(u[kStartLane]) + std::abs(u[kStartLane + 1]) * rate) /
                                  (1 + elapsed / 20));
    }
  }
  return worst;
}

}  // namespace hailpinn
