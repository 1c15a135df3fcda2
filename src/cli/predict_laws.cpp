#include "cli/predict_laws.hpp"

#include <numeric>

#include "base/format.hpp"
#include "cli/csv_writer.hpp"
#include "records/number_list.hpp"
#include "saved/deeponet_arrays.hpp"

namespace hailpinn {
namespace {

constexpr std::array<std::pair<std::string_view, double Summary::*>, 5> kSummaries{
    {{"contact_time", &Summary::contact_time},
     {"peak_displacement", &Summary::peak_displacement},
     {"peak_deceleration", &Summary::peak_deceleration},
     {"peak_force", &Summary::peak_force},
     {"restitution", &Summary::restitution}}};

// A law at one speed, with the operator's answer.
struct Case {
  int64_t law;
  double v0, error_estimate;
  bool refused;
  const LawPredictor& predictor;
  int index;
  const System& system;
  std::optional<double> duration;

  [[nodiscard]] Response respond() const { return {system, predictor.path(index), duration}; }
  [[nodiscard]] Summary summary() const {
    if (refused) return {NAN, NAN, NAN, NAN, NAN};
    return duration ? respond().summary() : predictor.summary(index, system);
  }
};

// Puts cases to the operator in batches, and keeps count of those that it cannot vouch for.
class CaseStream {
 public:
  using Sink = std::function<void(const Case&)>;

  CaseStream(LawPredictor& predictor, const LawCases& laws, double tolerance,
             std::optional<double> duration)
      : predictor_(predictor),
        laws_(laws),
        system_(laws.base().system),
        tolerance_(tolerance),
        duration_(duration) {}

  // Every law at every speed, or at its own. Without a sink they are only checked.
  void pass(std::span<const double> speeds, const Sink& sink) {
    laws_.each([&](int64_t number, const Law& law, double own) {
      for (const double v0 : laws_.own_speeds() ? std::span<const double>(&own, 1) : speeds) {
        numbers_[cases_.size()] = number;
        cases_.push_back({law, v0});
        if (cases_.size() == numbers_.size()) flush(sink);
      }
    });
    flush(sink);
  }

  void throw_if_refused() const {
    if (refused_ == 0) return;
    throw Failure(laws_.many() ? formatted("{} of {} cases were refused; the first: {}", refused_,
                                           seen_, why_)
                               : why_);
  }

 private:
  void flush(const Sink& sink) {
    const auto answers = predictor_.predict(cases_);
    for (int i = 0; i < std::ssize(answers); ++i, ++seen_) {
      const double error = answers[i].error_estimate;
      system_.law = cases_[i].law;
      const Case each{numbers_[i], cases_[i].v0, error,    error > tolerance_, predictor_,
                      i,           system_,      duration_};
      if (each.refused && refused_++ == 0) why_ = explain(each, answers[i]);
      if (sink) sink(each);
    }
    cases_.clear();
  }

  [[nodiscard]] std::string explain(const Case& each, const LawPredictor::Answer& answer) const {
    return formatted("{}at v0 = {} m/s {}; use task = \"simulate\" or \"train\" for it{}",
                     laws_.many() ? formatted("for law {} ", each.law) : "", each.v0,
                     answer.objection(tolerance_),
                     each.error_estimate < 0.1 ? ", or accept more with --tolerance" : "");
  }

