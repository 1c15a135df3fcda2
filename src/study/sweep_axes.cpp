#include "study/sweep_axes.hpp"

#include <algorithm>
#include <boost/random/sobol.hpp>
#include <cmath>
#include <random>
#include <utility>

#include "base/format.hpp"
#include "base/text.hpp"

namespace hailpinn {
namespace {

// Of all keys together. Each takes a few hundred bytes on every rank.
constexpr int64_t kMostSweptValues = 2 * kMostRuns;
constexpr size_t kMostSweptKeys = 1000;

bool is_range(const toml::table& table) { return table.contains("from") || table.contains("to"); }

// The keys under a table, down to their lists and ranges.
void flatten(const toml::node& node, const std::string& name, Entries& keys) {
  const auto* table = node.as_table();
  if (!table || is_range(*table)) return keys.push_back({name, &node});
  for (const auto& [inner, child] : entries(*table, name)) flatten(*child, inner, keys);
}

// "paired", "paired_2" and so on.
bool is_group(const std::string& name, const std::string& kind) {
  return name == kind || name.starts_with(kind + "_") || name.starts_with(kind + ".");
}

// Points in the unit cube, by dimension. A larger count begins with the points of a smaller one.
std::vector<std::vector<double>> draw(bool sobol, int64_t seed, size_t dimensions, int64_t count) {
  std::vector<std::vector<double>> points(dimensions);
  std::mt19937_64 random(seed);
  boost::random::sobol sequence(dimensions);
  std::vector<uint64_t> shift(dimensions);
  std::ranges::generate(shift, std::ref(random));
  for (int64_t i = 0; i < count; ++i) {
    for (size_t d = 0; d < dimensions; ++d) {
      // Boost leaves out the origin, without which 2^n points are not balanced. The shift keeps
      // the balance, and makes each seed an independent replicate.
      const uint64_t bits = sobol ? (i > 0 ? sequence() : 0) ^ shift[d] : random();
      points[d].push_back(static_cast<double>(bits >> 11) * 0x1p-53);
    }
  }
  return points;
}

class SweepReader {
 public:
  SweepReader(const Origin& origin, Study& study)
      : origin_(origin), keys_(*study.base.keys), axes_(study.sweep) {}

  void read(const toml::node& node, const std::string& name) {
    const auto* table = node.as_table();
    if (is_group(name, "paired") || is_group(name, "sample")) {
      if (!table || name.find('.') != name.npos) {
        refuse(node, "[sweep.{0}] must be given as one whole table; name a second one {0}_2",
               name.substr(0, 6));
      }
      name.starts_with("paired") ? read_paired(*table, name) : read_sample(*table, name);
    } else if (table && !is_range(*table)) {
      for (const auto& [inner, child] : entries(*table, name)) read(*child, inner);
    } else if (name.empty()) {
      refuse(node, "[sweep] must be a table of keys, each with its values");
    } else {
      read_axis(node, name, "");
    }
  }

 private:
  // A range of one key, with the settings of its spacing.
  struct Interval {
    double from, to;
    bool log, whole;

    [[nodiscard]] double at(double share) const {
      return log ? std::exp(std::lerp(std::log(from), std::log(to), share))
                 : std::lerp(from, to, share);
    }
  };

  template <class... Values>
  [[noreturn]] void refuse(const toml::node& node, std::format_string<Values...> rule,
                           Values&&... values) const {
    refuse_at(node, origin_, formatted(rule, std::forward<Values>(values)...));
  }

