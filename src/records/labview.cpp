// LabVIEW measurement files, which gain a segment with each write.

#include <cctype>
#include <cmath>
#include <utility>

#include "base/format.hpp"
#include "records/delimited.hpp"
#include "records/formats.hpp"
#include "records/rounding.hpp"
#include "records/stamps.hpp"

namespace hailpinn::records {
namespace {

using Values = std::span<const double>;

constexpr size_t kNone = std::string_view::npos;
// Shorter segments are the readings of a slow logger, whose pauses end no record.
constexpr size_t kFewestSamples = 8;
constexpr double kLastDecimal = 1e-6;  // of X_Value

bool has_tag(std::string_view line, std::string_view tag) {
  if (line.starts_with('"')) line.remove_prefix(1);
  return line.starts_with(tag);
}

// Special blocks are for other readers, and may hold rows of numbers. They become comments.
std::string without_special_blocks(const std::filesystem::path& path, std::string_view text) {
  std::string plain(text);
  bool inside = false;
  for (Lines lines(path, text); const auto line = lines.next();) {
    inside |= has_tag(line->text, "***Start_Special***");
    if (inside) std::fill_n(&plain[line->text.data() - text.data()], line->text.size(), '#');
    inside &= !has_tag(line->text, "***End_Special***");
  }
  return plain;
}

// The text from each segment's header to the next. The first has the file's header too, and
// segments without samples are left out.
std::vector<TextPart> parts_of(const std::filesystem::path& path, std::string_view text) {
  constexpr size_t kWitnesses = 20;  // rows that show a later segment's layout
  std::vector<TextPart> parts;
  TextPart part{text};
  bool headed = false, named = false, filled = false;
  for (Lines lines(path, text); const auto line = lines.next();) {
    if (has_tag(line->text, "Channels") && std::exchange(headed, true)) {
      const size_t length = line->text.data() - part.text.data();
      TextPart next{part.text.substr(length), line->number};
      part.text = part.text.substr(0, length);
      if (filled) parts.push_back(part);
      part = next;
      named = filled = false;
    } else if (!named) {
      named = has_tag(line->text, "X_Value");
    } else if (!filled && has_digit(line->text) &&
               !std::isalpha(static_cast<unsigned char>(line->text[0]))) {
      filled = true;
      if (!parts.empty()) part.opening_lines = line->number - part.first_line + kWitnesses;
    }
  }
  // A header that was cut off, or changed by hand, is left to the reader of blocks to judge.
  if (filled || !named || parts.empty()) parts.push_back(part);
  return parts;
}

struct Segment {
  Table table;
  size_t samples = 0;                 // that its header announces
  std::optional<Stamp> stamp;         // of its header
  double start_margin = 0;            // within which X0 is printed
  std::optional<double> header_step;  // as printed

