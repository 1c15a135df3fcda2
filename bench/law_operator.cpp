// For laws.py. With a results file: what its DeepONet costs beside the integrators, and what it
// saves as the start of a training. With a count and a seed: unseen laws and their curves.

#include <ctime>
#include <iostream>

#include "base/format.hpp"
#include "forward/scoring.hpp"
#include "forward/train.hpp"
#include "operators/deeponet_training.hpp"
#include "physics/adaptive.hpp"
#include "physics/newmark.hpp"
#include "physics/presets.hpp"
#include "saved/models.hpp"

namespace hailpinn {
namespace {

constexpr int kRepeats = 15, kTimes = 64;

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// Rows of doubles: the branch's readings, then z at even times over the window, or NaN once the
// striker has left.
void write_laws(int count, uint64_t seed) {
  for (const DrawnLaw& law : unseen_laws(seed, count)) {
    const System system = law.system();
    const Response truth = solve_adaptive(system, {0, law.v0}, 1e-9);
    std::vector<double> row(law.impact.readings.begin(), law.impact.readings.end());
    for (int i = 0; i < kTimes; ++i) {
      const double t = grid_time(law.impact.window, i, kTimes);
      row.push_back(t <= truth.end() ? truth.state(t).u / (law.v0 * law.impact.window) : NAN);
    }
    std::cout.write(reinterpret_cast<const char*>(row.data()), 8 * std::ssize(row));
  }
}

void print_costs(LawPredictor& predictor) {
  using Use = std::function<double(size_t, const Response&)>;
  using Method = std::function<double(const Use&)>;
  const std::vector<DrawnLaw> drawn = unseen_laws(77, 20 * LawPredictor::kBatch);
  const std::vector<LawCase> laws(drawn.begin(), drawn.end());
  std::vector<System> systems(laws.size());
  std::ranges::transform(laws, systems.begin(), &LawCase::system);
  const auto in_batches = [&](auto use) {
    double sum = 0;
    for (size_t first = 0; first < laws.size(); first += LawPredictor::kBatch) {
      predictor.predict(std::span(laws).subspan(first, LawPredictor::kBatch));
      for (int i = 0; i < LawPredictor::kBatch; ++i) sum += use(first + i, i);
    }
    return sum;
  };
  const Method ours = [&](const Use& use) {
    return in_batches([&](size_t law, int i) {
      return use(law, Response(systems[law], predictor.path(i), std::nullopt));
    });
  };
  const auto integrator = [&](auto solve, auto setting) -> Method {
    return [&, solve, setting](const Use& use) {
      double sum = 0;
      for (size_t i = 0; i < laws.size(); ++i)
        sum += use(i, solve(systems[i], {0, laws[i].v0}, setting));
      return sum;
    };
  };
  std::vector<Response> truths;
  truths.reserve(laws.size());
  for (size_t i = 0; i < laws.size(); ++i)
    truths.push_back(solve_adaptive(systems[i], {0, laws[i].v0}));
  const auto error_of = [&](const Method& method) {
    std::vector<double> errors(laws.size());
    method([&](size_t i, const Response& each) {
      return errors[i] = relative_l2(each, truths[i], kCurvePoints);
    });
    return median(errors);
  };
  // Of the CPU, since a pass is longer than a time slice.
  const auto microseconds = [&](const std::function<double()>& work) {
    std::clock_t least = std::numeric_limits<std::clock_t>::max();
    for (int i = 0; i < kRepeats; ++i) {
      const std::clock_t start = std::clock();
      [[maybe_unused]] const volatile double result = work();
      least = std::min(least, std::clock() - start);
    }
    return 1e6 / CLOCKS_PER_SEC * static_cast<double>(least) / static_cast<double>(laws.size());
  };
  const auto print = [&](const std::string& name, const Method& method) {
    const auto cost = [&](const Use& use) { return microseconds([&] { return method(use); }); };
    const double summary =
        &method == &ours
            ? microseconds([&] {
                return in_batches([&](size_t law, int i) {
                  return predictor.summary(i, systems[law]).peak_force;
                });
              })
            : cost([](size_t, const Response& each) { return each.summary().peak_force; });
    const auto curve = [](size_t, const Response& each) {
      double sum = 0;
      for (int i = 0; i < kCurvePoints; ++i)
        sum += each.state(grid_time(each.end(), i, kCurvePoints)).u;
      return sum;
    };
    std::cout << formatted("| {} | {:.1e} | {:.1f} | {:.1f} | {:.1f} |\n", name, error_of(method),
                           cost([](size_t, const Response& each) { return each.end(); }), summary,
                           cost(curve));
  };

  const double accuracy = error_of(ours);
  double tolerance = 1e-2;
  while (error_of(integrator(solve_adaptive, tolerance)) > accuracy) tolerance /= 1.5;
  // Newmark's error falls with the square of the steps.
  const long steps =
      std::lround(200 * std::sqrt(error_of(integrator(solve_newmark, 200L)) / accuracy));
  std::cout << "| Method | Median error | µs to solve | With the summary | With 200 points |\n"
               "|---|---|---|---|---|\n";
  print("DeepONet, checked and corrected", ours);
  print(formatted("Adaptive, tolerance {:.0e}", tolerance), integrator(solve_adaptive, tolerance));
  print(formatted("Newmark, {} steps", steps), integrator(solve_newmark, steps));
}

// The seconds of a cold and of a warm start, taken in turn.
std::pair<double, double> time_starts(const std::shared_ptr<LawPredictor>& predictor,
                                      const Law& law, double low, double high, int repeats) {
  const TrainingJob cold{{law, Contact::unilateral}, {0, low, high}};
  TrainingJob warm = cold;
  warm.warm_start = warm_start_of(predictor, law);
  std::pair<double, double> least{INFINITY, INFINITY};
  for (int i = 0; i < repeats; ++i) {
    for (auto [job, seconds] : {std::pair{&cold, &least.first}, {&warm, &least.second}}) {
      const Stopwatch watch;
      const Trained trained = train(*job);
      *seconds = std::min(*seconds, watch.seconds());
      if (trained.error_estimate > 1e-6) throw std::logic_error("a training fell short");
    }
  }
  return least;
}

void print_starts(const std::shared_ptr<LawPredictor>& predictor) {
  std::cout << "\n| Law | Speeds | Cold, ms | Warm, ms | Share |\n|---|---|---|---|---|\n";
  const auto print = [&](std::string_view name, Law law, double damping, double low, double high) {
    law.coefficients[find_term("v")] = damping;
    const auto [cold, warm] = time_starts(predictor, law, low, high, 40);
    std::cout << formatted("| {}, v = {} | {} to {} | {:.2f} | {:.2f} | {:.2f} |\n", name, damping,
                           low, high, 1e3 * cold, 1e3 * warm, warm / cold);
  };
  print("soft", preset("soft").system.law, 0, 2, 6);
  print("medium", preset("medium").system.law, 100, 5, 5);
  print("hard", preset("hard").system.law, 1000, 2, 6);
  print("soft", preset("soft").system.law, 1000, 1, 40);
  print("Hertz", {{"hertz", 1e8}}, 0, 2, 6);
  std::vector<double> shares;
  for (const DrawnLaw& law : unseen_laws(78, 1000)) {
    // The others may leave the family at another speed.
    if (std::ranges::min(law.law.coefficients) < 0 || law.law.has(find_term("hertz_v"))) continue;
    const auto [cold, warm] = time_starts(predictor, law.law, law.v0, 3 * law.v0, 4);
    shares.push_back(warm / cold);
  }
  std::ranges::sort(shares);
  std::cout << formatted(
      "\nOn {} unseen laws, from v0 to 3 v0: median share {:.2f}, {} at 0.5 or less, worst "
      "{:.2f}\n",
      shares.size(), median(shares), std::ranges::upper_bound(shares, 0.5) - shares.begin(),
      shares.back());
}

}  // namespace
}  // namespace hailpinn

int main(int argc, char** argv) try {
  using namespace hailpinn;
  if (argc == 3) {
    write_laws(std::stoi(argv[1]), std::stoul(argv[2]));
    return 0;
  }
  if (argc != 2) throw std::runtime_error("usage: bench_law_operator FILE.h5 | COUNT SEED");
  const auto predictor = std::make_shared<LawPredictor>(ModelFile(argv[1]).deeponet());
  print_costs(*predictor);
  print_starts(predictor);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
