#include "base/error.hpp"
#include "base/format.hpp"
#include "base/interrupt.hpp"
#include "forward/curve_table.hpp"
#include "forward/error_estimate.hpp"
#include "forward/scouting.hpp"
#include "predict/policy.hpp"

namespace hailpinn {
namespace {

// For a curve that the estimate from training does not cover.
void check_curve(Surrogate& surrogate, double v0, std::optional<double> duration,
                 const Policy& policy) {
  const Family& family = surrogate.model().family;
  const bool inside = surrogate.model().frame.covers(v0);
  // Say first if it is the duration that the model cannot reach.
  if (inside) surrogate.respond(v0, duration);
  if (!surrogate.model().flies &&
      meets_again(surrogate.model().system, {family.u0, v0, duration})) {
    throw Failure(
        formatted("at v0 = {} m/s the striker is hit again after the separation, where the model "
                  "ends: train at this speed with conditions.duration = {}",
                  v0, *duration));
  }
  Evidence evidence{estimate_error(surrogate, v0, duration).displacement};
  if (policy.accepts(evidence)) return;
  if (!inside)
    evidence.outside = formatted("the model was trained on {} to {} m/s", family.low, family.high);
  const std::string remedy = inside
                                 ? "train a better model"
                                 : formatted("train with conditions.v0 = {{ from = {}, to = {} }}",
                                             std::min(v0, family.low), std::max(v0, family.high));
  throw Failure(policy.refusal(formatted("at v0 = {} m/s", v0), evidence, remedy));
}

// Curves for any number of speeds, each by the fastest way that keeps the model's accuracy.
class CurveWriter {
 public:
  // `tolerance` is the relative error that compressing the model may add.
  CurveWriter(Surrogate& surrogate, const Grid& grid, double tolerance, RowSink& sink)
      : surrogate_(surrogate), model_(surrogate.model()), grid_(grid), sink_(sink) {
    sink.begin({"v0", "t", "u", "v", "a", "force"}, 0);
    // A table does not know where on a fixed grid the contact ends, and with it the force.
    if (!grid.times.empty() || (model_.system.unilateral() && grid.duration)) return;
    try {
      table_ = CurveTable::of(surrogate, grid.points, grid.duration, tolerance);
    } catch (const Failure&) {
      table_.reset();  // the speeds that are asked for may still have curves
    }
  }

  void operator()(std::span<const double> speeds) {
    constexpr size_t kBatch = 64;
    while (!speeds.empty()) {
      check_interrupt();
      const size_t most = table_ ? std::min(kBatch, speeds.size()) : 0;
      size_t count = 0;
      while (count < most && model_.frame.covers(speeds[count])) ++count;
      count > 0 ? from_table(speeds.first(count)) : from_networks(speeds[0]);
      speeds = speeds.subspan(std::max<size_t>(count, 1));
    }
  }

 private:
  void write(double v0, const Sample& s) { sink_.row(std::array{v0, s.t, s.u, s.v, s.a, s.force}); }

  void from_networks(double v0) {
    const Response response = surrogate_.respond(v0, grid_.duration);
    for (int i = 0; i < grid_.points; ++i)
      write(v0, response.sample(grid_.time(i, response.end())));
  }

  void from_table(std::span<const double> speeds) {
    table_->select(speeds);
    for (int q = 0; q < table_->quantities(); ++q)
      table_->curves(static_cast<CurveTable::Quantity>(q), states_[q]);
    const auto& [u, v, z, force] = states_;
    const Rows<double>& a = z;  // of a typed law
    for (int row = 0; row < std::ssize(speeds); ++row) {
      const double end = table_->end(row);
      for (int i = 0; i < grid_.points; ++i) {
        const double t = grid_.time(i, end);
        const bool start = t == 0 && model_.built_in_start;
        const State state =
            start ? State{model_.family.u0, speeds[row]} : State{u(row, i), v(row, i), z(row, i)};
        const bool in_contact = grid_.duration || t < end;
        write(speeds[row], model_.system.formula && in_contact
                               ? Sample{t, state.u, state.v, a(row, i), force(row, i)}
                               : sample_at(model_.system, t, state, in_contact));
      }
    }
  }

  Surrogate& surrogate_;
  const Model& model_;
  const Grid& grid_;
  RowSink& sink_;
  std::optional<CurveTable> table_;
  std::array<Rows<double>, 4> states_;
};

}  // namespace

void predict(const SavedModel& saved, const Speeds& speeds, const PredictOptions& options,
             RowSink& sink) {
  const Model& model = saved.model;
  const Family& family = model.family;
  const bool summaries = wants_summaries(options);
  Grid grid(options);
  if (!grid.duration) grid.duration = family.duration;
  const Policy policy(options, saved.tolerance, saved.error_estimate);
  // The estimate that would vouch for each curve has then been proved wrong.
  if (saved.tested_error > 2 * std::max(policy.tolerance(), saved.error_estimate)) {
    throw Failure(policy.refusal("at every speed",
                                 {.error = saved.tested_error,
                                  .source = "the model's error against the reference solver is"},
                                 "train a better model"));
  }
  if (!speeds && family.low != family.high)
    throw InputError("give the speeds with " + options.option_prefix + "v0");
  const Speeds batches = speeds ? speeds : listed_speeds({family.low});
  const auto for_speeds = [&](auto use) {
    batches([&](std::span<const double> batch) {
      for (const double v0 : batch) {
        check_interrupt();
        use(v0);
      }
    });
  };

  Surrogate surrogate(model);
  const auto summary = [&](double v0) { return surrogate.respond(v0, grid.duration).summary(); };
  const bool as_trained = grid.duration == family.duration && policy.accepts(saved.error_estimate);
  double fastest = 0;
  for_speeds([&](double v0) {
    check_speed(v0, model.system.unilateral() && family.u0 == 0);
    if (!as_trained || !model.frame.covers(v0)) check_curve(surrogate, v0, grid.duration, policy);
    if (std::abs(v0) > std::abs(fastest)) fastest = v0;
  });
  if (saved.law.measured()) {
    policy.warn_if_beyond(saved.law, summary(fastest).peak_displacement, fastest,
                          formatted("at {} m/s the result", fastest));
  }

  if (summaries) {
    std::vector<std::string> columns{"v0"};
    for (const auto& [name, member] : kSummaryColumns) columns.emplace_back(name);
    sink.begin(columns, 0);
    return for_speeds([&](double v0) {
      const Summary s = summary(v0);
      sink.row(std::array{v0, s.contact_time, s.peak_displacement, s.peak_deceleration,
                          s.peak_force, s.restitution});
    });
  }
  CurveWriter writer(surrogate, grid, std::min(policy.own_tolerance(), policy.tolerance()) / 2,
                     sink);
  batches(std::ref(writer));
}

}  // namespace hailpinn
