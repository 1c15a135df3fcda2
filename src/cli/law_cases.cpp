#include "cli/law_cases.hpp"

#include <set>

#include "base/format.hpp"
#include "base/text.hpp"
#include "records/number_list.hpp"
#include "records/units.hpp"
#include "saved/law_arrays.hpp"
#include "store/results_file.hpp"
#include "tasks/common/system_setup.hpp"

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

// Coefficients and speeds by row. Throws InputError for anything else.
struct LawTable {
  std::vector<std::pair<Term, const Column*>> terms;
  const Column* speeds = nullptr;
  double to_si = 1;

  explicit LawTable(const Table& table) {
    std::set<std::string> seen;
    for (const Column& column : table.columns) {
      if (column.name.empty() && !column.has_numbers()) continue;
      const std::string name = lower(find_term(lower(column.name)) < 0 ? column.stem : column.name);
      if (!seen.insert(name).second)
        throw InputError(formatted("{}: it has two columns {}", table.path.string(), name));
      name == "v0" ? take_speeds(table, column) : take_term(table, column, name);
      if (!column.fault.empty()) throw InputError(column.fault);
      const auto bad = std::ranges::find_if(column.values, [&](double value) {
        return !std::isfinite(value) || (&column == speeds && value <= 0);
      });
      if (bad == column.values.end()) continue;
      throw InputError(formatted("{}: {} must be a number{}",
                                 table.place(bad - column.values.begin()), name,
                                 &column == speeds ? " above 0" : ""));
    }
  }

  void take_speeds(const Table& table, const Column& column) {
    using records::Quantity;
    const auto unit = records::parse_unit(column.unit);
    if (!unit || (unit->quantity != Quantity::velocity && unit->quantity != Quantity::none)) {
      throw InputError(
          formatted("{}: \"{}\" is not a known unit of speed", table.path.string(), column.unit));
    }
    speeds = &column;
    to_si = unit->factor;
  }

  void take_term(const Table& table, const Column& column, const std::string& name) {
    const Term term = find_term(name);
    if (term < 0 || is_learned(term)) {
      throw InputError(formatted(
          "{}: the column \"{}\" is neither v0 nor a term, such as u, u2, u3, u4, hertz or v",
          table.path.string(), column.name));
    }
    if (name != lower(column.name) && column.unit != kTerms[term].units) {
      throw InputError(formatted("{}: {} must be in {}, not {}", table.path.string(), name,
                                 kTerms[term].units, column.unit));
    }
    terms.emplace_back(term, &column);
  }
};

}  // namespace

void add_law_options(Arguments& arguments) {
  const auto text = [](const char* name) {
    return options::value<std::string>()->value_name(name);
  };
  auto add = arguments.add();
  add("preset", text("NAME"), "DeepONet: a built-in law");
  add("terms", options::value<Words>()->multitoken()->composing()->value_name("TERM=X..."),
      "DeepONet: coefficients per unit mass, alone or on top of another law");
  add("law", text("FILE"), "DeepONet: the law of a study or a results file");
  add("laws", text("FILE"), "DeepONet: a table with a column for each term, and optionally v0");
  add("replicates", text("FILE.h5"), "DeepONet: the bootstrap replicates of an identification");
  add("law-run", options::value<int64_t>()->value_name("N"),
      "DeepONet: the run of that results file");
  add("set", options::value<Words>()->composing()->value_name("KEY=VALUE"),
      "DeepONet: a key of [system] or [conditions]");
  add("raw", "DeepONet: the network's own curve, without its estimated error taken off");
  add("intervals", "DeepONet: print the summaries' spread over the laws, for each speed");
}

bool has_law_option(const Arguments& arguments) {
  return std::ranges::any_of(
      Words{"preset", "terms", "law", "laws", "replicates", "law-run", "set", "raw", "intervals"},
      [&](const std::string& name) { return arguments.has(name); });
}

