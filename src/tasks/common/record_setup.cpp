// From the keys of each [[record]] to its samples, and what is known of its shot and its rig.

#include "base/format.hpp"
#include "physics/presets.hpp"
#include "records/record_source.hpp"
#include "tasks/common/fit_setup.hpp"

namespace hailpinn {
namespace {

// The keys of one [[record]].
class RecordKeys {
 public:
  RecordKeys(const Settings& settings, int index) : settings_(settings), index_(index) {}

  [[nodiscard]] std::string key(std::string_view name) const {
    return formatted("record.{}.{}", index_, name);
  }

  [[nodiscard]] std::vector<Record> read(InputFiles& files, const std::string& file) const {
    const RecordSource wanted = source(file);
    std::vector<Record> records =
        at_key(settings_, key("file"), [&] { return read_records(files.table(file), wanted); });
    for (Record& record : records) add_known(record);
    return records;
  }

 private:
  void add_known(Record& record) const {
    record.u0 = number("u0");
    record.v0 = number("v0");
    record.u0_sd = sd("u0");
    record.v0_sd = sd("v0");
    record.test = settings_.get<std::string>(key("role")) == "test";
    if (sd("rate") > 0) record.clock_doubt = sd("rate") / *number("rate");
    add_striker(record);
    record.v0_tolerance = tolerance(settings_, "speed", key("v0"));
    record.mass_tolerance =
        tolerance(settings_, "mass", key(number("diameter") ? "diameter" : "mass"));
    record.filter = filter();
    record.ringing = settings_.count(key("ringing"));
    if (const Value* noise = settings_.value(key("load_noise")); noise && *noise != Value(false))
      record.load_noise =
          *noise == Value(true) ? std::nullopt : std::optional(std::get<double>(*noise));
    for (Signal& signal : record.signals) {
      const auto own_or_all = [&](const char* name) {
        const std::string own =
            formatted("{}.{}", name, kChannelNames[static_cast<int>(signal.channel)]);
        return number(own) || settings_.has(key(own + ".sd")) ? own : name;
      };
      const std::string offset = own_or_all("offset"), gain = own_or_all("gain");
      signal.offset = number(offset);
      signal.offset_sd = sd(offset);
      signal.gain = settings_.get(key(gain), 1.0);
      signal.gain_sd = settings_.get(key(gain + ".sd"), 0.0);
      signal.gain_tolerance = tolerance(settings_, "gain", key(gain));
      if (signal.gain == 0) settings_.refuse(key(gain), "must not be 0");
      signal.drifts = settings_.get<bool>(key("drift"));
    }
  }

  void add_striker(Record& record) const {
    record.mass = number("mass");
    record.mass_sd = sd("mass");
    const auto diameter = number("diameter");
    if (!diameter && sd("diameter") == 0) return;
    if (record.mass) settings_.refuse(key("diameter"), "cannot be given with a mass");
    record.mass = hailstone_mass(*diameter);
    record.mass_sd = 3 * *record.mass * sd("diameter") / *diameter;
  }

  [[nodiscard]] Filter filter() const {
    const auto whole = settings_.find<std::string>(key("filter"));
    const auto stated = [&](const char* part) {
      return settings_.has(key(formatted("filter.{}", part)));
    };
    const bool described = std::ranges::any_of(std::array{"order", "cutoff", "phaseless"}, stated);
    if (!whole && !described && !stated("kind")) return {};
    if (whole && stated("kind"))
      settings_.refuse(key("filter.kind"), "cannot be given with record.filter");
    const std::string kind = whole ? *whole : settings_.get<std::string>(key("filter.kind"));
    if (kind.starts_with("cfc")) {
      if (described)
        settings_.refuse(key(whole ? "filter" : "filter.kind"),
                         "is an SAE J211 class, which sets the order and the cutoff");
      return channel_filter(std::stoi(kind.substr(3)));
    }
    const Filter filter{settings_.choice<Filter::Kind>(key("filter.kind")),
                        settings_.count(key("filter.order")),
                        settings_.number(key("filter.cutoff")), sd("filter.cutoff"),
                        settings_.get(key("filter.phaseless"), false)};
    if (filter.phaseless && filter.cutoff_sd > 0)
      settings_.refuse(key("filter.cutoff"), "is exact for a digital filter, and takes no sd");
    return filter;
  }

  [[nodiscard]] double sd(std::string_view name) const { return settings_.sd(key(name)); }
  [[nodiscard]] std::optional<double> number(std::string_view name) const {
    return settings_.find<double>(key(name));
  }

  // A scale alone also asks for the channel, whose column must then be evident.
  [[nodiscard]] std::optional<SignalSource> signal(std::string_view name) const {
    const auto column = settings_.find<std::string>(key(name));
    const std::string scale_key = formatted("scale.{}", name);
    const auto scale = number(scale_key);
    if (scale == 0.0) settings_.refuse(key(scale_key), "must not be 0");
    if (!column && !scale) return std::nullopt;
    return SignalSource{column.value_or(""), scale};
  }

  [[nodiscard]] RecordSource source(const std::string& file) const {
    RecordSource source{file, signal("time"), number("rate")};
    if (source.time && source.rate)
      settings_.refuse(key("rate"), "cannot be given with a time column");
    for (size_t c = 0; c < kChannelNames.size(); ++c) source.signals[c] = signal(kChannelNames[c]);
    source.load = signal("load");
    if (const auto rows = settings_.find<Range>(key("rows"))) {
      if (rows->from != std::floor(rows->from) || rows->to != std::floor(rows->to)) {
        settings_.refuse(key("rows"), "must be whole numbers");
      }
      source.rows = {static_cast<size_t>(rows->from), static_cast<size_t>(rows->to)};
    }
    source.allow_clipped = settings_.get<bool>(key("allow_clipped"));
    return source;
  }

  const Settings& settings_;
  int index_;
};

}  // namespace

double tolerance(const Settings& settings, std::string_view what, const std::string& key) {
  const double share = settings.number(formatted("uncertainty.{}", what));
  return settings.has(key + ".sd") ? 0 : share;
}

StatedRecords read_stated_records(const Settings& settings, InputFiles& files) {
  StatedRecords stated;
  for (int i = 0, count = settings.records(); i < count; ++i) {
    const RecordKeys keys(settings, i);
    for (const std::string& file : files.matches(settings.get<std::string>(keys.key("file")))) {
      std::ranges::move(keys.read(files, file), std::back_inserter(stated.records));
      stated.keys.resize(stated.records.size(), keys.key("file"));
    }
  }
  return stated;
}

}  // namespace hailpinn