  LawPredictor& predictor_;
  const LawCases& laws_;
  System system_;
  double tolerance_;
  std::optional<double> duration_;
  std::vector<LawCase> cases_;
  std::array<int64_t, LawPredictor::kBatch> numbers_{};
  int64_t seen_ = 0, refused_ = 0;
  std::string why_;
};

std::vector<double> read_speeds(const Arguments& arguments, const LawCases& laws) {
  auto speeds = arguments.find<std::vector<double>>("v0").value_or(std::vector<double>{});
  if (const auto file = arguments.find<std::string>("v0-file")) {
    read_number_list(*file, Listed::speeds, [&](std::span<const double> more) {
      speeds.insert(speeds.end(), more.begin(), more.end());
    });
  }
  if (laws.own_speeds()) {
    if (!speeds.empty()) throw InputError("--v0 and --v0-file cannot be given with a column v0");
    return {NAN};
  }
  if (speeds.empty()) speeds = laws.speeds();
  if (speeds.empty()) throw InputError("give the speeds with --v0 or --v0-file");
  for (const double v0 : speeds) {
    if (!(v0 > 0 && std::isfinite(v0)))
      throw InputError(formatted("a speed must be finite and above 0, not {}", v0));
  }
  return speeds;
}

// Each of these prints, and returns the deepest indentation.

double print_curves(CaseStream& stream, std::span<const double> speeds, bool numbered,
                    const Predictor::Grid& grid, bool raw) {
  CsvWriter csv(formatted("{}v0,t,u,v,a,force", numbered ? "law," : ""));
  const int points = grid.times.empty() ? grid.points : static_cast<int>(grid.times.size());
  double deepest = 0;
  stream.pass(speeds, [&](const Case& each) {
    if (each.refused) return;
    const Response response = each.respond();
    const Path own = raw ? each.predictor.raw_path(each.index) : Path{};
    for (int i = 0; i < points; ++i) {
      const double t = grid.times.empty() ? grid_time(response.end(), i, points) : grid.times[i];
      const Sample s =
          raw && t <= response.contact_time() ? response.sample(t, own.at(t)) : response.sample(t);
      if (numbered) csv.lead(each.law);
      csv.row({each.v0, s.t, s.u, s.v, s.a, s.force});
      deepest = std::max(deepest, s.u);
    }
  });
  return deepest;
}

double print_summaries(CaseStream& stream, std::span<const double> speeds, bool numbered) {
  std::string header = numbered ? "law,v0" : "v0";
  for (const auto& [name, member] : kSummaries) header += formatted(",{}", name);
  CsvWriter csv(header + ",error_estimate");
  double deepest = 0;
  stream.pass(speeds, [&](const Case& each) {
    const Summary s = each.summary();
    if (numbered) csv.lead(each.law);
    csv.row({each.v0, s.contact_time, s.peak_displacement, s.peak_deceleration, s.peak_force,
             s.restitution, each.error_estimate});
    deepest = std::fmax(deepest, s.peak_displacement);
  });
  return deepest;
}

// Appends the median, the standard deviation and the ends of the central 95 %.
void add_spread(std::vector<double>& values, std::vector<double>& row) {
  // A contact that outlasts the duration has no time or restitution.
  if (values.empty() || std::ranges::any_of(values, [](double x) { return std::isnan(x); }))
    return row.resize(row.size() + 4, NAN);
  const Eigen::Map<const Eigen::ArrayXd> all(values.data(), std::ssize(values));
  const auto last = static_cast<double>(values.size() - 1);
  const double sd = std::sqrt((all - all.mean()).square().sum() / last);
  const auto quantile = [&](double share) {
    const auto below = values.begin() + static_cast<long>(share * last);
    std::ranges::nth_element(values, below);
    const double above = last > 0 ? *std::min_element(below + 1, values.end()) : *below;
    return std::lerp(*below, above, std::fmod(share * last, 1.0));
  };
  row.insert(row.end(), {quantile(0.5), sd, quantile(0.025), quantile(0.975)});
}

double print_intervals(CaseStream& stream, std::span<const double> speeds) {
  std::string header = "laws,refused,v0";
  for (const auto& [name, member] : kSummaries)
    header += formatted(",{0},{0}_sd,{0}_low,{0}_high", name);
  CsvWriter csv(header);
  double deepest = 0;
  for (const double v0 : speeds) {
    std::array<std::vector<double>, kSummaries.size()> values;
    int64_t laws = 0;
    stream.pass({&v0, 1}, [&](const Case& each) {
      ++laws;
      if (each.refused) return;
      const Summary summary = each.summary();
      for (size_t q = 0; q < values.size(); ++q) values[q].push_back(summary.*kSummaries[q].second);
      deepest = std::max(deepest, summary.peak_displacement);
    });
    csv.lead(laws);
    csv.lead(laws - std::ssize(values[0]));
    std::vector row{v0};
    for (std::vector<double>& each : values) add_spread(each, row);
    csv.row(row);
  }
  return deepest;
}

}  // namespace

int predict_laws(const Arguments& arguments, const Predictor::Grid& grid) {
  DeepOnet model = read_deeponet(arguments.files()[0], arguments.find<int64_t>("run"));
  const double tolerance = arguments.find<double>("tolerance").value_or(model.tolerance);
  if (!(tolerance > 0 && std::isfinite(tolerance))) throw InputError("--tolerance must be above 0");
  const LawCases laws(arguments);
  if (arguments.has("intervals") && !laws.many())
    throw InputError("--intervals needs many laws: give --replicates or --laws");
  if (arguments.has("raw") && (arguments.has("summary") || arguments.has("intervals")))
    throw InputError("--raw gives curves, and no summaries");
  const std::vector<double> speeds = read_speeds(arguments, laws);
  LawPredictor predictor(std::move(model));
  CaseStream stream(predictor, laws, tolerance, grid.duration ? grid.duration : laws.duration());
  // One law is checked at every speed before any is printed. Of many, the others stand.
  if (!laws.many()) stream.pass(speeds, {});
  stream.throw_if_refused();

  const double deepest = arguments.has("intervals") ? print_intervals(stream, speeds)
                         : arguments.has("summary") ? print_summaries(stream, speeds, laws.many())
                                                    : print_curves(stream, speeds, laws.many(),
                                                                   grid, arguments.has("raw"));
  if (laws.base().measured() && laws.base().beyond(deepest)) {
    std::cerr << formatted(
        "hailpinn: the deepest result lies beyond the {:.3g} m that the law was measured on\n",
        laws.base().reach());
  }
  stream.throw_if_refused();
  return kAllOk;
}

}  // namespace hailpinn