  // Checks the limits before the values are made.
  void open_axis(const toml::node& node, const std::string& name, const std::string& group,
                 double count) {
    if (std::ranges::count(axes_, name, &SweepAxis::name) > 0)
      refuse(node, "{} is swept twice", name);
    if (axes_.size() == kMostSweptKeys)
      refuse(node, "a sweep may have at most {} keys", kMostSweptKeys);
    if (count == 0) refuse(node, "the sweep of {} has no values", name);
    const SweepAxis* partner =
        !group.empty() && !axes_.empty() && axes_.back().group == group ? &axes_.back() : nullptr;
    if (partner && count != static_cast<double>(partner->choices.size())) {
      refuse(node, "paired keys must have as many values, but {} has {} and {} has {:g}",
             partner->name, partner->choices.size(), name, count);
    }
    const double runs = count_runs(axes_) * (partner ? 1 : count);
    if (runs > kMostRuns)
      refuse(node, "a study may have at most {} runs, and this has {:g}", kMostRuns, runs);
    for (const SweepAxis& axis : axes_) count += static_cast<double>(axis.choices.size());
    if (count > kMostSweptValues)
      refuse(node, "a sweep may have at most {} values over all its keys", kMostSweptValues);
    axes_.push_back({.name = name, .group = group});
  }

  void add_choice(const toml::node& node, const Origin& origin) {
    SweepAxis& axis = axes_.back();
    const std::string& name = axis.name;
    SweepAxis::Choice choice{std::ssize(axis.choices), {&keys_}};
    if (name == "case" && !node.is_table())
      refuse_at(node, origin, "each case must be a [[sweep.case]] table");
    collect(node, name == "case" ? "" : name, origin, choice.patch);
    const auto& given = choice.patch.given;
    if (const auto own = given.find(name == "case" ? "name" : name); own != given.end()) {
      choice.shown = own->second.value;
    } else if (name != "case") {
      const auto part = [&](const auto& entry) {
        return entry.first.substr(name.size() + 1) + "=" + to_text(entry.second.value, 15);
      };
      choice.shown = join_each(given, part, " ");
    }
    axis.choices.push_back(std::move(choice));
  }

  // A value that was not typed is blamed on the range that it comes from.
  template <class T>
  void add_made(const toml::node& range, T value) {
    add_choice(toml::value(value), {place_of(range, origin_), origin_.folder, false});
  }

  [[nodiscard]] Interval read_interval(const toml::table& table, const std::string& name,
                                       bool counted) const {
    const auto from = table["from"].value<double>(), to = table["to"].value<double>();
    const bool has_log = table["log"].is_boolean(), log = has_log && table["log"].value_or(false);
    if (!from || !to || !std::isfinite(*to - *from) || *from > *to ||
        std::ssize(table) != 2 + int{counted} + int{has_log}) {
      refuse(table,
             "the sweep of {} must be a list, or {{ from = A, to = B{} }} with A at most B and, if "
             "wanted, log = true",
             name, counted ? ", count = N" : "");
    }
    if (log && *from <= 0) refuse(table, "a log range of {} must begin above 0", name);
    const Key* key = keys_.find(name);
    return {*from, *to, log, key && key->type == Type::integer};
  }

  [[nodiscard]] int64_t read_whole(const toml::node& node, const std::string& name,
                                   int64_t least) const {
    const auto value = node.is_number() ? node.value<int64_t>() : std::nullopt;
    if (!value || *value < least)
      refuse(node, "{} must be a whole number of at least {}", name, least);
    return *value;
  }

  void read_spaced(const toml::table& table, const std::string& name, const std::string& group) {
    const Interval interval = read_interval(table, name, true);
    const int64_t count = read_whole(*table.get("count"), "count", 2);
    open_axis(table, name, group, static_cast<double>(count));
    for (int64_t i = 0; i < count; ++i) {
      // To 13 digits, so that 0.3 is 0.3, and a range made longer or finer meets its old values.
      const double exact = interval.at(static_cast<double>(i) / static_cast<double>(count - 1));
      const bool zero = !interval.log && std::abs(exact) < 1e-13 * (interval.to - interval.from);
      double value = zero ? 0 : std::strtod(formatted("{:.12e}", exact).c_str(), nullptr);
      if (i == 0 || i == count - 1) value = i == 0 ? interval.from : interval.to;
      add_made(table, interval.whole ? std::round(value) : value);
    }
  }

