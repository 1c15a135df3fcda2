#include "tasks/common/fit_plan.hpp"
#include "tasks/common/system_setup.hpp"

namespace hailpinn {
namespace {

KeyGroup two_phase_keys() {
  using enum Type;
  // clang-format off
  return {.keys = {
    {"identify.alpha", number, "Two-phase: the physics gradient, as a share of the data's.", 0.1,
     {0, 1e3}},
    {"identify.form", choice, "Two-phase: of the residual; by default weak for an impact.", "auto",
     {}, {"auto", "weak", "strong"}},
    {"identify.width", integer, "Two-phase: units per hidden layer.", int64_t{64}, {2, 512}},
    {"identify.depth", integer, "Two-phase: hidden layers.", int64_t{3}, {1, 8}},
    {"identify.warm_up", integer, "Two-phase: the most epochs on the data alone.", int64_t{25'000},
     {1, 1e7}},
    {"identify.rounds", integer, "Two-phase: rounds of least squares and refinement.", int64_t{12},
     {0, 1000}},
    {"identify.epochs", integer, "Two-phase: of each round.", int64_t{1000}, {1, 1e7}},
  }};
  // clang-format on
}

TwoPhaseOptions read_two_phase(const Settings& settings, const IdentifyJob& job) {
  const auto unsuited = [](const Record& record) {
    return !record.test && record.signals[0].channel != Channel::displacement;
  };
  if (job.truth ? std::ranges::count(job.synthetic.channels, Channel::displacement) == 0
                : std::ranges::any_of(job.problem.records, unsuited)) {
    settings.refuse("identify.method",
                    "can be \"two-phase\" only if every record has a displacement");
  }
  if (!is_bare(job.problem))
    settings.refuse("identify.method",
                    "can be \"two-phase\" only for terms alone, with no gravity and no rig");
  return {settings.count("identify.width"),
          settings.count("identify.depth"),
          settings.count("identify.warm_up"),
          settings.count("identify.rounds"),
          settings.count("identify.epochs"),
          settings.number("identify.alpha"),
          settings.choice<TwoPhaseOptions::Form>("identify.form")};
}

class Identifier final : public FitPlan {
 public:
  Identifier(const Settings& settings, InputFiles& files) : FitPlan(settings, files, {}) {
    if (options_.method == Method::two_phase) options_.two_phase = read_two_phase(settings, job_);
  }

  // The other methods take milliseconds, of which a device could save none.
  [[nodiscard]] Needs needs() const override {
    if (options_.method != Method::two_phase) return {};
    const NetworkShape shape{1, options_.two_phase.width, options_.two_phase.depth};
    std::vector<double> lengths(job_.truth ? job_.truth->shots.size() : 0, job_.synthetic.samples);
    for (const Record& record : job_.problem.records) lengths.push_back(std::ssize(record.time));
    Batching batching{
        {.shape = shape,
         .points = static_cast<int>(std::min<double>(lengths[0], TwoPhaseOptions::kMostSamples))}};
    for (const double length : lengths) batching.bytes += 1e3 * length + 200 * shape.hidden_size();
    return {.batching = batching};
  }

  void run(Result& result, RunContext& context) override {
    options_.two_phase.device = context.device;
    const Identification found = identify(problem(), options_);
    add_identification(result, found, curves_);
    finish(result, context, found);
  }
};

TableLines table(const Result& result) {
  return fit_table(result, {{"network.units", 0}, {"network.band", 2}});
}

}  // namespace

Task identify_task() {
  return {"identify", {system_keys, fit_keys, two_phase_keys}, make_plan<Identifier>, table};
}

}  // namespace hailpinn
