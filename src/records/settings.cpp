#include "records/settings.hpp"

#include <cmath>

#include "records/columns.hpp"
#include "records/rounding.hpp"

namespace hailpinn::records {
namespace {

enum class Meaning { unknown, step, rate, start, units, time_unit, screen_unit, axis };

Meaning meaning_of(std::string_view name) {
  const std::string key = key_of(split_label(name).stem);
  if (one_of(key,
             {"dt", "deltat", "deltax", "increment", "xincrement", "wfincrement", "timestep",
              "tinc", "sampleinterval", "samplinginterval", "sampleperiod", "samplingperiod"})) {
    return Meaning::step;
  }
  if (one_of(key, {"fs", "samplerate", "samplingrate", "samplefrequency", "samplingfrequency"})) {
    return Meaning::rate;
  }
  if (one_of(key, {"t0", "x0", "start", "xzero"})) return Meaning::start;
  if (one_of(key, {"unit", "units", "yunit", "yunits", "yunitlabel", "verticalunits"})) {
    return Meaning::units;
  }
  if (one_of(key, {"xunit", "xunits", "timeunit", "timeunits"})) return Meaning::time_unit;
  if (key == "horizontalunits") return Meaning::screen_unit;
  return key == "xdimension" ? Meaning::axis : Meaning::unknown;
}

struct Amount {
  double value = 0;
  Bracket bracket;     // the values that print like it
  bool exact = false;  // it was not printed, or is plainly round
};

// The numbers of a setting in SI, but for those of empty channels. The unit may stand in the
// key, after the number or in the next cell; with an unknown one the setting is not used.
std::vector<Amount> amounts(const HeaderSetting& setting, Quantity quantity, NumberReader numbers,
                            std::span<const Column> columns) {
  std::vector<Amount> result;
  const auto& values = setting.values;
  for (size_t i = 0; i < values.size(); ++i) {
    if (values.size() > 1 && i + 1 < columns.size() && !columns[i + 1].has_numbers()) continue;
    const std::string_view text = values[i];
    const size_t cut = std::min(text.find_first_not_of("0123456789+-.,eE"), text.size());
    double number = 0;
    if (numbers.read(text.substr(0, cut), number) != Cell::number) continue;
    // 1,000 Hz could be either; the time base is then left to the user.
    if (numbers.commas_may_group() && text.find(',') < cut) return {};
    std::string spelling(trim(text.substr(cut)));
    if (spelling.empty() && values.size() == 2 && i == 0 && classify(values[1]) == Cell::text) {
      spelling = values[1];
    }
    const auto unit = parse_unit(spelling.empty() ? split_label(setting.key).unit : spelling);
    if (unit == Unit{} || (unit && unit->quantity == quantity)) {
      const std::string_view digits = text.substr(0, cut);
      const double half = setting.printed ? std::pow(10.0, digits_of(digits).place) / 2 : 0;
      const bool round = (quantity == Quantity::rate ? is_round_rate : is_round_step)(digits);
      result.push_back({number * unit->factor,
                        {(number - half) * unit->factor, (number + half) * unit->factor},
                        !setting.printed || round});
    }
  }
  return result;
}

// The finest of several statements of one number. Empty if they differ, or it is not positive.
std::optional<Amount> agreed(const std::vector<Amount>& all) {
  const auto [least, most] = std::ranges::minmax(all, {}, &Amount::value);
  if (!(least.value > 0 && std::isfinite(most.value) && most.value <= least.value * (1 + 1e-6)))
    return std::nullopt;
  return std::ranges::min(all, {}, [](const Amount& each) { return each.bracket.doubt(); });
}

// From the steps that a header states, and those of its rates.
std::optional<Amount> best_step(const std::vector<Amount>& steps,
                                const std::vector<Amount>& of_rates) {
  if (steps.empty() || of_rates.empty()) return agreed(steps.empty() ? of_rates : steps);
  const auto step = agreed(steps), of_rate = agreed(of_rates);
  if (!step || !of_rate) return std::nullopt;
  if (of_rate->exact && step->bracket.holds(of_rate->value)) return of_rate;
  if (step->exact && of_rate->bracket.holds(step->value)) return step;
  const Bracket both{std::max(step->bracket.low, of_rate->bracket.low),
                     std::min(step->bracket.high, of_rate->bracket.high)};
  if (both.low < both.high && !(step->exact && of_rate->exact)) return Amount{both.middle(), both};
  return agreed({*step, *of_rate});
}

void apply_units(const HeaderSetting& setting, Table& table) {
  // The key takes the place of the first column's unit, unless there is one for every column.
  const size_t first = setting.values.size() == table.columns.size() ? 0 : 1;
  for (size_t i = 0; i < setting.values.size() && first + i < table.columns.size(); ++i) {
    state_unit(table.columns[first + i], setting.values[i], place(table.path, setting.line));
  }
}

bool counts_samples(const Column& column) {
  return column.has_numbers() && (key_of(column.unit) == "sequence" ||
                                  one_of(key_of(column.name), {"sequence", "index", "sample"}));
}

}  // namespace

bool is_known_setting(std::string_view key) { return meaning_of(key) != Meaning::unknown; }

void apply_settings(std::span<const HeaderSetting> settings, NumberReader numbers, Table& table) {
  std::vector<Amount> steps, of_rates;
  double start = 0;
  for (const HeaderSetting& setting : settings) {
    if (setting.values.empty()) continue;
    const auto in_si = [&](Quantity of) { return amounts(setting, of, numbers, table.columns); };
    switch (meaning_of(setting.key)) {
      case Meaning::step:
        for (const Amount& step : in_si(Quantity::time)) steps.push_back(step);
        break;
      case Meaning::rate:
        for (const auto& [rate, bracket, exact] : in_si(Quantity::rate))
          of_rates.push_back({1 / rate, {1 / bracket.high, 1 / bracket.low}, exact});
        break;
      case Meaning::start:
        if (const auto starts = in_si(Quantity::time); !starts.empty()) start = starts[0].value;
        break;
      case Meaning::units:
        apply_units(setting, table);
        break;
      case Meaning::screen_unit:
        // An oscilloscope may give the unit of its screen here, and save seconds all the same.
        if (!table.columns[0].unit.empty()) break;
        [[fallthrough]];
      case Meaning::time_unit:
        state_unit(table.columns[0], setting.values[0], place(table.path, setting.line));
        break;
      case Meaning::axis:
        if (key_of(setting.values[0]) == "frequency") {
          refuse(table.path, setting.line, "the file holds a spectrum; a record is a time series");
        }
        break;
      case Meaning::unknown:
        break;
    }
  }
  if (steps.empty() && of_rates.empty()) return;
  if (const auto step = best_step(steps, of_rates)) {
    table.time_base = {start, step->value, counts_samples(table.columns[0]),
                       step->exact ? 0 : step->bracket.doubt()};
  } else {
    table.layout += "; the header states no single positive time step";
  }
}

}  // namespace hailpinn::records
