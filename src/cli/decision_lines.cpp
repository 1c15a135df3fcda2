#include "cli/decision_lines.hpp"

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "decision/outcome.hpp"
#include "study/keys.hpp"

namespace hailpinn {
namespace {

// One entry of a result's lists. A field that is no list holds for every entry.
struct Entry {
  const Result& result;
  size_t index = 0;

  template <class T>
  [[nodiscard]] T get(const std::string& name, const T& absent) const {
    const Value* value = result.find(name);
    if (const auto* list = std::get_if<std::vector<T>>(value)) return (*list)[index];
    const T* one = std::get_if<T>(value);
    return one ? *one : absent;
  }
  [[nodiscard]] double number(const std::string& name) const { return get<double>(name, NAN); }
  [[nodiscard]] std::string text(const std::string& name) const {
    return get<std::string>(name, "");
  }
  [[nodiscard]] bool flag(const std::string& name) const {
    const bool* one = std::get_if<bool>(result.find(name));
    return one ? *one : number(name) > 0;
  }
};

template <class T>
size_t count_of(const Value* value) {
  const auto* list = std::get_if<std::vector<T>>(value);
  return list ? list->size() : 1;
}

void put(TableLine& line, std::string heading, double value, int digits) {
  if (!std::isnan(value)) line.emplace_back(std::move(heading), to_text(value, digits));
}

TableLine outcome_line(const Entry& entry) {
  TableLine line;
  for (const char* name : {"diameter", "v0", "contact_time"})
    put(line, name, entry.number(name), 4);
  for (const std::string_view each : kOutcomeNames) {
    const std::string name(each);
    put(line, name, entry.number(name), 4);
    if (const double low = entry.number(name + "_low"); !std::isnan(low))
      line.back().second += formatted(" ({:.4g} to {:.4g})", low, entry.number(name + "_high"));
    if (const double chance = entry.number(name + "_chance"); !std::isnan(chance)) {
      line.emplace_back(formatted("P(> {:.6g})", entry.number(name + "_limit")),
                        formatted("{:.3f}", chance));
    }
  }
  if (entry.result.find("beyond_measured"))
    line.emplace_back("range", entry.flag("beyond_measured") ? "BEYOND" : "measured");
  return line;
}

std::vector<TableLine> design_lines(const Result& result) {
  std::vector<TableLine> lines;
  for (const std::string& term : term_names()) {
    const auto part = [&](const char* name) {
      return Entry{result}.number(formatted("terms.{}.{}", term, name));
    };
    if (std::isnan(part("rough"))) continue;
    TableLine& line = lines.emplace_back();
    if (lines.size() == 1) line.emplace_back("speeds", to_text(*result.find("v0"), 4));
    line.emplace_back("term", term);
    put(line, "rough", part("rough"), 4);
    put(line, "sd", part("sd"), 3);
    put(line, "sd, %", 100 * part("relative_sd"), 3);
    put(line, "Monte Carlo, %", 100 * part("relative_sd") * part("monte_carlo_sd") / part("sd"), 3);
    put(line, "compared, %", 100 * part("compared_relative_sd"), 3);
  }
  return lines;
}

TableLine assess_line(const Entry& entry, bool with_verdict) {
  TableLine line{{"record", entry.text("record")}};
  const auto change = [&](const char* heading, const std::string& name, double factor) {
    const auto part = [&](const char* suffix) { return factor * entry.number(name + suffix); };
    if (std::isnan(part(".estimate"))) return;
    line.emplace_back(heading, formatted("{:+.2f} ({:+.2f} to {:+.2f})", part(".estimate"),
                                         part(".low"), part(".high")));
  };
  if (with_verdict && entry.result.find("verdict")) {
    for (const char* name : {"substrate", "verdict"}) line.emplace_back(name, entry.text(name));
    change("stiffness, %", "stiffness_change", 100);
    change("damping, %", "damping_change", 100);
    change("added damping, 1/s", "added_damping", 1);
    put(line, "p_value", entry.number("p_value"), 2);
  }
  if (const double share = entry.number("corridor.share_outside"); share >= 0) {
    line.emplace_back(
        "corridor", share > 0 ? formatted("leaves at {:.4g} s", entry.number("corridor.first_exit"))
                              : "inside");
  }
  put(line, "score", entry.number("triage.score"), 3);
  if (entry.result.find("triage.flagged"))
    line.emplace_back("triage", entry.flag("triage.flagged") ? "flagged" : "ordinary");
  return line;
}

// Of a large batch, only the records that stand out.
std::vector<TableLine> assess_lines(const Result& result) {
  constexpr size_t kMostShown = 50;
  const size_t records = count_of<std::string>(result.find("record"));
  const size_t panels = count_of<std::string>(result.find("verdict"));
  std::vector<TableLine> lines;
  for (size_t r = 0; r < records; ++r) {
    const Entry entry{result, r};
    const bool notable =
        r < panels && (entry.flag("alarm") || entry.text("verdict") == "inconclusive");
    if (records <= kMostShown || notable || entry.flag("triage.flagged") ||
        (r == 0 && panels == 1 && result.find("verdict")))
      lines.push_back(assess_line(entry, r < panels));
  }
  if (lines.size() < records)
    lines.push_back(
        {{"record", formatted("({} others do not stand out)", records - lines.size())}});
  return lines;
}

}  // namespace

std::vector<TableLine> decision_lines(const Result& result) {
  if (result.task == "design") return design_lines(result);
  if (result.task == "assess" && result.find("record")) return assess_lines(result);
  std::vector<TableLine> lines;
  const auto marks = [](const Field& field) {
    return field.name == "diameter" || field.name == "beyond_measured" ||
           field.name.ends_with("_chance");
  };
  if (result.task != "simulate" || std::ranges::none_of(result.fields, marks)) return lines;
  for (size_t i = 0; i < count_of<double>(result.find("peak_force")); ++i)
    lines.push_back(outcome_line({result, i}));
  return lines;
}

}  // namespace hailpinn
