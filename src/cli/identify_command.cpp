#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "cli/arguments.hpp"
#include "records/table.hpp"

namespace hailpinn {
namespace {

struct Shortcut {
  const char* option;
  const char* key;
  const char* help;
};

// Each option sets one key; those of a record hold for every file.
constexpr std::array<Shortcut, 16> kShortcuts{{
    {"contact", "system.contact", "unilateral (an impact) or bonded"},
    {"mass", "system.mass", "of the moving body, in kg"},
    {"law", "system.preset", "a named law, in place of terms"},
    {"gravity", "system.gravity", "along the motion, in m/s^2"},
    {"ringing", "record.ringing", "number of the rig's modes to estimate"},
    {"method", "identify.method", "the estimator"},
    {"bootstrap", "uncertainty.bootstrap", "number of replicates"},
    {"time", "record.time", "column"},
    {"rate", "record.rate", "samples per second, in place of a time column"},
    {"displacement", "record.displacement", "column"},
    {"velocity", "record.velocity", "column"},
    {"acceleration", "record.acceleration", "column"},
    {"force", "record.force", "column of the contact force"},
    {"load", "record.load", "column of the external force"},
    {"u0", "record.u0", "start displacement, if known"},
    {"offset", "record.offset", "measured minus true, if known"},
}};

Words unknown_terms(const Arguments& arguments) {
  Words terms;
  for (const char* option : {"unknown", "terms"}) {
    for (const std::string& list : arguments.find<Words>(option).value_or(Words{})) {
      Words some;
      boost::split(some, list, boost::is_any_of(", "), boost::token_compress_on);
      terms.insert(terms.end(), some.begin(), some.end());
    }
  }
  if (!terms.empty() || arguments.has("law")) return terms;
  if (arguments.find<std::string>("contact") == "unilateral") return {"v", "u", "u2", "u3", "u4"};
  return arguments.has("load") ? Words{"v", "u", "u3", "load"} : Words{"v", "u", "u3"};
}

// The keys of a [[record]] for each file. With `apart`, each of a file's segments has its own.
Words record_keys(const Words& files, bool apart) {
  Words records;
  for (const std::string& file : files) {
    const std::string key = formatted("file = {}\n", to_toml(file));
    std::error_code ignored;
    const Table table =
        apart && std::filesystem::is_regular_file(file, ignored) ? read_table(file) : Table{};
    for (const Table* segment : table.segments()) {
      const size_t first = segment->first_row;
      records.push_back(table.later.empty() ? key
                                            : formatted("{}rows = [{}, {}]\n", key, first,
                                                        first + segment->rows()));
    }
  }
  return records;
}

std::string study_text(const Arguments& arguments) {
  const auto speeds = arguments.find<std::vector<double>>("v0").value_or(std::vector<double>{});
  const Words records = record_keys(arguments.files(), !speeds.empty() && !arguments.has("rows"));
  if (!speeds.empty() && speeds.size() != records.size()) {
    throw InputError(formatted("--v0 needs one speed per record, and has {} for {}", speeds.size(),
                               records.size()));
  }
  std::string text = "task = \"identify\"\n";
  if (const Words terms = unknown_terms(arguments); !terms.empty())
    text += formatted("\n[system]\nunknown = {}\n", to_toml(terms));
  for (size_t i = 0; i < records.size(); ++i) {
    text += "\n[[record]]\n" + records[i];
    if (!speeds.empty()) text += formatted("v0 = {}\n", to_toml(speeds[i]));
  }
  return text;
}

}  // namespace

int identify_command(const Words& words) {
  Arguments arguments("hailpinn identify RECORD... [options]");
  auto add = arguments.add();
  add("unknown", value<Words>("TERM,...")->multitoken(),
      "the terms to fit; by default v,u,u3, and for unilateral contact v,u,u2,u3,u4");
  add("terms", value<Words>("TERM,...")->multitoken(), "the same");
  add("v0", value<std::vector<double>>("SPEED...")->multitoken(),
      "start or impact speeds, one per record, if known");
  add("rows", value<Words>("FROM TO")->multitoken(), "data rows from 0, end excluded");
  for (const Shortcut& shortcut : kShortcuts)
    add(shortcut.option, options::value<std::string>(), shortcut.help);
  add_campaign_options(arguments, "save the results there");
  if (!arguments.parse(words, 10'000)) return kAllOk;

  return launch(arguments, std::nullopt, [&](const Words& overrides) {
    const KeyTable& keys = builtin_tasks().keys();
    Words all;
    for (const Shortcut& shortcut : kShortcuts) {
      if (const auto value = arguments.find<std::string>(shortcut.option)) {
        // A column may be called "1e3" or "[mm]".
        const bool text = keys.find(shortcut.key)->type == Type::text;
        all.push_back(formatted("{}={}", shortcut.key, text ? to_toml(*value) : *value));
      }
    }
    if (const auto rows = arguments.find<Words>("rows"))
      all.push_back("record.rows=[" + join(*rows) + "]");
    all.insert(all.end(), overrides.begin(), overrides.end());
    return parse_study(keys, study_text(arguments),
                       {.source = "the command line", .has_lines = false}, all);
  });
}

}  // namespace hailpinn
