#include "base/error.hpp"
#include "base/format.hpp"
#include "saved/models.hpp"
#include "saved/scalar_arrays.hpp"
#include "store/results_file.hpp"

namespace hailpinn {
namespace {

using Eigen::VectorXd;

// The names are part of the file format, and so are the numbers of the enumerations.
template <class Saved, class Visit>
void model_scalars(Saved& saved, Visit visit) {
  auto& model = saved.model;
  visit("error_estimate", saved.error_estimate, "1");
  visit("tolerance", saved.tolerance, "1");
  visit("u0", model.family.u0, "m");
  visit("v0_low", model.family.low, "m/s");
  visit("v0_high", model.family.high, "m/s");
  visit("duration", model.family.duration, "s");
  visit("frame_low", model.frame.low, "m/s");
  visit("frame_high", model.frame.high, "m/s");
  visit("logarithmic", model.frame.logarithmic, "");
  visit("mirrored", model.frame.mirrored, "");
  visit("proportional", model.frame.proportional, "");
  visit("inputs", model.shape.inputs, "");
  visit("width", model.shape.width, "");
  visit("depth", model.shape.depth, "");
  visit("activation", model.shape.activation, "");
  visit("built_in_start", model.built_in_start, "");
  visit("pieces", model.pieces, "");
  visit("flies", model.flies, "");
  auto& load = model.system.load;
  visit("load_shape", load.shape, "");
  visit("load_amplitude", load.amplitude, "N");
  visit("load_start", load.start, "s");
  visit("load_duration", load.duration, "s");
  visit("load_frequency", load.frequency, "Hz");
  visit("load_phase", load.phase, "rad");
}

std::vector<double> listed(const VectorXd& values) { return {values.begin(), values.end()}; }

VectorXd vector_of(const Array& array) {
  return Eigen::Map<const VectorXd>(array.values.data(), std::ssize(array.values));
}

bool increases(const VectorXd& values) {
  return values.size() > 0 && values.allFinite() &&
         std::adjacent_find(values.begin(), values.end(), std::greater_equal()) == values.end();
}

bool makes_sense(const Model& model) {
  const auto within = [](int value, int most) { return value >= 1 && value <= most; };
  const NetworkShape& shape = model.shape;
  const Frame& frame = model.frame;
  return within(shape.width, 4096) && within(shape.depth, 64) && within(shape.inputs, 2) &&
         shape.activation <= Activation::swish && model.pieces >= 1 &&
         (!model.flies || model.system.formula) && model.system.load.shape <= Load::Shape::table &&
         std::isfinite(model.family.u0) && model.family.duration.value_or(1) > 0 &&
         frame.low <= frame.high && frame.log_times.size() == frame.time_nodes.points().size() &&
         frame.log_times.size() > 0 && frame.log_times.allFinite();
}

// False if they do not divide the speeds and the windows among them.
bool read_bands(const VectorXd& highs, const VectorXd& counts, const VectorXd& ends, Model& model) {
  const auto in_order = [](const VectorXd& own) { return increases(own) && own[0] > 0; };
  if (highs.size() == 0) return counts.size() == 0 && in_order(ends);
  if (highs.size() != counts.size() || !in_order(highs) || !in_order(counts.array().floor()) ||
      counts.maxCoeff() != static_cast<double>(ends.size()))
    return false;
  Band band{0, 0};
  for (Eigen::Index i = 0; i < highs.size(); ++i) {
    band = {band.high, highs[i], band.end_window, static_cast<size_t>(counts[i])};
    if (!in_order(ends.head(band.end_window).tail(band.end_window - band.first_window)))
      return false;
    model.bands.push_back(band);
  }
  return true;
}

}  // namespace

void add_model(Result& result, const SavedModel& saved) {
  const Model& model = saved.model;
  add_law(result, model.system);
  add_measurement(result, saved.law);
  model_scalars(saved, scalar_writer(result, "models"));
  result.add_series("models/time_coordinates", "time_node", listed(model.frame.time_nodes.points()),
                    "");
  result.add_series("models/log_time_scales", "time_node", listed(model.frame.log_times), "ln(s)");
  result.add_series("models/speed_coordinates", "speed_node", listed(model.speed_nodes.points()),
                    "");
  if (!model.bands.empty()) {
    std::vector<double> highs, counts;
    for (const Band& band : model.bands) {
      highs.push_back(band.high);
      counts.push_back(static_cast<double>(band.end_window));
    }
    result.add_series("models/band_ends", "band", std::move(highs), "");
    result.add_series("models/band_end_windows", "band", std::move(counts), "");
  }
  if (const auto& table = model.system.load.table) {
    result.add_series("models/load_times", "load_row", table->times(), "s");
    result.add_series("models/load_values", "load_row", table->values(), "N");
    scalar_writer(result, "models")("load_linear", table->kind(), "");
    if (table->kind() == Spline::Kind::cubic) {
      result.add_series("models/load_corners", "load_corner",
                        {table->corners().begin(), table->corners().end()}, "");
    }
  }
  const auto size = [](auto count) { return static_cast<size_t>(count); };
  const Axis windows{"window", model.windows.size()};
  const Eigen::MatrixXd& head = model.windows[0].heads;
  Array ends{"models/window_ends", {windows}};
  Array hidden{"models/hidden", {windows, {"hidden_weight", size(model.shape.hidden_size())}}};
  Array heads{"models/heads",
              {windows, {"speed_node", size(head.cols())}, {"head_weight", size(head.rows())}}};
  for (const Window& window : model.windows) {
    ends.values.push_back(window.end);
    hidden.values.insert(hidden.values.end(), window.hidden.begin(), window.hidden.end());
    heads.values.insert(heads.values.end(), window.heads.data(), window.heads.data() + head.size());
  }
  for (Array* array : {&ends, &hidden, &heads}) result.arrays.push_back(std::move(*array));
}

SavedModel ModelFile::surrogate(std::optional<int64_t> wanted) const {
  const int64_t run = choose(ModelKind::surrogate, wanted);
  auto arrays = read_group(path_, "models", run);
  SavedModel saved;
  Model& model = saved.model;
  saved.law = read_law(path_, run);
  model.system = saved.law.system;
  model_scalars(saved, scalar_reader(arrays));
  saved.tested_error = read_field(path_, "relative_l2", run);
  model.frame.time_nodes = Lagrange(vector_of(arrays["time_coordinates"]));
  model.frame.log_times = vector_of(arrays["log_time_scales"]);
  model.speed_nodes = Lagrange(vector_of(arrays["speed_coordinates"]));
  auto kind = Spline::Kind::cubic;
  scalar_reader(arrays)("load_linear", kind, "");

  const NetworkShape& shape = model.shape;
  const VectorXd ends = vector_of(arrays["window_ends"]), hidden = vector_of(arrays["hidden"]);
  const VectorXd heads = vector_of(arrays["heads"]);
  const auto &times = arrays["load_times"].values, &forces = arrays["load_values"].values;
  const VectorXd corners = vector_of(arrays["load_corners"]);
  const bool corners_fit =
      corners.size() == 0 || (increases(corners.array().floor()) && corners[0] >= 1 &&
                              corners.maxCoeff() + 1 < static_cast<double>(times.size()));
  const Eigen::Index rows =
      Window::starts(model.outputs()) + model.outputs() * shape.readout_size();
  const Eigen::Index nodes = model.speed_nodes.points().size();
  // The sizes of a network that makes no sense would overflow.
  if (!makes_sense(model) ||
      !read_bands(vector_of(arrays["band_ends"]), vector_of(arrays["band_end_windows"]), ends,
                  model) ||
      nodes == 0 || hidden.size() != ends.size() * shape.hidden_size() ||
      heads.size() != ends.size() * nodes * rows || !hidden.allFinite() || !heads.allFinite() ||
      times.size() != forces.size() || !corners_fit ||
      (model.system.load.shape == Load::Shape::table &&
       !increases(vector_of(arrays["load_times"])))) {
    throw InputError(formatted("{}: the model of run {} is damaged", path_.string(), run));
  }
  if (model.system.load.shape == Load::Shape::table) {
    model.system.load.table = std::make_shared<Spline>(
        corners.size() == 0 ? Spline(times, forces, kind)
                            : Spline(times, forces, {corners.begin(), corners.end()}));
  }
  for (Eigen::Index w = 0; w < ends.size(); ++w) {
    model.windows.push_back({w > 0 ? ends[w - 1] : 0, ends[w],
                             hidden.segment(w * shape.hidden_size(), shape.hidden_size()),
                             heads.segment(w * nodes * rows, nodes * rows).reshaped(rows, nodes)});
  }
  for (const Band& band : model.bands) model.windows[band.first_window].begin = 0;
  return saved;
}

}  // namespace hailpinn
