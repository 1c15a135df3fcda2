#include "cli/table.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "tasks/registry.hpp"

namespace hailpinn {
namespace {

// The task's own lines. The first also says what holds for the whole run.
TableLines lines_of(const Result& result) {
  const Task* task = builtin_tasks().find(result.task);
  TableLines lines = task ? task->table(result) : TableLines{};
  if (lines.empty()) lines.emplace_back();
  TableLine lead{{"run", std::to_string(result.run)}};
  for (const Field& setting : result.settings)
    lead.emplace_back(setting.name, to_text(setting.value));
  lead.emplace_back("status", name_of(result.status));
  lines[0].insert(lines[0].begin(), lead.begin(), lead.end());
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
