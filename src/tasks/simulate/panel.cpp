#include "tasks/simulate/panel.hpp"

#include <cstring>
#include <numbers>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "panel/frequencies.hpp"
#include "panel/map.hpp"
#include "physics/load_table.hpp"
#include "physics/presets.hpp"
#include "tasks/common/formula_setup.hpp"
#include "tasks/common/load_setup.hpp"
#include "tasks/common/panel_setup.hpp"
#include "tasks/common/result_rows.hpp"
#include "tasks/common/table_cells.hpp"
#include "tasks/simulate/panel_results.hpp"
#include "tasks/simulate/strikes.hpp"

namespace hailpinn {
namespace {

constexpr size_t kMostShots = 100'000;

// How far two readings of a table lie apart, as a share of its peak.
double ambiguity(const Load& load) {
  const auto other = other_reading(*load.table);
  const auto& times = load.table->times();
  double most = 0;
  for (size_t i = 1; other && i < times.size(); ++i) {
    const double t = (times[i - 1] + times[i]) / 2;
    most = std::max(most, std::abs((*other)(t) - (*load.table)(t)));
  }
  return most * std::abs(load.amplitude) / load.peak();
}

Impact read_loading(const Settings& settings, InputFiles& files, Impact impact) {
  for (const char* prefix :
       {"system.", "hail.", "conditions.v0", "conditions.mass", "conditions.angle"}) {
    if (const auto key = settings.first_under(prefix))
      settings.refuse(*key, "is of a stone, and cannot be given with a [load] on a panel");
  }
  const Load& load = impact.system.load = read_load(settings, files);
  if (!impact.patch_radius) {
    if (!settings.has("conditions.diameter"))
      settings.refuse("panel.patch_radius", "is missing; a load needs the radius of its disc");
    impact.patch_radius = settings.number("conditions.diameter") / 2;
  }
  if (load.shape == Load::Shape::harmonic && !impact.duration)
    settings.missing("conditions.duration");
  const auto [first, last] = load.support();
  if (load.peak() == 0 || last <= 0 || first >= impact.duration.value_or(INFINITY))
    settings.refuse(*settings.first_under("load."),
                    "gives a load that never acts within the duration");
  if (load.table && settings.get<std::string>("load.interpolation") == "auto" &&
      ambiguity(load) > kReadingTolerance) {
    settings.refuse("load.file",
                    "could hold corners or samples of a smooth curve; set load.interpolation to "
                    "\"linear\" or \"cubic\"");
  }
  return impact;
}

bool holds_a_panel(const Settings& settings, const System& system) {
  const NamedLaw* named = system.formula ? find_in_catalogue(system.formula->text) : nullptr;
  if (named && named->needs_mass) return false;  // it is the ice's own
  return settings.has("system.from") ||
         (named ? named->name == "zener" : settings.has("system.preset"));
}

class PanelSimulator final : public Plan {
 public:
  PanelSimulator(const Settings& settings, InputFiles& files)
      : panel_(read_panel(settings)),
        gauges_(read_gauges(settings, panel_)),
        options_{settings.get("simulate.tolerance", ShotOptions().tolerance),
                 static_cast<int>(settings.get<int64_t>("output.frames", 24))} {
    refuse_others(settings);
    const Impact common{.patch_radius = settings.find<double>("panel.patch_radius"),
                        .duration = settings.find<double>("conditions.duration")};
    if (common.patch_radius > std::ranges::max(panel_.size))
      settings.refuse("panel.patch_radius", "is larger than the panel; all lengths are in m");
    if (settings.first_under("load.")) {
      stones_ = {read_loading(settings, files, common)};
    } else {
      read_stones(settings, files, common);
    }
    read_points(settings);
    if (shots() > kMostShots)
      settings.refuse("conditions.at", formatted("gives {} shots, and a run may have at most {}",
                                                 shots(), kMostShots));
    points_ = curve_points(settings, shots() * (1 + gauges_.size() / 4));
    for (const size_t shot : std::set<size_t>{0, shots() - 1}) {
      if (const std::string excess = too_large(panel_, impact(shot), gauges_); !excess.empty()) {
        settings.refuse(
            common.duration ? "conditions.duration" : "panel.size",
            formatted("makes the panel too large to solve: it would take {}; {}", excess,
                      common.duration ? "shorten it" : "give a short conditions.duration"));
      }
    }
  }

