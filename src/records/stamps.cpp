#include "records/stamps.hpp"

#include <cctype>
#include <chrono>
#include <cmath>

#include "base/format.hpp"
#include "base/text.hpp"
#include "records/cells.hpp"

namespace hailpinn::records {
namespace {

constexpr int64_t kSecond = 1'000'000'000, kMinute = 60 * kSecond, kHour = 60 * kMinute,
                  kDay = 24 * kHour;

// Takes a cell apart from the left.
struct Scanner {
  std::string_view rest;

  // The next character if it is one of these, or else 0.
  char take(std::string_view any) {
    if (rest.empty() || any.find(rest[0]) == std::string_view::npos) return 0;
    return cut(1)[0];
  }
  std::string_view digits() {
    return run([](char c) { return c >= '0' && c <= '9'; });
  }
  std::string_view letters() {
    return run([](unsigned char c) { return std::isalpha(c); });
  }
  void blanks() {
    run([](char c) { return c == ' '; });
  }
  std::string_view run(auto belongs) {
    return cut(std::ranges::find_if_not(rest, belongs) - rest.begin());
  }
  std::string_view cut(size_t count) {
    const std::string_view head = rest.substr(0, count);
    rest.remove_prefix(head.size());
    return head;
  }
};

// Of the first nine digits.
int value_of(std::string_view digits) { return integer_of(digits.substr(0, 9)); }

bool is_name(std::string_view field) { return field[0] > '9'; }

// 0 if it is none.
int month_of(std::string_view field) {
  if (!is_name(field)) return field.size() <= 2 ? value_of(field) : 0;
  constexpr auto kMonths = std::to_array<std::string_view>(
      {"january", "february", "march", "april", "may", "june", "july", "august", "september",
       "october", "november", "december"});
  const auto* found = std::ranges::find_if(kMonths, [name = lower(field)](std::string_view month) {
    return name.size() >= 3 && month.starts_with(name);
  });
  return found == kMonths.end() ? 0 : static_cast<int>(found - kMonths.begin()) + 1;
}

std::optional<int> days_of(std::string_view year, std::string_view month, std::string_view day) {
  if ((year.size() != 2 && year.size() != 4) || day.size() > 2 || is_name(year) || is_name(day))
    return std::nullopt;
  const auto date = std::chrono::year(value_of(year) + (year.size() == 2 ? 2000 : 0)) /
                    month_of(month) / value_of(day);
  if (!date.ok()) return std::nullopt;
  return static_cast<int>(std::chrono::sys_days(date).time_since_epoch().count());
}

bool scan_date(Scanner& in, Stamp& stamp) {
  std::array<std::string_view, 3> fields;
  std::array<char, 3> marks{};
  for (size_t i = 0; i < fields.size(); ++i) {
    fields[i] = in.digits();
    if (i == 0 && fields[0].size() == 8 && in.rest.starts_with('T')) {
      stamp.days[2] = days_of(fields[0].substr(0, 4), fields[0].substr(4, 2), fields[0].substr(6));
      return stamp.has_date();
    }
    if (fields[i].empty()) fields[i] = in.letters();
    if (fields[i].empty()) return false;
    if (i == 2) break;
    marks[i] = in.take("-/., ");
    if (!marks[i]) return false;
    in.blanks();
  }
  const auto& [a, b, c] = fields;
  const bool named = is_name(a) || is_name(b);
  if (!named && (marks[0] != marks[1] || marks[0] == ' ' || marks[0] == ',')) return false;
  // Nobody who writes points puts the month first.
  stamp.days = {days_of(c, b, a), named || marks[0] != '.' ? days_of(c, a, b) : std::nullopt,
                days_of(a, b, c)};
  return stamp.has_date();
}

// What may follow a clock time: AM or PM, and a zone.
bool scan_zone(Scanner& in, int hours, Stamp& stamp) {
  in.blanks();
  std::string_view word = in.letters();
  if (one_of(word, {"AM", "PM", "am", "pm"})) {
    if (hours < 1 || hours > 12 || stamp.fields != 3) return false;
    stamp.nanoseconds += (hours % 12 - hours + (one_of(word, {"PM", "pm"}) ? 12 : 0)) * kHour;
    in.blanks();
    word = in.letters();
  }
  if (!one_of(word, {"", "Z", "z", "UTC", "GMT"})) {
    stamp.zone = word;
    return word.size() >= 3 && word.size() <= 5 && word.ends_with('T');
  }
  const char sign = in.take("+-");
  if (!sign) return true;
  const std::string_view lead = in.digits();
  const std::string_view minutes = lead.size() == 4 ? lead.substr(2)
                                   : in.take(":")   ? in.digits()
                                                    : "00";
  stamp.nanoseconds -= (sign == '+' ? 1 : -1) * (value_of(lead.substr(0, 2)) * kHour +
                                                 value_of(minutes.substr(0, 2)) * kMinute);
  return !lead.empty() && (lead.size() <= 2 || lead.size() == 4) && minutes.size() == 2;
}

bool scan_clock(Scanner& in, Stamp& stamp) {
  const bool dated = stamp.has_date(), negative = !dated && in.take("-");
  std::array<std::string_view, 3> fields{in.digits(), "00", "00"};
  if (dated && fields[0].size() == 6) {
    fields = {fields[0].substr(0, 2), fields[0].substr(2, 2), fields[0].substr(4)};
    stamp.fields = 3;
  } else {
    for (stamp.fields = 1; stamp.fields < 3 && in.take(":");) fields[stamp.fields++] = in.digits();
  }
  if (stamp.fields < 2 || fields[0].empty() || fields[0].size() > 4 || fields[1].size() != 2 ||
      fields[2].size() != 2 || value_of(fields[1]) > 59 || value_of(fields[2]) > 60) {
    return false;
  }
  // Some loggers put a third colon before the milliseconds.
  const char mark = in.take(".,:");
  const std::string_view fraction = mark ? in.digits() : "";
  if (mark && (fraction.empty() || (mark == ':' && fraction.size() != 3))) return false;
  stamp.decimals = static_cast<int>(std::min<size_t>(fraction.size(), 9));
  stamp.nanoseconds = value_of(fraction);
  for (int i = stamp.decimals; i < 9; ++i) stamp.nanoseconds *= 10;
  const int lead = value_of(fields[0]);
  if (dated && (lead > 24 || (mark && stamp.fields == 2))) return false;
  if (dated) stamp.fields = 3;
  const int64_t seconds = 3600 * lead + 60 * value_of(fields[1]) + value_of(fields[2]);
  stamp.nanoseconds += (stamp.fields == 3 ? seconds : seconds / 60) * kSecond;
  if (negative) stamp.nanoseconds = -stamp.nanoseconds;
  return scan_zone(in, lead, stamp);
}

// Counts seconds down a column, in each way that its dates could be read.
class Timeline {
 public:
  // What is wrong with the stamp, if anything is.
  std::string_view add(const Stamp& stamp) {
    if (!first_) {
      first_ = stamp;
      last_ = stamp.nanoseconds;
      // A stopwatch keeps its own 0.
      if (!stamp.has_date() && (stamp.fields == 2 || last_ < kHour)) first_->nanoseconds = 0;
      for (size_t i = 0; i < readings_.size(); ++i) readings_[i].valid = stamp.days[i].has_value();
      readings_[0].valid |= !stamp.has_date();
    }
    if (stamp.has_date() != first_->has_date()) return "is not written like the times above it";
    if (stamp.zone != first_->zone) return "is in another zone; give offsets, such as +02:00";
    // A clock with no date starts again at midnight, or on the hour if it shows no hours.
    const int64_t period = stamp.fields == 2 ? kHour : kDay;
    if (!stamp.has_date() && last_ < period && last_ - stamp.nanoseconds > period / 2)
      turns_ += static_cast<double>(period);
    last_ = stamp.nanoseconds;
    hours_or_fraction_ |= stamp.fields == 3 || stamp.decimals > 0;
    const double clock = turns_ + static_cast<double>(last_ - first_->nanoseconds);
    for (size_t i = 0; i < readings_.size(); ++i) {
      Reading& reading = readings_[i];
      reading.valid &= !stamp.has_date() || stamp.days[i];
      if (!reading.valid) continue;
      const double days = stamp.days[i].value_or(0) - first_->days[i].value_or(0);
      reading.seconds.resize(rows_, NAN);
      reading.seconds.push_back((days * kDay + clock) / kSecond);
    }
    ++rows_;
    return std::ranges::any_of(readings_, &Reading::valid)
               ? ""
               : "has its day and month in another order than the dates above it";
  }

