#include "cli/table.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/format.hpp"
#include "cli/decision_lines.hpp"
#include "study/keys.hpp"

namespace hailpinn {
namespace {

struct Headline {
  std::string_view task, field;
  int digits;
};

constexpr std::array<Headline, 22> kHeadlines{{
    {"simulate", "contact_time", 6},
    {"simulate", "peak_displacement", 6},
    {"simulate", "peak_deceleration", 6},
    {"simulate", "peak_force", 6},
    {"simulate", "restitution", 6},
    {"simulate", "relative_l2", 2},
    {"train", "train_seconds", 2},
    {"train", "steps", 0},
    {"train", "error_estimate", 2},
    {"train", "median_l2", 2},
    {"train", "relative_l2", 2},
    {"train", "extrapolation_l2", 2},
    {"train", "speedup", 3},
    {"train", "double_rate_l2", 2},
    {"train", "rmse", 3},
    {"train", "equation_rmse", 3},
    {"identify", "adequate", 0},
    {"identify", "rmse", 3},
    {"identify", "network.units", 0},
    {"identify", "network.band", 2},
    {"discover", "adequate", 0},
    {"discover", "rmse", 3},
}};

// An estimate, to the second digit of its standard deviation.
std::string measured(const Value& value, double sd) {
  const double digits =
      2 + std::floor(std::log10(std::abs(std::get<double>(value)))) - std::floor(std::log10(sd));
  return to_text(value, std::isfinite(digits) ? static_cast<int>(std::clamp(digits, 2.0, 9.0)) : 6);
}

// One line per term, or per speed; the first also says what holds for the whole run.
std::vector<TableLine> lines_of(const Result& result) {
  std::vector<TableLine> lines{{{"run", std::to_string(result.run)}}};
  const auto put = [&](size_t line, std::string heading, std::string text) {
    lines.resize(std::max(lines.size(), line + 1));
    lines[line].emplace_back(std::move(heading), std::move(text));
  };
  for (const Field& setting : result.settings) put(0, setting.name, to_text(setting.value));
  put(0, "status", std::string(kStatusNames.at(static_cast<size_t>(result.status))));
  if (const std::vector<TableLine> own = decision_lines(result); !own.empty()) {
    for (size_t i = 0; i < own.size(); ++i) {
      for (const auto& [heading, text] : own[i]) put(i, heading, text);
    }
    return lines;
  }
  if (const Value* speeds = result.task == "simulate" ? result.find("v0") : nullptr) {
    size_t line = 0;
    for (const double v0 : std::get<std::vector<double>>(*speeds)) put(line++, "v0", to_text(v0));
  }
  for (const auto& [task, name, digits] : kHeadlines) {
    const Value* value = task == result.task ? result.find(name) : nullptr;
    const auto* list = value ? std::get_if<std::vector<double>>(value) : nullptr;
    if (list && list->size() > 1 && (task == "identify" || task == "discover")) {
      // Its lines are terms, not records.
      const auto [least, most] = std::ranges::minmax(*list);
      put(0, std::string(name), to_text(Range{least, most}, digits));
      continue;
    }
    for (size_t i = 0; value && i < (list ? list->size() : 1); ++i) {
      const std::string text = to_text(list ? Value((*list)[i]) : *value, digits);
      if (text != "-") put(i, std::string(name), text);
    }
  }
  size_t line = 0;
  for (const std::string& term : term_names()) {
    const auto field = [&](const char* part) {
      return result.find(formatted("terms.{}.{}", term, part));
    };
    if (!field("estimate")) continue;
    const double sd = std::get<double>(*field("sd"));
    put(line, "term", term);
    put(line, "estimate", measured(*field("estimate"), sd));
    put(line, "sd", to_text(sd, 2));
    put(line, "95 % interval", measured(*field("low"), sd) + " to " + measured(*field("high"), sd));
    put(line++, "determined", to_text(*field("determined")));
  }
  if (const Value* laws = result.find("runners_up.law")) {
    const auto& bits = std::get<std::vector<double>>(*result.find("runners_up.extra_bits"));
    for (line = 0; line < bits.size(); ++line) {
      put(line, "runner-up", std::get<std::vector<std::string>>(*laws)[line]);
      put(line, "extra bits", formatted("{:.1f}", bits[line]));
    }
  }
  return lines;
}

struct Heading {
  std::string name;
  size_t width;
};

void print_line(const std::vector<Heading>& headings, const TableLine& line, std::ostream& out) {
  std::string text;
  for (const Heading& heading : headings) {
    const auto cell = std::ranges::find(line, heading.name, &TableLine::value_type::first);
    text += formatted("{:<{}}", cell == line.end() ? "" : cell->second, heading.width + 2);
  }
  out << text.substr(0, text.find_last_not_of(' ') + 1) << '\n';
}

}  // namespace

void print_tables(Journal& results, std::ostream& out) {
  struct Section {
    std::string task;
    std::vector<Heading> headings;
    std::vector<int64_t> runs;
  };
  std::vector<Section> sections;
  for (int64_t run = 0; run < results.runs(); ++run) {
    const Result result = results.read(run);
    auto section = std::ranges::find(sections, result.task, &Section::task);
    if (section == sections.end()) section = sections.insert(section, {result.task});
    section->runs.push_back(run);
    for (const TableLine& line : lines_of(result)) {
      for (const auto& [name, text] : line) {
        auto& headings = section->headings;
        auto heading = std::ranges::find(headings, name, &Heading::name);
        if (heading == headings.end()) heading = headings.insert(heading, {name, name.size()});
        heading->width = std::max(heading->width, text.size());
      }
    }
  }
  for (const Section& section : sections) {
    if (sections.size() > 1)
      out << (&section == sections.data() ? "" : "\n") << section.task << ":\n";
    TableLine top;
    for (const Heading& heading : section.headings) top.emplace_back(heading.name, heading.name);
    print_line(section.headings, top, out);
    std::string messages;
    for (const int64_t run : section.runs) {
      const Result result = results.read(run);
      for (const TableLine& line : lines_of(result)) print_line(section.headings, line, out);
      if (!result.message.empty()) messages += formatted("run {}: {}\n", run, result.message);
    }
    out << (messages.empty() ? "" : "\n") << messages;
  }
}

}  // namespace hailpinn
