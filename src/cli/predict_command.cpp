#include <iostream>

#include "base/error.hpp"
#include "cli/csv_writer.hpp"
#include "cli/predict_laws.hpp"
#include "records/number_list.hpp"
#include "records/record_source.hpp"

namespace hailpinn {
namespace {

void add_load_options(Arguments& arguments) {
  auto add = arguments.add();
  add("load", value("FILE"), "for an operator over loads: a table of time and force");
  add("column", value("NAME"), "its force, if there are several");
  add("time", value("NAME"), "its time, if that is not evident");
  add("rate", value<double>("HZ"), "its samples per second, in place of times");
  add("rows", value<std::vector<int64_t>>("FROM TO")->multitoken(),
      "its data rows from 0, end excluded");
  add("corners", "join all its rows by straight lines");
  add("smooth", "join them all by a spline");
  add("extrapolate", "accept a load beyond the records that were learned");
}

Interpolation read_interpolation(const Arguments& arguments) {
  if (!arguments.has("smooth"))
    return arguments.has("corners") ? Interpolation::linear : Interpolation::automatic;
  if (arguments.has("corners")) throw InputError("choose --corners or --smooth");
  return Interpolation::cubic;
}

LoadHistory read_load_history(const Arguments& arguments) {
  const auto file = arguments.find<std::string>("load");
  if (!file || arguments.has("v0") || arguments.has("v0-file"))
    throw InputError("an operator over loads starts at rest, and takes its load with --load FILE");
  std::optional<std::array<size_t, 2>> rows;
  if (const auto given = arguments.find<std::vector<int64_t>>("rows")) {
    if (given->size() != 2 || std::ranges::min(*given) < 0)
      throw InputError("--rows takes two numbers from 0: the first row, and the end");
    rows = {static_cast<size_t>(given->front()), static_cast<size_t>(given->back())};
  }
  Series series = read_series_from_origin(read_table(*file), arguments.find<std::string>("time"),
                                          arguments.find<std::string>("column"),
                                          arguments.find<double>("rate"), rows);
  return {std::move(series.time), std::move(series.values), series.origin,
          read_interpolation(arguments), *file};
}

Speeds read_speeds(const Arguments& arguments) {
  const auto listed = arguments.find<std::vector<double>>("v0");
  const auto file = arguments.find<std::string>("v0-file");
  if (!listed && !file) return {};
  return [listed, file](const NumberSink& use) {
    if (listed) use(*listed);
    if (file) read_number_list(*file, Listed::speeds, use);
  };
}

PredictOptions read_options(const Arguments& arguments) {
  PredictOptions read{
      .points = arguments.find<int>("points"),
      .duration = arguments.find<double>("duration"),
      .tolerance = arguments.find<double>("tolerance"),
      .extrapolate = arguments.has("extrapolate"),
      .logger = [](const std::string& line) { std::cerr << "hailpinn: " + line + "\n"; },
      .option_prefix = "--"};
  if (arguments.has("summary")) read.output = PredictOutput::summaries;
  if (arguments.has("intervals")) read.output = PredictOutput::intervals;
  if (arguments.has("raw")) {
    if (read.output != PredictOutput::curves)
      throw InputError("--raw gives curves, and no summaries");
    read.output = PredictOutput::raw_curves;
  }
  if (const auto file = arguments.find<std::string>("times-file")) {
    read_number_list(*file, Listed::times, [&](std::span<const double> times) {
      read.times.insert(read.times.end(), times.begin(), times.end());
    });
  }
  return read;
}

}  // namespace

int predict_command(const Words& words) {
  Arguments arguments("hailpinn predict FILE.h5 --v0 SPEED... [options]");
  auto add = arguments.add();
  add("run", value<int64_t>("N"), "which run's model, if there are several");
  add("v0", value<std::vector<double>>("SPEED...")->multitoken(), "in m/s");
  add("v0-file", value("FILE"), "a column of speeds");
  add("points", value<int>("N"), "even times per curve (200)");
  add("duration", value<double>("T"), "in s; by default as in training, or until separation");
  add("times-file", value("FILE"), "a column of times, in place of both");
  add("summary", "print contact time, peaks and restitution in place of curves");
  add("tolerance", value<double>("E"),
      "the largest estimated error to accept; by default the model's own");
  add_law_options(arguments);
  add_load_options(arguments);
  if (!arguments.parse(words, 1)) return kAllOk;

  PredictOptions request = read_options(arguments);
  Speeds speeds = read_speeds(arguments);
  const ModelFile models(arguments.files()[0], "--run");
  const auto run = arguments.find<int64_t>("run");
  const ModelKind kind = arguments.has_any(add_law_options) ? ModelKind::law_operator
                         : arguments.has_any(add_load_options)
                             ? ModelKind::load_operator
                             : models.kind(run, arguments.has("v0"));
  CsvWriter csv;
  if (kind == ModelKind::surrogate) {
    predict(models.surrogate(run), speeds, request, csv);
  } else if (kind == ModelKind::law_operator) {
    const DeepOnet model = models.deeponet(run);
    const LawSet laws = read_laws(arguments, speeds, request);
    predict(model, laws, speeds, request, csv);
  } else {
    const SavedLoadModel model = models.load_model(run);
    predict(model, read_load_history(arguments), request, csv);
  }
  return kAllOk;
}

}  // namespace hailpinn
