#include "cli/predict_laws.hpp"

#include "base/format.hpp"
#include "store/results_file.hpp"
#include "tasks/common/system_setup.hpp"
#include "tasks/registry.hpp"

namespace hailpinn {
namespace {

std::string absolute(const std::string& file) {
  return to_toml(std::filesystem::absolute(file).string());
}

// The options as the keys of a study, so that a law means here what it means there.
Settings read_settings(const Arguments& arguments) {
  const auto law = arguments.find<std::string>("law");
  const auto replicates = arguments.find<std::string>("replicates");
  if (replicates && (law || arguments.has("laws")))
    throw InputError("--replicates cannot be given with --law or --laws");
  const bool study = law && !read_identity(*law);
  Words keys;
  if (replicates || (law && !study))
    keys.push_back("system.from=" + absolute(replicates ? *replicates : *law));
  if (!law && !replicates && !arguments.has("preset"))
    keys.emplace_back("system.contact=unilateral");
  if (const auto run = arguments.find<int64_t>("law-run"))
    keys.push_back(formatted("system.run={}", *run));
  if (const auto name = arguments.find<std::string>("preset"))
    keys.push_back("system.preset=" + *name);
  for (const auto& term : arguments.find<Words>("terms").value_or(Words{}))
    keys.push_back("system.terms." + term);
  for (const auto& key : arguments.find<Words>("set").value_or(Words{})) keys.push_back(key);
  const KeyTable& known = builtin_tasks().keys();
  const Study read =
      study ? read_study(known, *law, keys) : parse_study(known, "", {"predict", "", false}, keys);
  for (const SweepAxis& axis : read.sweep) {
    for (const auto& choice : axis.choices) {
      const auto key = choice.patch.first_under("system.");
      if (const auto swept = key ? key : choice.patch.first_under("conditions."))
        choice.patch.refuse(*swept,
                            "is swept: choose one value with --set, or list them in --laws");
    }
  }
  return read.base;
}

// From the mass that the terms are per to the striker's.
double mass_ratio(Settings settings, InputFiles& files, const System& struck) {
  if (!settings.has("conditions.mass") && !settings.has("conditions.diameter")) return 1;
  std::erase_if(settings.given,
                [](const auto& key) { return key.first.starts_with("conditions."); });
  return read_operator_law(settings, files).system.mass.value() / struck.mass.value();
}

}  // namespace

void add_law_options(Arguments& arguments) {
  auto add = arguments.add();
  add("preset", value("NAME"), "DeepONet: a built-in law");
  add("terms", value<Words>("TERM=X...")->multitoken()->composing(),
      "DeepONet: coefficients per unit mass, alone or on top of another law");
  add("law", value("FILE"), "DeepONet: the law of a study or a results file");
  add("laws", value("FILE"), "DeepONet: a table with a column for each term, and optionally v0");
  add("replicates", value("FILE.h5"), "DeepONet: the bootstrap replicates of an identification");
  add("law-run", value<int64_t>("N"), "DeepONet: the run of that results file");
  add("set", value<Words>("KEY=VALUE")->composing(), "DeepONet: a key of [system] or [conditions]");
  add("raw", "DeepONet: the network's own curve, without its estimated error taken off");
  add("intervals", "DeepONet: print the summaries' spread over the laws, for each speed");
}

LawSet read_laws(const Arguments& arguments, Speeds& speeds, PredictOptions& options) {
  const auto table = arguments.find<std::string>("laws");
  Settings settings = read_settings(arguments);
  if (!settings.has("system.preset") && !settings.has("system.from") &&
      !settings.first_under("system.terms.")) {
    if (!table) {
      throw InputError(
          "a DeepONet needs a law: give --preset, --terms, --law, --laws or --replicates");
    }
    settings.given["system.terms.u"] = {0.0};  // the table's terms are all that there are
  }
  InputFiles files;
  LawSet laws{read_operator_law(settings, files)};
  if (settings.find<double>("conditions.u0").value_or(0) != 0)
    settings.refuse("conditions.u0", "must be 0 for a DeepONet, which starts at first contact");
  const double scale = mass_ratio(settings, files, laws.base.system);
  if (table) laws.use_table(*table, scale);
  if (arguments.has("replicates")) {
    laws.use_replicates(std::filesystem::proximate(settings.get<std::string>("system.from")),
                        settings.find<int64_t>("system.run"), scale);
  }
  const Value* stated = settings.value("conditions.v0");
  if (!speeds && !laws.own_speeds && stated && !std::holds_alternative<Range>(*stated))
    speeds = listed_speeds(settings.numbers("conditions.v0"));
  if (!options.duration && options.times.empty())
    options.duration = settings.find<double>("conditions.duration");
  return laws;
}

}  // namespace hailpinn