  void read_counted(const toml::table& table, const std::string& name, const std::string& group) {
    const auto from = table["from"].value<int64_t>(), to = table["to"].value<int64_t>();
    if (!from || !to || table.size() != 2 || *from > *to) {
      refuse(table,
             "the sweep of {} must be a list, {{ from = A, to = B }} with whole numbers and A at "
             "most B, or {{ from = A, to = B, count = N }}",
             name);
    }
    const uint64_t steps = static_cast<uint64_t>(*to) - static_cast<uint64_t>(*from);
    open_axis(table, name, group, static_cast<double>(steps) + 1);
    for (int64_t step = 0; step <= *to - *from; ++step) add_made(table, *from + step);
  }

  void read_axis(const toml::node& node, const std::string& name, const std::string& group) {
    if (const auto* table = node.as_table())
      return table->contains("count") ? read_spaced(*table, name, group)
                                      : read_counted(*table, name, group);
    const auto* list = node.as_array();
    open_axis(node, name, group, list ? static_cast<double>(list->size()) : 1);
    if (!list) return add_choice(node, origin_);
    for (const toml::node& item : *list) add_choice(item, origin_);
  }

  [[nodiscard]] Entries keys_of(const toml::table& table, const std::string& group) const {
    Entries keys;
    for (const auto& [name, child] : entries(table, "")) flatten(*child, name, keys);
    if (std::ranges::count(axes_, group, &SweepAxis::group) > 0)
      refuse(table, "[sweep.{}] is given twice", group);
    return keys;
  }

  void read_paired(const toml::table& table, const std::string& group) {
    const Entries keys = keys_of(table, group);
    if (keys.empty()) refuse(table, "[sweep.{}] has no keys", group);
    for (const auto& [name, node] : keys) read_axis(*node, name, group);
  }

  void read_sample(const toml::table& table, const std::string& group) {
    int64_t count = 0, seed = 1;
    std::string method = "sobol";
    Entries keys;
    for (const auto& [name, node] : keys_of(table, group)) {
      if (name == "count") {
        count = read_whole(*node, name, 1);
      } else if (name == "seed" && !node->is_table() && !node->is_array()) {
        seed = read_whole(*node, name, 0);
      } else if (name == "method") {
        method = lower(node->value_or(std::string()));
        if (method != "sobol" && method != "random")
          refuse(*node, "method must be sobol or random");
      } else {
        keys.emplace_back(name, node);
      }
    }
    if (count == 0 || keys.empty())
      refuse(table, "[sweep.{}] needs count = N, and at least one key to sample", group);
    if (count > kMostRuns) refuse(table, "a study may have at most {} runs", kMostRuns);
    if (count * std::ssize(keys) > kMostSweptValues || keys.size() > keys_.all().size())
      refuse(table, "a sweep may have at most {} values over all its keys", kMostSweptValues);
    const auto points = draw(method == "sobol", seed, keys.size(), count);
    for (size_t d = 0; d < keys.size(); ++d) {
      open_axis(*keys[d].second, keys[d].first, group, static_cast<double>(count));
      add_samples(*keys[d].second, keys[d].first, points[d]);
    }
  }

  void add_samples(const toml::node& node, const std::string& name,
                   const std::vector<double>& shares) {
    if (const auto* list = node.as_array(); list && !list->empty()) {
      // Every entry is checked, even one that no sample falls on.
      for (const toml::node& item : *list) add_choice(item, origin_);
      const auto listed = std::exchange(axes_.back().choices, {});
      for (const double share : shares)
        axes_.back().choices.push_back(
            listed.at(static_cast<size_t>(share * static_cast<double>(listed.size()))));
      return;
    }
    if (!node.is_table())
      refuse(node, "{} must be a list to choose from, or {{ from = A, to = B }}", name);
    Interval interval = read_interval(*node.as_table(), name, false);
    const double last = interval.to;
    if (interval.whole) ++interval.to;
    for (const double share : shares) {
      const double value = std::clamp(interval.at(share), interval.from, last);
      add_made(node, interval.whole ? std::floor(value) : value);
    }
  }

  const Origin& origin_;
  const KeyTable& keys_;
  std::vector<SweepAxis>& axes_;
};

}  // namespace

void collect_axes(const toml::node& node, const std::string& name, const Origin& origin,
                  Study& study) {
  SweepReader(origin, study).read(node, name);
}

}  // namespace hailpinn
