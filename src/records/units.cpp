#include "records/units.hpp"

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/format.hpp"
#include "base/text.hpp"
#include "records/cells.hpp"

namespace hailpinn::records {
namespace {

using enum Quantity;

constexpr double kGravity = 9.80665;
constexpr double kPi = std::numbers::pi;
constexpr double kPoundForce = 0.45359237 * kGravity;

struct Spellings {
  std::string_view words;  // each between blanks
  Unit unit;
};

// A spelling with a capital must match in case; the others match in any case.
constexpr auto kUnits = std::to_array<Spellings>({
    {" s sec secs second seconds ", {time, 1}},
    {" ms msec millisecond milliseconds ", {time, 1e-3}},
    {" us usec microsecond microseconds ", {time, 1e-6}},
    {" ns nsec nanosecond nanoseconds ", {time, 1e-9}},
    {" min minute minutes ", {time, 60}},
    {" h hr hour hours ", {time, 3600}},
    {" day days ", {time, 86400}},
    {" m meter meters metre metres rad radian radians ", {displacement, 1}},
    {" km ", {displacement, 1e3}},
    {" cm centimeter centimeters centimetre centimetres ", {displacement, 1e-2}},
    {" mm millimeter millimeters millimetre millimetres mrad ", {displacement, 1e-3}},
    {" um micron microns micrometer micrometers micrometre micrometres urad ",
     {displacement, 1e-6}},
    {" nm ", {displacement, 1e-9}},
    {" in inch inches ", {displacement, 0.0254}},
    {" mil mils thou ", {displacement, 0.0254e-3}},
    {" ft foot feet ", {displacement, 0.3048}},
    {" deg degree degrees ", {displacement, kPi / 180}},
    {" rev ", {displacement, 2 * kPi}},
    {" ips ", {velocity, 0.0254}},
    {" rpm ", {velocity, kPi / 30}},
    {" g gs g's ", {acceleration, kGravity}},
    {" mg ", {acceleration, 1e-3 * kGravity}},
    {" n newton newtons Nm n_m ", {force, 1}},
    {" mN ", {force, 1e-3}},
    {" un ", {force, 1e-6}},
    {" kn kilonewton kilonewtons ", {force, 1e3}},
    {" MN ", {force, 1e6}},
    {" lbf lb lbs pounds ", {force, kPoundForce}},
    {" kip kips ", {force, 1e3 * kPoundForce}},
    {" kgf ", {force, kGravity}},
    {" gf ", {force, 1e-3 * kGravity}},
    {" hz 1/s s/s sa/s sps samples/s ", {rate, 1}},
    {" khz ks/s ksa/s ksps ", {rate, 1e3}},
    {" MHz MS/s MSa/s ", {rate, 1e6}},
    {" ghz gs/s gsa/s ", {rate, 1e9}},
    {" v volt volts ", {voltage, 1}},
    {" mv millivolt millivolts ", {voltage, 1e-3}},
    {" uv ", {voltage, 1e-6}},
});

// To ASCII, with "_" for a product and "/" for a quotient.
std::string plain_spelling(std::string_view text) {
  constexpr auto kChanges = std::to_array<std::pair<const char*, const char*>>(
      {{"µ", "u"}, {"μ", "u"},  {"Μ", "u"},   {"²", "2"},     {"¹", "1"},
       {"⁻", "-"}, {"−", "-"},  {"°", "deg"}, {"·", "_"},     {"**", ""},
       {"^", ""},  {"{", ""},   {"}", ""},    {"*", "_"},     {".", "_"},
       {" ", "_"}, {"_/", "/"}, {"/_", "/"},  {"_per_", "/"}, {"_PER_", "/"}});
  std::string result(trim(text, " \t[]()."));
  for (const auto& [from, to] : kChanges) boost::replace_all(result, from, to);
  return result;
}

std::optional<Unit> simple_unit(const std::string& word) {
  for (const std::string& spelling : {" " + word + " ", " " + lower(word) + " "}) {
    for (const auto& [words, unit] : kUnits) {
      if (words.find(spelling) != std::string_view::npos) return unit;
    }
  }
  return std::nullopt;
}

// A length over a time or its square: m/s, mm_s, mps2, m/s/s, ms-2.
std::optional<Unit> compound_unit(std::string_view text) {
  constexpr auto kPowers = std::to_array<std::pair<std::string_view, int>>(
      {{"-1", 1}, {"-2", 2}, {"2", 2}, {"/s", 2}, {"/sec", 2}, {"_squared", 2}, {"", 1}});
  for (const auto& [ending, power] : kPowers) {
    if (!text.ends_with(ending)) continue;
    const std::string body(text.substr(0, text.size() - ending.size()));
    for (size_t cut = body.size(); cut-- > 1;) {
      const bool joined = body[cut] == '/' || body[cut] == '_' || body[cut] == 'p';
      if (!joined && !has_digit(ending)) continue;
      const auto above = simple_unit(body.substr(0, cut));
      const auto below = simple_unit(body.substr(cut + (joined ? 1 : 0)));
      if (above && below && above->quantity == displacement && below->quantity == time) {
        return Unit{power == 1 ? velocity : acceleration,
                    above->factor / std::pow(below->factor, power)};
      }
    }
  }
  return std::nullopt;
}

constexpr std::string_view kMultiple = "units of ";

// From "0.0254 m/s". A bare number before a unit is not enough: F (5 kN) gives a sensor's range.
std::optional<Unit> multiple_unit(std::string_view text) {
  const size_t cut = std::min(text.find(' '), text.size());
  double factor = 0;
  auto unit = parse_unit(text.substr(cut));
  if (!unit || NumberReader().read(text.substr(0, cut), factor) != Cell::number || factor <= 0) {
    return std::nullopt;
  }
  unit->factor *= factor;
  return unit;
}

// Whether the end of a name is a unit. Some that have no factor count too, so that they are
// not taken for SI.
bool is_unit_suffix(std::string_view text) {
  const auto unit = parse_unit(text);
  return unit
             ? unit->quantity != none
             : one_of(lower(text), {"px", "pixel", "pixels", "counts", "ticks", "lsb", "kg", "mn"});
}

constexpr size_t kLongestUnit = 40;

}  // namespace

std::string_view name_of(Quantity quantity) {
  constexpr std::array<std::string_view, 8> kNames = {
      "displacement", "velocity", "acceleration", "force", "time", "rate", "voltage", "no unit"};
  return kNames[static_cast<size_t>(quantity)];
}

std::optional<Unit> parse_unit(std::string_view text) {
  if (text.size() > kLongestUnit) return std::nullopt;
  if (text.starts_with(kMultiple)) return multiple_unit(text.substr(kMultiple.size()));
  const std::string plain = plain_spelling(text);
  if (one_of(lower(plain), {"", "-", "1", "none", "si"})) return Unit{};
  const auto unit = simple_unit(plain);
  return unit ? unit : compound_unit(lower(plain));
}

std::string multiple_of(std::string_view unit, double factor) {
  return factor == 1 ? std::string(unit) : formatted("{}{:.15g} {}", kMultiple, factor, unit);
}

Label split_label(std::string_view name) {
  std::string text(trim(name));
  constexpr auto kChanges = std::to_array<std::pair<const char*, const char*>>(
      {{"（", "("}, {"）", ")"}, {"［", "["}, {"］", "]"}, {"\u00A0", " "}});
  for (const auto& [from, to] : kChanges) boost::replace_all(text, from, to);
  const std::string_view whole = text;
  const auto parted = [&](size_t cut, std::string_view unit) {
    std::string_view stem = trim(whole.substr(0, cut), " _,/");
    if (stem.ends_with(" in") || stem.ends_with("_in")) stem.remove_suffix(3);
    return Label{std::string(stem), std::string(trim(unit))};
  };

  // Of several brackets, the one with a known unit counts, or else one that ends the name.
  std::optional<Label> unknown;
  for (size_t open = whole.find_first_of("(["); open < whole.size();) {
    const size_t close = whole.find(whole[open] == '(' ? ')' : ']', open);
    if (close == std::string_view::npos) break;
    const std::string_view inside = whole.substr(open + 1, close - open - 1);
    const bool last = close + 1 == whole.size();
    if (inside == "t") {
      // x(t) is a function of time.
      if (last) return parted(open, "");
    } else if (is_unit_suffix(inside)) {
      return parted(open, inside);
    } else if (last) {
      unknown = parted(open, inside);
    }
    open = whole.find_first_of("([", close);
  }
  if (unknown) return *unknown;

  if (whole.size() > 1 && lower(whole) != "in" && is_unit_suffix(whole)) return {text, text};
  for (size_t cut = whole.size() - std::min(whole.size(), kLongestUnit); cut < whole.size();
       ++cut) {
    if (cut == 0 || std::string_view("_ /").find(whole[cut]) == std::string_view::npos) continue;
    const std::string_view rest = trim(whole.substr(cut), "_ /");
    if (lower(rest).starts_with("in ")) continue;  // "Time in s" is not in inches a second
    // After a slash any word is a unit, but for dx/dt; Dev0/Ai0 is a channel.
    const bool divided = whole.substr(cut).starts_with(" / ") ||
                         (whole[cut] == '/' && !has_digit(rest) && rest != "dt");
    if (divided || is_unit_suffix(rest)) return parted(cut, rest);
  }
  return {text, ""};
}

}  // namespace hailpinn::records
