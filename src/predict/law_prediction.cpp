#include "base/error.hpp"
#include "base/format.hpp"
#include "base/interrupt.hpp"
#include "base/statistics.hpp"
#include "predict/policy.hpp"

namespace hailpinn {
namespace {

// Appends the median, the standard deviation and the ends of the central 95 %.
void add_spread(std::vector<double>& values, std::vector<double>& row) {
  // A contact that outlasts the duration has no time or restitution.
  if (values.empty() || std::ranges::any_of(values, [](double x) { return std::isnan(x); }))
    return row.resize(row.size() + 4, NAN);
  const Eigen::Map<const Eigen::ArrayXd> all(values.data(), std::ssize(values));
  const double sd =
      std::sqrt((all - all.mean()).square().sum() / static_cast<double>(all.size() - 1));
  std::ranges::sort(values);
  row.insert(row.end(),
             {quantile(values, 0.5), sd, quantile(values, 0.025), quantile(values, 0.975)});
}

// Puts cases to the operator in batches, and keeps count of those that are refused.
class LawPrediction {
 public:
  LawPrediction(const DeepOnet& model, const LawSet& laws, const PredictOptions& options,
                RowSink& sink)
      : predictor_(model),
        laws_(laws),
        policy_(options, model.tolerance, model.error_estimate),
        grid_(options),
        sink_(sink),
        system_(laws.base.system) {}

  void run(std::span<const double> speeds, PredictOutput output) {
    // One law is checked at every speed before any row. Of many, the others stand.
    if (!laws_.each) for_cases(speeds, [](const Case&) {});
    throw_if_refused();
    if (output == PredictOutput::intervals) {
      write_intervals(speeds);
    } else if (output == PredictOutput::summaries) {
      write_summaries(speeds);
    } else {
      write_curves(speeds, output == PredictOutput::raw_curves);
    }
    policy_.warn_if_beyond(laws_.base, deepest_, 0, "the deepest result");
    throw_if_refused();
  }

 private:
  // A law at one speed. `system_` holds the law while the case is in use.
  struct Case {
    double number, v0, error_estimate;
    bool accepted;
    int index;  // in the predictor's batch
  };

  // Every law at every speed, or at its own.
  void for_cases(std::span<const double> speeds, const std::function<void(const Case&)>& use) {
    std::vector<LawCase> batch;
    std::array<int64_t, LawPredictor::kBatch> numbers{};
    const auto flush = [&] {
      check_interrupt();
      for (int i = 0; const LawPredictor::Answer& answer : predictor_.predict(batch)) {
        const bool accepted = policy_.accepts(answer.error_estimate);
        if (!accepted && refused_++ == 0) first_refusal_ = refusal(numbers[i], batch[i].v0, answer);
        system_.law = batch[i].law;
        use({static_cast<double>(numbers[i]), batch[i].v0, answer.error_estimate, accepted, i});
        ++i, ++seen_;
      }
      batch.clear();
    };
    const auto add = [&](int64_t number, const Law& law, double own) {
      if (laws_.own_speeds) check_speed(own, true);
      for (const double v0 : laws_.own_speeds ? std::span<const double>(&own, 1) : speeds) {
        numbers[batch.size()] = number;
        batch.push_back({law, v0});
        if (batch.size() == numbers.size()) flush();
      }
    };
    laws_.each ? laws_.each(add) : add(0, laws_.base.system.law, NAN);
    flush();
  }

  [[nodiscard]] std::string refusal(int64_t number, double v0,
                                    const LawPredictor::Answer& answer) const {
    const Evidence evidence =
        answer.unlike.empty()
            ? Evidence{answer.error_estimate}
            : Evidence{NAN,
                       formatted("the law is unlike those that were learned: {}", answer.unlike)};
    return policy_.refusal(
        formatted("{}at v0 = {} m/s", laws_.each ? formatted("for law {} ", number) : "", v0),
        evidence, R"(use task = "simulate" or "train" for it)");
  }

  void throw_if_refused() const {
    if (refused_ == 0) return;
    if (!laws_.each) throw Failure(first_refusal_);
    throw Failure(
        formatted("{} of {} cases were refused; the first: {}", refused_, seen_, first_refusal_));
  }

  [[nodiscard]] Response respond(const Case& each) const {
    return {system_, predictor_.path(each.index), grid_.duration};
  }

