#include "tasks/common/panel_setup.hpp"

#include "base/format.hpp"
#include "panel/laminate.hpp"
#include "panel/materials.hpp"

namespace hailpinn {
namespace {

constexpr int kMostLayers = 12, kMostClamps = 40, kMostMounts = 100, kMostTerms = 40,
              kMostGauges = 200;

using Numbers = std::vector<double>;

std::string entry(std::string_view list, int index, std::string_view key) {
  return formatted("{}.{}.{}", list, index, key);
}

int count_entries(const Settings& settings, const std::string& list, int most) {
  const int count = settings.entries(list);
  if (count > most) {
    settings.refuse(
        *settings.first_under(list + "."),
        formatted("is of a list with {} entries, and it may have at most {}", count, most));
  }
  return count;
}

void read_relaxation(const Settings& settings, int index, TemperatureShift shift, Layer& layer) {
  const auto key = [&](const char* name) { return entry("panel.layers", index, name); };
  if (settings.has(key("young")) || settings.has(key("prony"))) layer.prony.clear();
  const Numbers terms = settings.numbers(key("prony"));
  double shares = 0;
  for (size_t i = 0; i < terms.size(); i += 2)
    shares += layer.prony.emplace_back(terms[i], terms[i + 1]).share;
  if (shares >= 1 || layer.prony.size() > kMostTerms) {
    settings.refuse(key("prony"),
                    formatted("must have at most {} pairs [share, time], whose shares add up to "
                              "less than 1; they add up to {:g}",
                              kMostTerms, shares));
  }
  if (const Numbers wlf = settings.numbers(key("wlf")); !wlf.empty()) {
    if (wlf.size() != 3 || wlf[1] < 0 || wlf[1] > 200 || wlf[2] <= 0 || layer.prony.empty()) {
      settings.refuse(key("wlf"),
                      "must be [reference, C1, C2], with C1 from 0 to 200 and C2 above 0, for a "
                      "layer with a Prony series");
    }
    shift = {wlf[0], wlf[1], wlf[2]};
  }
  for (Relaxation& term : layer.prony) term.time *= shift.at(settings.number("panel.temperature"));
}

Layer read_layer(const Settings& settings, int index,
                 const std::pair<std::string_view, double>* usual) {
  const auto key = [&](const char* name) { return entry("panel.layers", index, name); };
  const std::string name = settings.get(key("material"), std::string(usual ? usual->first : ""));
  const auto all = materials();
  const auto material = std::ranges::find(all, name, &Material::name);
  const bool named = material != all.end();
  Layer layer = named ? material->layer : Layer{};
  layer.thickness =
      usual ? settings.get(key("thickness"), usual->second) : settings.number(key("thickness"));
  for (const auto& [part, value] : {std::pair{"young", &layer.young},
                                    {"poisson", &layer.poisson},
                                    {"density", &layer.density}}) {
    if (!named && !settings.has(key(part)))
      settings.refuse(key(part), "is missing; give it, or a material");
    *value = settings.get(key(part), *value);
  }
  if (!named) layer.glass = layer.young >= 50e9 && layer.young <= 100e9 && layer.density < 3500;
  read_relaxation(settings, index, named ? material->shift : TemperatureShift{}, layer);
  return layer;
}

void read_layers(const Settings& settings, const Module* module, Panel& panel) {
  const int usual = module && !settings.whole.contains("panel.layers")
                        ? static_cast<int>(module->layers.size())
                        : 0;
  const int count = std::max(usual, count_entries(settings, "panel.layers", kMostLayers));
  if (count == 0) settings.refuse("panel.preset", "is missing; give it, or panel.layers");
  double thickness = 0;
  for (int i = 0; i < count; ++i)
    thickness +=
        panel.layers.emplace_back(read_layer(settings, i, i < usual ? &module->layers[i] : nullptr))
            .thickness;
  if (thickness > std::ranges::min(panel.size) / 8) {
    settings.refuse(
        "panel.size",
        formatted("must be at least 8 times the layers' thickness, {:g} m, for this to be "
                  "a plate; all lengths are in m",
                  thickness));
  }
  const auto stiffness = [](const Layer& each) { return each.young_at(kImpactRate); };
  const auto stiffest = std::ranges::max_element(panel.layers, {}, stiffness);
  if (!stiffest->prony.empty()) {
    settings.refuse(
        entry("panel.layers", static_cast<int>(stiffest - panel.layers.begin()), "prony"),
        "is for an encapsulant, but this is the stiffest layer; give it an elastic modulus as "
        "young");
  }
  // Without glass, it is the stiffest material whose stress is wanted.
  if (std::ranges::any_of(panel.layers, &Layer::glass)) return;
  for (Layer& layer : panel.layers) layer.glass = layer.young == stiffest->young;
}

void read_clamps(const Settings& settings, Panel& panel) {
  for (int i = 0, count = count_entries(settings, "panel.clamps", kMostClamps); i < count; ++i) {
    const auto key = [&](const char* name) { return entry("panel.clamps", i, name); };
    const Place at = read_places(settings, key("at"), panel)[0];
    const auto margin = [&](int d) { return std::min(at[d], panel.size[d] - at[d]); };
    const Numbers size = settings.get(
        key("size"), margin(1) <= margin(0) ? Numbers{0.08, 0.012} : Numbers{0.012, 0.08});
    Clamp& clamp = panel.clamps.emplace_back(Place{}, Place{}, settings.number(key("stiffness")));
    for (const int d : {0, 1}) {
      if (size[d] > panel.size[d])
        settings.refuse(key("size"), "is larger than the panel; all lengths are in m");
      clamp.low[d] = std::clamp(at[d] - size[d] / 2, 0.0, panel.size[d] - size[d]);
      clamp.high[d] = clamp.low[d] + size[d];
    }
  }
}

void read_backing(const Settings& settings, Panel& panel) {
  panel.backing = settings.get("panel.backing.stiffness", 0.0);
  if (!settings.has("panel.backing")) return;
  if (settings.has("panel.backing.stiffness"))
    settings.refuse("panel.backing.stiffness", "cannot be given with a named backing");
  panel.backing = kBackings[settings.choice<size_t>("panel.backing")].second;
}

void read_edges(const Settings& settings, bool of_module, Panel& panel) {
  const auto frame_key = settings.first_under("panel.frame.");
  std::vector<Edge> edges{of_module || frame_key                       ? Edge::frame
                          : !panel.clamps.empty() || panel.backing > 0 ? Edge::free
                                                                       : Edge::simply_supported};
  if (settings.has("panel.edges")) edges = settings.choices<Edge>("panel.edges");
  if (edges.size() != 1 && edges.size() != 4)
    settings.refuse("panel.edges",
                    "must name one kind for all edges, or four: at x = 0, x = L, y = 0 and y = W");
  for (size_t i = 0; i < 4; ++i) panel.edges[i] = edges[i % edges.size()];
  // A sweep over the edges may share one frame.
  if (!std::ranges::contains(edges, Edge::frame)) return;

  EdgeFrame& frame =
      panel.frame = {settings.number("panel.frame.bending"), settings.number("panel.frame.torsion"),
                     settings.number("panel.frame.mass")};
  if (settings.has("panel.frame.mounts")) {
    frame.mounts = read_places(settings, "panel.frame.mounts", panel);
    if (frame.mounts.size() > kMostMounts)
      settings.refuse("panel.frame.mounts", formatted("may have at most {} points", kMostMounts));
    for (const Place& mount : frame.mounts) {
      if (panel.frame_at(mount) < 0)
        settings.refuse("panel.frame.mounts",
                        formatted("has [{}, {}], which is on no framed edge", mount[0], mount[1]));
    }
  } else if (panel.clamps.empty() && panel.backing == 0) {
    const int along = panel.size[0] >= panel.size[1] ? 0 : 1;
    for (const double share : {0.25, 0.75}) {
      for (Place mount : {Place{}, panel.size}) {
        mount[along] = share * panel.size[along];
        if (panel.frame_at(mount) >= 0) frame.mounts.push_back(mount);
      }
    }
  }
}

}  // namespace

bool has_panel(const Settings& settings) {
  if (settings.first_under("panel.")) return true;
  for (const char* prefix : {"sensor.", "conditions.at", "conditions.angle"}) {
    if (const auto key = settings.first_under(prefix)) settings.refuse(*key, "needs a [panel]");
  }
  return false;
}

std::vector<Place> read_places(const Settings& settings, const std::string& key,
                               const Panel& panel) {
  const auto numbers = settings.get<Numbers>(key);
  std::vector<Place> places;
  for (size_t i = 0; i < numbers.size(); i += 2) {
    const auto [x, y] = places.emplace_back(Place{numbers[i], numbers[i + 1]});
    if (std::min({x, y, panel.size[0] - x, panel.size[1] - y}) < 0) {
      settings.refuse(
          key,
          formatted("has [{}, {}], which is off the panel: it reaches from [0, 0] to [{}, {}] m", x,
                    y, panel.size[0], panel.size[1]));
    }
  }
  return places;
}

Panel read_panel(const Settings& settings) {
  const Module* module =
      settings.has("panel.preset") ? &modules()[settings.choice<size_t>("panel.preset")] : nullptr;
  const Numbers size = module
                           ? settings.get("panel.size", Numbers{module->size[0], module->size[1]})
                           : settings.get<Numbers>("panel.size");
  Panel panel{.size = {size[0], size[1]},
              .large = settings.get<std::string>("panel.deflection") == "large"};
  read_layers(settings, module, panel);
  read_clamps(settings, panel);
  read_backing(settings, panel);
  read_edges(settings, module != nullptr, panel);
  return panel;
}

std::vector<Gauge> read_gauges(const Settings& settings, const Panel& panel) {
  std::vector<Gauge> gauges;
  for (int i = 0, count = count_entries(settings, "sensor", kMostGauges); i < count; ++i) {
    const auto key = [&](const char* name) { return entry("sensor", i, name); };
    const std::string name = settings.get(key("name"), formatted("s{}", i + 1));
    // It becomes part of the names of fields.
    if (name.size() > 60 || name.find_first_of("./\\\"") != name.npos ||
        std::ranges::any_of(name, [](unsigned char c) { return c < ' '; }))
      settings.refuse(key("name"),
                      "may have at most 60 characters, and no dot, slash or double quote");
    if (std::ranges::contains(gauges, name, &Gauge::name))
      settings.refuse(key("name"), formatted("gives \"{}\" to two sensors", name));
    const int layer = settings.count(key("layer"));
    if (layer > std::ssize(panel.layers))
      settings.refuse(key("layer"),
                      formatted("must be from 1 to {}, the number of layers", panel.layers.size()));
    gauges.emplace_back(name, settings.choice<Gauge::Kind>(key("kind")),
                        read_places(settings, key("at"), panel)[0], layer - 1,
                        settings.get<std::string>(key("face")) == "back");
  }
  return gauges;
}

}  // namespace hailpinn