  void run(Result& result, RunContext& context) override {
    const std::vector<double> frequencies = natural_frequencies(panel_, 10);
    result.add("frequencies", frequencies, "Hz");
    add_panel(result, panel_, gauges_);
    if (!note_.empty()) remark(result, note_);
    if (shots() > 1) {
      context.follow_up = {static_cast<int>(solved_.size() * stones_.size()),
                           to_bytes(frequencies[0])};
      return;
    }
    const ShotResult shot =
        solve_shot(panel_, impact(0), gauges_,
                   {options_.tolerance, points_ > 0 ? options_.frames : 0, frequencies[0]});
    report(result, {ShotSummary::of(shot, points_)});
    if (points_ > 0) add_pictures(result, shot);
  }

  // The bytes of a summary, after their number.
  std::vector<double> part(const std::string& state, int index) override {
    ShotSummary summary;
    try {
      const size_t shot = index / solved_.size() * places_.size() + solved_[index % solved_.size()];
      summary = ShotSummary::of(solve_shot(panel_, impact(shot), gauges_,
                                           {options_.tolerance, 0, from_bytes<double>(state)}),
                                points_);
    } catch (const Failure& failure) {
      summary.failure = failure.what();
    }
    const std::string bytes = to_bytes(summary);
    std::vector<double> packed(2 + bytes.size() / sizeof(double),
                               static_cast<double>(bytes.size()));
    std::memcpy(&packed[1], bytes.data(), bytes.size());
    return packed;
  }

  void gather(Result& result, const std::string&, const Parts& parts) override {
    std::vector<ShotSummary> all;
    for (size_t shot = 0; shot < shots(); ++shot) {
      const size_t point = shot % places_.size(), source = sources_[point];
      const std::vector<double>& packed = parts[shot / places_.size() * solved_.size() + source];
      ShotSummary& summary = all.emplace_back(
          packed.empty() ? ShotSummary{.failure = "it could not be solved"}
                         : from_bytes<ShotSummary>({reinterpret_cast<const char*>(&packed[1]),
                                                    static_cast<size_t>(packed[0])}));
      for (const int d : {0, 1}) {
        if (places_[point][d] != places_[solved_[source]][d]) summary.mirror(panel_, d);
      }
    }
    report(result, all);
  }

 private:
  void refuse_others(const Settings& settings) const {
    if (options_.tolerance < 1e-4)
      settings.refuse("simulate.tolerance", "must be at least 1e-4 for a panel");
    if (settings.get<std::string>("simulate.solver") != "adaptive")
      settings.refuse("simulate.solver", "cannot be chosen for a panel");
    for (const char* prefix : {"limit.", "conditions.u0"}) {
      if (const auto key = settings.first_under(prefix))
        settings.refuse(*key, "cannot be given with a panel");
    }
  }

  void read_stones(const Settings& settings, InputFiles& files, Impact impact) {
    MeasuredLaw law = read_measured_law(settings, files);
    if (!law.system.unilateral())
      settings.refuse("system.contact", "must be \"unilateral\" on a panel");
    if (!law.system.mass)
      settings.refuse("system.mass", "is missing; a panel needs the mass of the stone");
    if (const bool holds = holds_a_panel(settings, law.system); settings.has("panel.law_of")) {
      impact.one_way = settings.get<std::string>("panel.law_of") == "panel";
    } else if (holds) {
      impact.one_way = true;
      note_ =
          "the law holds the give of the panel that it was measured on, so its force is applied as "
          "it is; "
          "set panel.law_of = \"contact\" if it was measured on a rigid target";
    }
    law.alternatives.clear();
    const double normal = std::cos(settings.get("conditions.angle", 0.0) * std::numbers::pi / 180);
    for (const auto& [own, shot] : read_strikes(settings, law)) {
      impact.system = own.system;
      impact.v0 = normal * speeds_.emplace_back(shot.v0);
      impact.stone_radius = std::cbrt(*own.system.mass / hailstone_mass(1)) / 2;
      stones_.push_back(impact);
    }
    law.system = {};
    law_ = std::move(law);
    of_hail_ = settings.has("hail.diameter");
    as_lists_ = of_hail_ || std::get_if<std::vector<double>>(settings.value("conditions.v0"));
  }

  void read_points(const Settings& settings) {
    const Value* at = settings.value("conditions.at");
    if (!at) {
      places_ = {{panel_.size[0] / 2, panel_.size[1] / 2}};
    } else if (std::holds_alternative<std::string>(*at)) {
      lines_ = map_lines(panel_);
      for (const double x : lines_[0]) {
        for (const double y : lines_[1]) places_.push_back({x, y});
      }
    } else {
      places_ = read_places(settings, "conditions.at", panel_);
    }
    as_lists_ |= places_.size() > 1;
    // A point that is the image of another is not solved again.
    const std::array folds{gauges_.empty() && panel_.symmetric(0),
                           gauges_.empty() && panel_.symmetric(1)};
    std::map<std::array<long, 2>, size_t> known;
    for (size_t point = 0; const Place& place : places_) {
      const auto key = [&](int d) {
        return std::lround((folds[d] ? std::min(place[d], panel_.size[d] - place[d]) : place[d]) /
                           kSamePlace);
      };
      const auto [found, fresh] = known.try_emplace({key(0), key(1)}, solved_.size());
      if (fresh) solved_.push_back(point);
      sources_.push_back(found->second);
      ++point;
    }
  }