  void skip() { ++rows_; }

  // Why the seconds are in doubt, if they are.
  std::string_view finish(std::vector<double>& seconds) {
    if (!hours_or_fraction_)
      return "could be hours and minutes, or minutes and seconds; write it as hh:mm:ss";
    std::vector<std::vector<double>> all;
    for (Reading& reading : readings_) {
      if (reading.valid) all.push_back(std::move(reading.seconds));
    }
    // A record that passes midnight goes on to the next day, and not to the next month.
    const auto leaps = [](const auto& each) { return std::abs(each.back()) > 28 * 86400.0 - 1; };
    if (!std::ranges::all_of(all, leaps)) std::erase_if(all, leaps);
    if (std::ranges::any_of(all, [&](const auto& each) { return each.back() != all[0].back(); }))
      return "could have the day or the month first; write the dates as 2024-12-31";
    seconds = std::move(all[0]);
    seconds.resize(rows_, NAN);
    return "";
  }

 private:
  struct Reading {
    bool valid = false;
    std::vector<double> seconds;
  };

  std::array<Reading, 3> readings_;
  std::optional<Stamp> first_;
  int64_t last_ = 0;
  double turns_ = 0;
  size_t rows_ = 0;
  bool hours_or_fraction_ = false;
};

void blame(const Table& table, size_t row, std::string_view cell, std::string_view why,
           Column& column) {
  column.fault = formatted("{}: {} in column {} (data row {}) {}", table.place(row), cite(cell),
                           cite(column.name), table.first_row + row, why);
}

void read_clock(const StampCells& clock, const StampCells* dates, Table& table) {
  Column& column = table.columns[clock.column];
  column.stamped = true;
  column.unit = "s";
  column.fault.clear();  // its cells outrank any unit in its heading
  Timeline timeline;
  std::string_view cell;
  int decimals = 0;
  for (size_t row = 0; row < clock.cells.size(); ++row) {
    auto stamp = parse_stamp(cell = clock.cells[row]);
    if (!stamp && classify(cell) == Cell::missing) {
      timeline.skip();
      continue;
    }
    if (stamp && dates) {
      const auto date = parse_stamp(dates->cells[row]);
      if (!date || !date->has_date())
        return blame(table, row, dates->cells[row], "is not a date", column);
      stamp->days = date->days;
    }
    const std::string_view why =
        stamp ? timeline.add(*stamp)
              : "is not a date or clock time; write it like 2024-12-31T23:59:59.25 or 23:59:59.25";
    if (!why.empty()) return blame(table, row, cell, why, column);
    decimals = std::max(decimals, stamp->decimals);
  }
  if (const auto why = timeline.finish(column.values); !why.empty())
    return blame(table, table.rows() - 1, dates ? dates->cells.back() : cell, why, column);
  column.printed = {-decimals, 99};
}

}  // namespace

std::optional<Stamp> parse_stamp(std::string_view text) {
  Stamp stamp;
  Scanner in{text};
  if (!scan_date(in, stamp)) {
    in = {text};
  } else if (in.rest.empty()) {
    return stamp;
  } else if (!in.take("Tt _,")) {
    return std::nullopt;
  }
  in.blanks();
  return scan_clock(in, stamp) && in.rest.empty() ? std::optional(stamp) : std::nullopt;
}

void read_stamps(std::span<const StampCells> stamps, Table& table) {
  const auto has_clock = [](std::string_view cell) {
    return cell.find_first_of(":T") != std::string_view::npos &&
           parse_stamp(cell).value_or(Stamp{}).fields > 0;
  };
  const StampCells* dates = nullptr;
  std::vector<const StampCells*> clocks;
  for (const StampCells& column : stamps) {
    if (std::ranges::any_of(column.cells, has_clock)) {
      clocks.push_back(&column);
      continue;
    }
    if (!dates) dates = &column;
    blame(table, 0, column.cells[0], "is a date with no time of day; name the clock time",
          table.columns[column.column]);
  }
  for (const StampCells* clock : clocks) {
    const Stamp first = *parse_stamp(*std::ranges::find_if(
        clock->cells, [](std::string_view cell) { return parse_stamp(cell).has_value(); }));
    read_clock(*clock, !first.has_date() && first.fields == 3 ? dates : nullptr, table);
  }
}

}  // namespace hailpinn::records
