#include "tasks/simulate/panel_results.hpp"

#include "tasks/common/result_rows.hpp"

namespace hailpinn {
namespace {

using Series = std::vector<double>;
using Numbers = ShotSummary::Numbers;

constexpr std::array kGaugeUnits{"1", "1", "m", "m/s", "m/s^2"};

std::string face_name(int layer, bool back) {
  return formatted("layer{}_{}", layer + 1, back ? "back" : "front");
}

// Evenly spaced among the steps, which are shortest where most happens.
Series resampled(const Series& values, int points) {
  Series kept(points);
  for (int i = 0; i < points; ++i) {
    const double place = grid_time(static_cast<double>(values.size() - 1), i, points);
    const size_t below = std::min(static_cast<size_t>(place), values.size() - 2);
    kept[i] = std::lerp(values[below], values[below + 1], place - static_cast<double>(below));
  }
  return kept;
}

void add_faces(Result& result, const Panel& panel, const std::vector<ShotSummary>& shots,
               bool as_lists) {
  const auto add = [&](const std::string& name, const std::string& stress, auto pick) {
    const auto part = [&](const std::string& field, const char* units, auto read) {
      const auto value = [&](const ShotSummary& each) {
        return each.faces.empty() ? kNotKnown : read(pick(each.faces));
      };
      add_numbers(result, field, column(shots, value), units, as_lists);
    };
    part(stress, "Pa", [](const FacePeak& face) { return face.stress; });
    part(name + ".x", "m", [](const FacePeak& face) { return face.at[0]; });
    part(name + ".y", "m", [](const FacePeak& face) { return face.at[1]; });
    part(name + ".time", "s", [](const FacePeak& face) { return face.time; });
  };
  const auto worst = [](const std::vector<FacePeak>& faces) {
    return std::ranges::max(faces, {}, &FacePeak::stress);
  };
  add("worst", "peak_stress", worst);
  const auto worst_name = [&](const ShotSummary& each) {
    return each.faces.empty() ? "" : face_name(worst(each.faces).layer, worst(each.faces).back);
  };
  add_texts(result, "worst.face", column<std::string>(shots, worst_name), as_lists);
  for (int layer = 0, index = 0; layer < std::ssize(panel.layers); ++layer) {
    for (int back = 0; back < 2 && panel.layers[layer].glass; ++back, ++index) {
      const std::string name = "faces." + face_name(layer, back == 1);
      add(name, name + ".peak_stress",
          [&](const std::vector<FacePeak>& faces) { return faces[index]; });
    }
  }
}

void add_shot_curves(Result& result, const std::vector<Gauge>& gauges,
                     const std::vector<ShotSummary>& shots) {
  size_t points = 0;
  for (const ShotSummary& shot : shots)
    points = std::max(points, shot.curves.empty() ? 0 : shot.curves[0].size());
  if (points == 0) return;
  const auto add = [&](const char* name, size_t first, size_t count, std::vector<Axis> axes,
                       const char* units) {
    Array& array =
        result.arrays.emplace_back(formatted("shots/{}", name), std::move(axes), Series(), units);
    for (const ShotSummary& shot : shots) {
      for (size_t c = first; c < first + count; ++c)
        array.values.append_range(shot.curves.empty() ? Series(points, kNotKnown) : shot.curves[c]);
    }
  };
  const Axis shot{"shot", shots.size()}, point{"point", points};
  add("t", 0, 1, {shot, point}, "s");
  add("force", 1, 1, {shot, point}, "N");
  add("deflection", 2, 1, {shot, point}, "m");
  if (!gauges.empty())
    add("signal", 3, gauges.size(),
        {shot, {"sensor", gauges.size(), column<std::string>(gauges, &Gauge::name)}, point}, "SI");
}

void add_picture(Result& result, const std::string& group, const char* name, const Axis& outer,
                 const Picture& picture, const char* units) {
  result.add_series(group + "/x", "x_index", picture.x, "m");
  result.add_series(group + "/y", "y_index", picture.y, "m");
  Array& array = result.arrays.emplace_back(
      group + "/" + name,
      std::vector<Axis>{outer, {"x_index", picture.x.size()}, {"y_index", picture.y.size()}},
      Series(), units);
  for (const Series& each : picture.values) array.values.append_range(each);
}

}  // namespace

ShotSummary ShotSummary::of(const ShotResult& shot, int points) {
  ShotSummary summary{
      {shot.peak_force, shot.contact_time, shot.peak_deflection, shot.restitution,
       static_cast<double>(shot.contacts), shot.indentation, shot.patch_radius, shot.time.back(),
       shot.work, shot.energy_error, shot.mesh_error, shot.mesh_error + shot.model_error},
      shot.faces,
      shot.gauge_peaks,
      {},
      shot.least_settled};
  if (points == 0) return summary;
  for (const Series* each : {&shot.time, &shot.force, &shot.deflection})
    summary.curves.push_back(resampled(*each, points));
  for (const Series& each : shot.gauges) summary.curves.push_back(resampled(each, points));
  return summary;
}

void ShotSummary::mirror(const Panel& panel, int direction) {
  for (FacePeak& face : faces) face.at[direction] = panel.size[direction] - face.at[direction];
}

void add_panel(Result& result, const Panel& panel, const std::vector<Gauge>& gauges) {
  result.add_series("panel/size", "direction", {panel.size[0], panel.size[1]}, "m");
  const auto add = [&](const char* name, const char* axis, const auto& items, auto place) {
    if (!items.empty())
      add_rows(result, formatted("panel/{}", name), {axis}, {"direction"}, items, place, "m");
  };
  add("clamp_low", "clamp", panel.clamps, [](const Clamp& each) { return Values(each.low); });
  add("clamp_high", "clamp", panel.clamps, [](const Clamp& each) { return Values(each.high); });
  add("mount_at", "mount", panel.frame.mounts, [](const Place& each) { return Values(each); });
  if (gauges.empty()) return;
  const Axis sensor{"sensor", gauges.size(), column<std::string>(gauges, &Gauge::name)};
  add_rows(
      result, "panel/sensor_at", sensor, {"direction"}, gauges,
      [](const Gauge& each) { return Values(each.at); }, "m");
  result.arrays.push_back(
      {"panel/sensor_kind",
       {sensor},
       column(gauges, [](const Gauge& each) { return static_cast<int>(each.kind); }),
       "1",
       true});
}

void add_shots(Result& result, const Panel& panel, const std::vector<Gauge>& gauges,
               const std::vector<ShotSummary>& shots, bool as_lists) {
  const auto add = [&](const char* name, double Numbers::* member, const char* units) {
    add_numbers(result, name,
                column(shots, [&](const ShotSummary& each) { return each.numbers.*member; }), units,
                as_lists);
  };
  add("peak_force", &Numbers::peak_force, "N");
  add("contact_time", &Numbers::contact_time, "s");
  add("peak_deflection", &Numbers::peak_deflection, "m");
  add_faces(result, panel, shots, as_lists);
  for (size_t g = 0; g < gauges.size(); ++g) {
    const auto peak = [&](const ShotSummary& each) {
      return each.gauge_peaks.empty() ? kNotKnown : each.gauge_peaks[g];
    };
    add_numbers(result, formatted("sensors.{}.peak", gauges[g].name), column(shots, peak),
                kGaugeUnits[static_cast<int>(gauges[g].kind)], as_lists);
  }
  add("restitution", &Numbers::restitution, "1");
  add("contacts", &Numbers::contacts, "1");
  add("peak_indentation", &Numbers::indentation, "m");
  add("patch_radius", &Numbers::patch_radius, "m");
  add("duration", &Numbers::duration, "s");
  add("panel_energy", &Numbers::panel_energy, "J");
  add("energy_error", &Numbers::energy_error, "1");
  add("mesh_error", &Numbers::mesh_error, "1");
  add("error_estimate", &Numbers::error_estimate, "1");
  add_shot_curves(result, gauges, shots);
}

void add_pictures(Result& result, const ShotResult& shot) {
  const auto name = [](const FacePeak& each) { return face_name(each.layer, each.back); };
  add_picture(result, "stress", "peak",
              {"face", shot.faces.size(), column<std::string>(shot.faces, name)}, shot.stresses,
              "Pa");
  const size_t frames = shot.frames.values.size();
  if (frames == 0) return;
  add_picture(result, "wave", "deflection", {"frame", frames}, shot.frames, "m");
  result.add_series("wave/t", "frame", shot.frame_times, "s");
}

}  // namespace hailpinn