  // Empty if the file has no such column.
  Values x() const {
    const Column& column = table.columns[0];
    return column.name == "X_Value" && !std::isnan(column.values[0]) ? Values(column.values)
                                                                     : Values();
  }
};

Segment read_segment(const std::filesystem::path& path, const TextPart& part) {
  TextBlock block = read_block(path, part);
  const auto setting = [&](std::string_view key) -> std::string {
    const auto last =
        std::ranges::find(block.settings.rbegin(), block.settings.rend(), key, &HeaderSetting::key);
    return last == block.settings.rend() || last->values.empty() ? "" : last->values[0];
  };
  Segment segment{std::move(block.table)};
  if (double count = 0; NumberReader().read(setting("Samples"), count) == Cell::number)
    segment.samples = static_cast<size_t>(std::clamp<double>(count, 0, kMostValues));
  segment.stamp = parse_stamp(setting("Date") + " " + setting("Time"));
  if (segment.stamp && (!segment.stamp->days[2] || !segment.stamp->zone.empty()))
    segment.stamp.reset();
  segment.start_margin = std::pow(10.0, digits_of(setting("X0")).place) / 2;
  if (segment.table.time_base) segment.header_step = segment.table.time_base->step;
  return segment;
}

// Whether a segment that starts at `next` carries on from one with these times.
bool carries_on(Values before, double next) {
  if (next < before.back()) return false;
  if (before.size() < kFewestSamples) return true;
  const double step = (before.back() - before.front()) / static_cast<double>(before.size() - 1);
  return next - before.back() < 1.5 * step + kLastDecimal;
}

// Whether a channel bends far more at this row than anywhere near it.
bool jumps_at(const Table& table, size_t row) {
  constexpr size_t kNear = 32;
  return std::ranges::any_of(table.columns, [&](const Column& column) {
    const std::vector<double>& y = column.values;
    double here = 0, near = 0;
    for (size_t i = std::max(row, kNear + 1) - kNear; i < std::min(row + kNear, y.size() - 1);
         ++i) {
      double& most = i == row || i + 1 == row ? here : near;
      most = std::fmax(most, std::abs(y[i - 1] - 2 * y[i] + y[i + 1]));
    }
    return near > 0 && here > 2 * near;
  });
}

// The rows that begin another record, among segments that share one header.
std::vector<size_t> breaks_in(const Segment& segment) {
  const size_t rows = segment.table.rows(), samples = segment.samples;
  std::vector<size_t> breaks;
  if (const Values x = segment.x(); !x.empty()) {
    for (size_t i = 1, begin = 0, end = samples; i < rows; ++i) {
      if (!(x[i] < x[i - 1]) && i != end) continue;
      if (!std::isnan(x[i] + x[i - 1] + x[begin]) && !carries_on(x.subspan(begin, i - begin), x[i]))
        breaks.push_back(i);
      begin = i;
      end = i + samples;
    }
    return breaks;
  }
  // With no times, only the signals show it. One seam in many may jump by chance.
  if (samples < kFewestSamples) return breaks;
  for (size_t i = samples; i + kFewestSamples <= rows; i += samples) breaks.push_back(i);
  const auto jumps =
      std::ranges::count_if(breaks, [&](size_t row) { return jumps_at(segment.table, row); });
  if (2 * jumps < std::ssize(breaks)) breaks.clear();
  return breaks;
}

// Moves the rows from `row` on into a table of their own.
Table split_off(Table& table, size_t row) {
  const auto tail = [&](auto& all) {
    std::remove_reference_t<decltype(all)> end(all.begin() + std::min(row, all.size()), all.end());
    all.resize(all.size() - end.size());
    return end;
  };
  Table rest{.path = table.path, .time_base = table.time_base, .lines = tail(table.lines)};
  for (Column& column : table.columns) {
    rest.columns.push_back({column.name, column.unit, tail(column.values), column.stem,
                            column.fault, tail(column.residues), column.printed, column.stamped});
  }
  for (auto& empty = table.empty_rows; !empty.empty() && empty.back().next_row >= row;) {
    rest.empty_rows.push_back({empty.back().next_row - row, empty.back().line});
    empty.pop_back();
  }
  std::ranges::reverse(rest.empty_rows);
  rest.layout = formatted("as before; data from line {}", rest.lines[0]);
  return rest;
}

void append(Table& table, const Table& more) {
  const auto extend = [](auto& all, const auto& end) {
    all.insert(all.end(), end.begin(), end.end());
  };
  // The empty row before a header is no sample.
  auto& empty = table.empty_rows;
  if (!empty.empty() && empty.back().next_row == table.rows()) empty.pop_back();
  for (const auto& [next_row, line] : more.empty_rows)
    empty.push_back({table.rows() + next_row, line});
  extend(table.lines, more.lines);
  for (size_t c = 0; c < table.columns.size(); ++c) {
    Column& column = table.columns[c];
    extend(column.values, more.columns[c].values);
    extend(column.residues, more.columns[c].residues);
    if (column.residues.size() != column.values.size()) column.residues.clear();
    if (column.fault.empty()) column.fault = more.columns[c].fault;
    column.printed = more.columns[c].printed;
  }
}

// Whether the headers put `next` right after `run`. Two starts that do also give the step, to far
// more digits than Delta_X has.
bool starts_in_step(Segment& run, const Segment& next) {
  if (!run.header_step) return false;
  TimeBase& base = *run.table.time_base;
  const auto rows = static_cast<double>(run.table.rows());
  const auto fits = [&](double span, double margin) {
    const Bracket steps = Bracket::about(base.step, base.doubt);
    if (!Bracket{rows * steps.low - base.step / 2, rows * steps.high + base.step / 2}.holds(span))
      return false;
    const double doubt = Bracket{span - margin, span + margin}.doubt();
    if (doubt < base.doubt) base = {base.start, span / rows, false, doubt};
    return true;
  };
  const double apart = next.table.time_base->start - base.start;
  if (fits(apart, next.start_margin + (base.start == 0 ? 0 : run.start_margin))) return true;
  if (!run.stamp || !next.stamp) return false;
  const double later = 86400.0 * (*next.stamp->days[2] - *run.stamp->days[2]) +
                       1e-9 * static_cast<double>(next.stamp->nanoseconds - run.stamp->nanoseconds);
  return fits(apart + later, base.step / 2);
}

// Adds `next` to `run` if it follows on. The latest segment of the run has `latest` rows.
bool join(Segment& run, size_t latest, const Segment& next) {
  const auto same = [](const Column& a, const Column& b) {
    return a.name == b.name && a.unit == b.unit;
  };
  if (!std::ranges::equal(run.table.columns, next.table.columns, same) ||
      run.header_step != next.header_step) {
    return false;
  }
  const bool in_step = starts_in_step(run, next), timed = !run.x().empty();
  const bool by_times = timed && !next.x().empty() && carries_on(run.x().last(latest), next.x()[0]);
  // Times that only start again yield to the headers, but not those that show a pause.
  const bool paused = timed && !next.x().empty() && next.x()[0] > run.x().back();
  if (!by_times && (!in_step || paused)) return false;
  const size_t blank_from = timed ? 0 : run.table.rows();
  append(run.table, next.table);
  for (Column& column : run.table.columns) {
    if (!by_times && column.name == "X_Value")
      std::ranges::fill(std::span(column.values).subspan(blank_from), NAN);
  }
  return true;
}

}  // namespace

bool is_labview(std::string_view text) { return has_tag(text, "LabVIEW Measurement"); }

Table read_labview(const std::filesystem::path& path, std::string_view text) {
  std::string plain;
  if (text.find("***Start_Special***") != kNone) text = plain = without_special_blocks(path, text);
  std::vector<Segment> runs;
  size_t rows = 0, latest = 0;
  for (TextPart& part : parts_of(path, text)) {
    part.first_row = rows;
    Segment segment = read_segment(path, part);
    check_size(path, segment.table.columns.size(), rows += segment.table.rows());
    std::vector<Segment> others;
    for (auto breaks = breaks_in(segment); !breaks.empty(); breaks.pop_back())
      others.push_back({split_off(segment.table, breaks.back())});
    const size_t count = segment.table.rows();
    if (runs.empty() || !join(runs.back(), latest, segment)) runs.push_back(std::move(segment));
    std::move(others.rbegin(), others.rend(), std::back_inserter(runs));
    latest = others.empty() ? count : runs.back().table.rows();
  }
  Table table = std::move(runs[0].table);
  rows = table.rows();
  for (Segment& run : std::span(runs).subspan(1)) {
    run.table.first_row = std::exchange(rows, rows + run.table.rows());
    table.later.push_back(std::move(run.table));
  }
  return table;
}

}  // namespace hailpinn::records