LawCases::LawCases(const Arguments& arguments) : table_(arguments.find<std::string>("laws")) {
  Settings settings = read_settings(arguments);
  if (!settings.has("system.preset") && !settings.has("system.from") &&
      !settings.first_under("system.terms.")) {
    if (!table_) {
      throw InputError(
          "a DeepONet needs a law: give --preset, --terms, --law, --laws or --replicates");
    }
    settings.given["system.terms.u"] = {0.0};  // the table's terms are all that there are
  }
  InputFiles files;
  base_ = read_measured_law(settings, files);
  if (!base_.system.unilateral()) {
    throw InputError(
        "a DeepONet knows only impacts, and this law's contact is bonded; if it is that of an "
        "impact, add --set system.contact=unilateral");
  }
  if (settings.find<double>("conditions.u0").value_or(0) != 0)
    settings.refuse("conditions.u0", "must be 0 for a DeepONet, which starts at first contact");
  const Value* speeds = settings.value("conditions.v0");
  if (speeds && !std::holds_alternative<Range>(*speeds))
    speeds_ = settings.numbers("conditions.v0");
  duration_ = settings.find<double>("conditions.duration");
  if (settings.has("conditions.mass") || settings.has("conditions.diameter")) {
    Settings unstruck = settings;
    std::erase_if(unstruck.given,
                  [](const auto& key) { return key.first.starts_with("conditions."); });
    mass_ratio_ = read_system(unstruck, files).mass.value() / base_.system.mass.value();
  }
  if (arguments.has("replicates")) read_replicates(settings);
  if (table_) each_row([&](int64_t, const Law&, double v0) { own_speeds_ = !std::isnan(v0); });
}

void LawCases::read_replicates(const Settings& settings) {
  const std::filesystem::path file =
      std::filesystem::proximate(settings.get<std::string>("system.from"));
  const int64_t run = runs_with_law(file, settings.find<int64_t>("system.run"))[0];
  const Words names = read_labels(file, "bootstrap/term");
  const Array all = names.empty() ? Array{} : read_group(file, "bootstrap", run)["coefficient"];
  if (all.values.empty() || all.axes.size() != 2 || all.axes[1].size > names.size()) {
    throw InputError(formatted("{}: run {} has no replicates; identify with uncertainty.bootstrap",
                               file.string(), run));
  }
  if (base_.system.law.network)
    throw InputError(file.string() + ": the replicates of a learned law are not saved");
  // The axis has the terms of all runs. One that was typed in is no longer among the measured.
  std::vector<size_t> columns;
  for (size_t j = 0; j < all.axes[1].size; ++j) {
    if (std::ranges::count(base_.terms, find_term(names[j])) == 0) continue;
    columns.push_back(j);
    varied_.push_back(find_term(names[j]));
  }
  for (size_t first = 0; first < all.values.size(); first += all.axes[1].size) {
    for (const size_t j : columns) replicates_.push_back(all.values[first + j] * mass_ratio_);
  }
}

void LawCases::each_row(const Sink& sink) const {
  Law law = base_.system.law;
  int64_t number = 0;
  read_in_pieces(*table_, [&](const Table& table, size_t done) {
    const LawTable columns(table);
    for (size_t row = done; row < table.rows(); ++row) {
      for (const auto& [term, column] : columns.terms)
        law.coefficients[term] = column->values[row] * mass_ratio_;
      sink(number++, law, columns.speeds ? columns.speeds->values[row] * columns.to_si : NAN);
    }
    return table.rows();
  });
}

void LawCases::each(const Sink& sink) const {
  if (table_) return each_row(sink);
  Law law = base_.system.law;
  if (replicates_.empty()) return sink(0, law, NAN);
  for (size_t first = 0; first < replicates_.size(); first += varied_.size()) {
    if (std::isnan(replicates_[first])) continue;  // its fit failed
    for (size_t j = 0; j < varied_.size(); ++j)
      law.coefficients[varied_[j]] = replicates_[first + j];
    sink(static_cast<int64_t>(first / varied_.size()), law, NAN);
  }
}

}  // namespace hailpinn
