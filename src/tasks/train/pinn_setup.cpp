#include <bit>

#include "operators/deeponet.hpp"
#include "physics/adaptive.hpp"
#include "saved/models.hpp"
#include "tasks/common/system_setup.hpp"
#include "tasks/train/models.hpp"

namespace hailpinn {
namespace {

Recipe read_recipe(const Settings& settings) {
  Recipe recipe =
      settings.get<std::string>("train.recipe") == "published" ? published_recipe() : Recipe{};
  const auto choose = [&]<class T>(const char* key, T& option) {
    option = settings.choice(key, option);
  };
  const auto count = [&](const char* key, auto& option) {
    if (const auto found = settings.find<int64_t>(key, option)) option = static_cast<int>(*found);
  };
  choose("train.architecture", recipe.architecture);
  choose("train.optimiser", recipe.optimiser);
  choose("train.activation", recipe.activation);
  choose("train.precision", recipe.precision);
  choose("train.initial_values", recipe.built_in_start);
  choose("train.collocation", recipe.collocation);
  choose("train.speeds", recipe.discrete_speeds);
  choose("data.weighting", recipe.weighting);
  count("train.width", recipe.width);
  count("train.depth", recipe.depth);
  count("train.times", recipe.times);
  count("train.speed_count", recipe.speeds);
  count("train.epochs", recipe.epochs);
  recipe.tolerance =
      settings.find("train.tolerance", recipe.epochs ? std::nullopt : recipe.tolerance);
  recipe.learning_rate = settings.get<double>("train.learning_rate", recipe.learning_rate);
  recipe.physics = settings.get<bool>("train.physics");
  recipe.data_weight = settings.number("data.weight");
  return recipe;
}

DataSource synthetic_data(const TrainingJob& job, int samples, double share, double noise) {
  return [=](double v0, double time_scale) {
    const Response truth = solve_adaptive(job.system, job.family.shot(v0));
    // A speed has the same noise whatever else is trained on.
    Random random(job.seed, Purpose::data, std::bit_cast<uint32_t>(static_cast<float>(v0)));
    std::vector<Observation> data(samples);
    double square = 0;
    for (int i = 0; i < samples; ++i) {
      const double t = share * time_scale * (i + 1) / samples;
      data[i] = {t, truth.state(t).u};
      square += data[i].u * data[i].u / samples;
    }
    for (Observation& sample : data) sample.u += noise * std::sqrt(square) * random.normal();
    return data;
  };
}

}  // namespace

StartModel read_start_model(const Settings& settings, InputFiles& files) {
  const auto path = settings.get<std::string>("train.start");
  const auto run = settings.find<int64_t>("train.start_run");
  return files.saved(path, run, [&] {
    DeepOnet model = at_key(settings, "train.start", [&] {
      return ModelFile(std::filesystem::proximate(path), "train.start_run").deeponet(run);
    });
    Result saved;
    add_deeponet(saved, model);
    return StartModel{std::make_shared<LawPredictor>(std::move(model)), fingerprint_of(saved)};
  });
}

TrainingJob read_training_job(const Settings& settings, InputFiles& files, const System& stated) {
  const Family family = read_family(settings, stated, true);
  TrainingJob job{with_sign_width(stated, settings, family), family, read_recipe(settings),
                  seed_of(settings)};
  const int samples = settings.count("data.samples");
  if (samples > 0) {
    job.data =
        synthetic_data(job, samples, settings.number("data.share"), settings.number("data.noise"));
  } else if (!job.recipe.physics) {
    settings.refuse("train.physics", "can be false only with data.samples above 0");
  }
  if (job.recipe.weighting == Weighting::cross_validated && samples > 0 && samples < 3) {
    settings.refuse("data.samples", "must be at least 3 for cross-validation");
  }
  if (job.recipe.discrete_speeds && family.listed.size() > 256) {
    settings.refuse("conditions.v0", "may list at most 256 speeds to train on");
  }
  if (settings.has("test.laws")) settings.refuse("test.laws", "needs train.model = \"deeponet\"");
  const std::string marching =
      "needs marching: a separable network, lm, a tolerance, no epochs and no data";
  if (remembers(job.system) && !marches(job)) {
    const char* key = settings.has("system.force")  ? "system.force"
                      : settings.has("system.from") ? "system.from"
                                                    : "system.preset";
    settings.refuse(key, "gives a law with u_max, which " + marching);
  }
  if (settings.has("train.start")) {
    if (job.system.formula)
      settings.refuse("train.start",
                      "cannot start a typed or named law: a DeepONet knows only terms");
    if (!marches(job)) settings.refuse("train.start", marching);
    job.warm_start = warm_start_of(read_start_model(settings, files).predictor, job.system.law);
  } else if (settings.has("train.start_run")) {
    settings.refuse("train.start_run", "needs train.start, the results file");
  }
  return job;
}

}  // namespace hailpinn
