
#include "base/format.hpp"
#include "inverse/identify.hpp"
#include "tasks/discover/discover_results.hpp"
#include "tasks/identify/identify_results.hpp"
#include "tasks/identify/identify_setup.hpp"
#include "tasks/task.hpp"

namespace hailpinn {
namespace {

TwoPhaseOptions read_two_phase(const Settings& settings, const IdentifyJob& job) {
  if (settings.choice<Method>("identify.method") != Method::two_phase || job.discovers) return {};
  const auto unsuited = [](const Record& record) {
    return !record.test && record.signals[0].channel != Channel::displacement;
  };
  if (job.truth ? std::ranges::count(job.synthetic.channels, Channel::displacement) == 0
                : std::ranges::any_of(job.problem.records, unsuited)) {
    settings.refuse("identify.method",
                    "can be \"two-phase\" only if every record has a displacement");
  }
  const auto count = [&](const char* key) { return static_cast<int>(settings.get<int64_t>(key)); };
  return {count("identify.width"),
          count("identify.depth"),
          count("identify.warm_up"),
          count("identify.rounds"),
          count("identify.epochs"),
          settings.get<double>("identify.alpha"),
          *settings.choice<TwoPhaseOptions::Form>("identify.form")};
}

// Any rank may be asked for any part of a run, so synthetic records are made on first use.
class Identifier {
 public:
  Identifier(const Settings& settings, InputFiles& files)
      : job_(read_identify_job(settings, files)),
        options_{*settings.choice<Method>("identify.method"), job_.seed,
                 settings.get<bool>("uncertainty.correlated"),
                 settings.get<bool>("uncertainty.profile"), read_two_phase(settings, job_)},
        resampling_(*settings.choice<Resampling>("uncertainty.resampling")),
        replicates_(static_cast<int>(settings.get<int64_t>("uncertainty.bootstrap"))),
        runners_up_(static_cast<int>(settings.get<int64_t>("discover.runners_up"))),
        curves_(settings.get<int64_t>("output.points") > 0) {}

  // The other methods take milliseconds, of which a device could save none.
  [[nodiscard]] std::optional<Batching> batching() const {
    if (options_.method != Method::two_phase || job_.discovers) return std::nullopt;
    const NetworkShape shape{1, options_.two_phase.width, options_.two_phase.depth};
    std::vector<double> lengths(job_.truth ? job_.truth->shots.size() : 0, job_.synthetic.samples);
    for (const Record& record : job_.problem.records) lengths.push_back(std::ssize(record.time));
    Batching batching{{.shape = shape, .points = static_cast<int>(std::min(lengths[0], 1e3))}};
    for (const double length : lengths) batching.bytes += 1e3 * length + 200 * shape.hidden_size();
    return batching;
  }

  Sequel run(Result& result, Device* device) {
    options_.two_phase.device = device;
    Discovery search = job_.discovers ? discover(problem(), options_, runners_up_)
                                      : Discovery{identify(problem(), options_)};
    Identification& found = search.chosen;
    add_identification(result, found, curves_);
    if (job_.discovers) add_discovery(result, search, job_.problem, job_.truth);
    if (found.system.law.network) add_learned(result, found);
    if (job_.truth) add_scores(result, found, *job_.truth);
    return replicates_ > 0 ? Sequel{replicates_, std::move(found.fit)} : Sequel{};
  }

  std::vector<double> part(const std::vector<double>& fit, int index) {
    return replicate(fitted(fit), fit, resampling_, job_.seed, index);
  }

  void gather(Result& result, Values fit, const std::vector<std::vector<double>>& parts) {
    const auto curve = std::ranges::find(result.arrays, "force_curve/u", &Array::path);
    add_bootstrap(result, fitted(fit), summarise(fitted(fit), curve->values, parts), parts);
    if (const auto failed =
            std::ranges::count_if(parts, [](Values each) { return each.empty(); })) {
      result.message += formatted("{}{} of {} bootstrap replicates failed",
                                  result.message.empty() ? "" : "; ", failed, parts.size());
    }
  }

 private:
  const Problem& problem() {
    if (job_.problem.records.empty()) job_.make_records();
    return job_.problem;
  }

  const Problem& fitted(Values fit) {
    if (!fitted_) fitted_ = as_fitted(problem(), fit);
    return *fitted_;
  }

  IdentifyJob job_;
  std::optional<Problem> fitted_;
  IdentifyOptions options_;
  Resampling resampling_;
  int replicates_, runners_up_;
  bool curves_;
};

}  // namespace

Plan plan_identify(const Settings& settings, InputFiles& files) {
  const auto task = std::make_shared<Identifier>(settings, files);
  Plan plan{[=](Result& result) { return task->run(result, nullptr); },
            [=](const std::vector<double>& fit, int index) { return task->part(fit, index); },
            [=](Result& result, const Sequel& sequel, const auto& parts) {
              task->gather(result, sequel.state, parts);
            }};
  plan.batching = task->batching();
  if (plan.batching) plan.batching->run = std::bind_front(&Identifier::run, task);
  return plan;
}

}  // namespace hailpinn