  Summary summarise(const Case& each) {
    if (!each.accepted) return {NAN, NAN, NAN, NAN, NAN};
    const Summary summary =
        grid_.duration ? respond(each).summary() : predictor_.summary(each.index, system_);
    deepest_ = std::fmax(deepest_, summary.peak_displacement);
    return summary;
  }

  // The first column is the law's number, which a single law goes without.
  void begin(std::vector<std::string> columns) {
    if (!laws_.each) columns.erase(columns.begin());
    sink_.begin(columns, laws_.each ? 1 : 0);
  }
  void write(std::span<const double> row) { sink_.row(row.subspan(laws_.each ? 0 : 1)); }

  void write_curves(std::span<const double> speeds, bool raw) {
    begin({"law", "v0", "t", "u", "v", "a", "force"});
    for_cases(speeds, [&](const Case& each) {
      if (!each.accepted) return;
      const Response response = respond(each);
      const Path own = raw ? predictor_.raw_path(each.index) : Path{};
      for (int i = 0; i < grid_.points; ++i) {
        const double t = grid_.time(i, response.end());
        const Sample s = raw && t <= response.contact_time() ? response.sample(t, own.at(t))
                                                             : response.sample(t);
        write(std::array{each.number, each.v0, s.t, s.u, s.v, s.a, s.force});
        deepest_ = std::max(deepest_, s.u);
      }
    });
  }

  void write_summaries(std::span<const double> speeds) {
    std::vector<std::string> columns{"law", "v0"};
    for (const auto& [name, member] : kSummaryColumns) columns.emplace_back(name);
    columns.emplace_back("error_estimate");
    begin(columns);
    for_cases(speeds, [&](const Case& each) {
      const Summary s = summarise(each);
      write(std::array{each.number, each.v0, s.contact_time, s.peak_displacement,
                       s.peak_deceleration, s.peak_force, s.restitution, each.error_estimate});
    });
  }

  void write_intervals(std::span<const double> speeds) {
    std::vector<std::string> columns{"laws", "refused", "v0"};
    for (const auto& [name, member] : kSummaryColumns) {
      for (const char* part : {"", "_sd", "_low", "_high"})
        columns.push_back(std::string(name) + part);
    }
    sink_.begin(columns, 2);
    for (const double v0 : speeds) {
      std::array<std::vector<double>, kSummaryColumns.size()> values;
      double laws = 0;
      for_cases({&v0, 1}, [&](const Case& each) {
        ++laws;
        if (!each.accepted) return;
        const Summary summary = summarise(each);
        for (size_t q = 0; q < values.size(); ++q)
          values[q].push_back(summary.*kSummaryColumns[q].second);
      });
      std::vector row{laws, laws - static_cast<double>(values[0].size()), v0};
      for (std::vector<double>& each : values) add_spread(each, row);
      sink_.row(row);
    }
  }

  LawPredictor predictor_;
  const LawSet& laws_;
  Policy policy_;
  Grid grid_;
  RowSink& sink_;
  System system_;
  double deepest_ = 0;
  int64_t seen_ = 0, refused_ = 0;
  std::string first_refusal_;
};

}  // namespace

void predict(const DeepOnet& model, const LawSet& laws, const Speeds& speeds,
             const PredictOptions& options, RowSink& sink) {
  const std::string& prefix = options.option_prefix;
  if (std::isinf(options.tolerance.value_or(0)))
    throw InputError(prefix + "tolerance must be finite for a DeepONet");
  if (!laws.base.system.unilateral()) {
    throw InputError(
        "a DeepONet knows only impacts, and this law's contact is bonded; if it is that of an "
        "impact, set system.contact=unilateral");
  }
  if (options.output == PredictOutput::intervals && !laws.each)
    throw InputError(
        formatted("{0}intervals needs many laws: give {0}replicates or {0}laws", prefix));
  if (laws.own_speeds && speeds)
    throw InputError("speeds cannot be given for laws with a column v0");
  std::vector<double> all;
  if (speeds)
    speeds(
        [&](std::span<const double> batch) { all.insert(all.end(), batch.begin(), batch.end()); });
  for (const double v0 : all) check_speed(v0, true);
  if (laws.own_speeds) all = {NAN};
  if (all.empty()) throw InputError("give the speeds with " + prefix + "v0");
  LawPrediction(model, laws, options, sink).run(all, options.output);
}

}  // namespace hailpinn