  [[nodiscard]] size_t shots() const { return stones_.size() * places_.size(); }
  // The points vary fastest.
  [[nodiscard]] Impact impact(size_t shot) const {
    Impact own = stones_[shot / places_.size()];
    own.at = places_[shot % places_.size()];
    return own;
  }

  void report(Result& result, const std::vector<ShotSummary>& all) const {
    const auto add = [&](const char* name, const char* units, auto value) {
      std::vector<double> values(all.size());
      for (size_t i = 0; i < all.size(); ++i)
        values[i] = value(i / places_.size(), places_[i % places_.size()]);
      add_numbers(result, name, std::move(values), units, as_lists_);
    };
    if (of_hail_)
      add("diameter", "m",
          [&](size_t stone, const Place&) { return 2 * stones_[stone].stone_radius; });
    if (!speeds_.empty())
      add("v0", "m/s", [&](size_t stone, const Place&) { return speeds_[stone]; });
    add("x", "m", [](size_t, const Place& at) { return at[0]; });
    add("y", "m", [](size_t, const Place& at) { return at[1]; });
    add_shots(result, panel_, gauges_, all, as_lists_);
    if (!lines_[0].empty()) {
      result.add_series("map/x", "x_index", lines_[0], "m");
      result.add_series("map/y", "y_index", lines_[1], "m");
      result.arrays.push_back({"map/peak_stress",
                               {{"stone", stones_.size()},
                                {"x_index", lines_[0].size()},
                                {"y_index", lines_[1].size()}},
                               std::get<std::vector<double>>(*result.find("peak_stress")),
                               "Pa"});
    }
    judge(result, all);
  }

  // Each kind of trouble is named once, at its first shot.
  void judge(Result& result, const std::vector<ShotSummary>& all) const {
    std::set<int> named;
    for (size_t i = 0; const ShotSummary& shot : all) {
      const Impact own = impact(i++);
      const auto say = [&](int kind, const std::string& text) {
        if (named.insert(kind).second)
          remark(result, all.size() > 1
                             ? formatted("at [{:.4g}, {:.4g}], {}", own.at[0], own.at[1], text)
                             : text);
      };
      if (!shot.failure.empty()) {
        result.status = Status::failed;
        say(0, shot.failure);
      } else if (!(shot.numbers.mesh_error <= options_.tolerance)) {
        if (result.status == Status::ok) result.status = Status::not_converged;
        say(1,
            formatted(
                "{} has not settled to the tolerance, and a finer mesh would be too large: shorten "
                "conditions.duration, or raise simulate.tolerance",
                shot.least_settled.empty() ? "the result" : shot.least_settled));
      }
      if (law_.beyond(shot.numbers.indentation)) {
        say(2,
            formatted(
                "the indentation of {:.3g} m is beyond the {:.3g} m that the law was measured to",
                shot.numbers.indentation, law_.reach()));
      }
    }
  }

  Panel panel_;
  std::vector<Gauge> gauges_;
  ShotOptions options_;
  std::vector<Impact> stones_;
  std::vector<double> speeds_;  // along their paths
  MeasuredLaw law_;             // for its range alone
  std::vector<Place> places_;
  std::array<std::vector<double>, 2> lines_;  // of a map
  std::vector<size_t> solved_, sources_;  // the points that are solved, and which each point takes
  std::string note_;
  bool as_lists_ = false, of_hail_ = false;
  int points_ = 0;
};

}  // namespace

std::unique_ptr<Plan> plan_panel(const Settings& settings, InputFiles& files) {
  return make_plan<PanelSimulator>(settings, files);
}

TableLines panel_table(const Result& result) {
  TableLines lines;
  put_fields(
      lines, result,
      {{"diameter", 4}, {"v0", 4}, {"x", 4}, {"y", 4}, {"peak_force", 4}, {"contact_time", 3}});
  put_fields(lines, result, {{"peak_deflection", 3}, {"peak_stress", 3}, {"error_estimate", 2}});
  for (size_t i = 0; i < lines.size(); ++i)
    lines[i].emplace_back("on", Entry{result, i}.text("worst.face"));
  return lines;
}

}  // namespace hailpinn
