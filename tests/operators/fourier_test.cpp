#include "operators/fourier_start.hpp"
#include "operators/measured_loads.hpp"
#include "torch_fixture.hpp"

namespace hailpinn {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;

const Law kDuffing{{"v", 10}, {"u", 1e4}, {"u3", 1e7}, {"load", 0.125}};

// The classical Runge-Kutta method, which shares nothing with the operator.
LoadSolver runge_kutta(const Law& law) {
  return [law](const ArrayXd& load, double step, State start) {
    constexpr int kParts = 6;
    std::vector<double> times(load.size());
    for (Index i = 0; i < load.size(); ++i) times[i] = static_cast<double>(i) * step;
    const Spline spline(times, {load.begin(), load.end()});
    const double h = step / kParts;
    StateHistory motion(load.size(), 2);
    Eigen::Array2d y(start.u, start.v);
    for (Index i = 0; i < load.size(); ++i) {
      motion.row(i) = y;
      const auto rate = [&](const Eigen::Array2d& at, double part) {
        const double force = spline.on_piece(i, times[i] + part * h);
        return Eigen::Array2d(at[1], -law.at({at[0], at[1]}, force).value);
      };
      for (int part = 0; part < kParts && i + 1 < load.size(); ++part) {
        const Eigen::Array2d a = rate(y, part), b = rate(y + h / 2 * a, part + 0.5);
        const Eigen::Array2d c = rate(y + h / 2 * b, part + 0.5), d = rate(y + h * c, part + 1);
        y += h / 6 * (a + 2 * b + 2 * c + d);
      }
    }
    return motion;
  };
}

double distance(const StateHistory& motion, const StateHistory& truth) {
  return relative_size(motion.col(0) - truth.col(0), truth.col(0));
}

// The root mean square of the errors on unseen loads, at a multiple of the trained rate.
double test_error(const FourierOperator& model, const RandomLoads& loads, int multiple = 1) {
  constexpr int kTests = 30;
  double square = 0;
  for (int i = 0; i < kTests; ++i) {
    Random random = test_load_stream(1, i);
    const ArrayXd load = loads.draw(random, multiple);
    const double step = model.step / multiple;
    square += std::pow(
        distance(operator_solver(model)(load, step, {}), runge_kutta(kDuffing)(load, step, {})), 2);
  }
  return std::sqrt(square / kTests);
}

const RandomLoads& duffing_loads() {
  static const RandomLoads loads(kDuffing, {.reach = 0.02});
  return loads;
}

FourierJob duffing_job(const FourierRecipe& recipe, int examples) {
  return job_for_law(kDuffing, duffing_loads(), recipe, examples, runge_kutta(kDuffing));
}

TEST(DuhamelIntegral, GivesTheResponseToAStepAtAnyDamping) {
  const ArrayXd t = ArrayXd::LinSpaced(200, 0, 19.9);
  const auto error = [&](double damping, const ArrayXd& exact) {
    return (DuhamelIntegral({4, damping}, 0.1)(ArrayXd::Constant(200, 4)).col(0) - exact)
        .abs()
        .maxCoeff();
  };
  EXPECT_LT(error(0, 1 - (2 * t).cos()), 1e-8);
  EXPECT_LT(error(4, 1 - (1 + 2 * t) * (-2 * t).exp()), 1e-8);
  EXPECT_LT(error(5, 1 - (4 * (-t).exp() - (-4 * t).exp()) / 3), 1e-8);
}

TEST(ResidualError, IsTheDistanceFromTheTrueResponse) {
  const RandomLoads& loads = duffing_loads();
  Law other = kDuffing;
  other.coefficients[find_term("u3")] *= 1.03;
  for (int i = 0; i < 20; ++i) {
    Random random = test_load_stream(2, i);
    const ArrayXd load = loads.draw(random);
    const Excitation excitation = loads.frame().excite(load);
    const StateHistory truth = runge_kutta(kDuffing)(load, excitation.step, {});
    const StateHistory wrong = runge_kutta(other)(load, excitation.step, {});
    EXPECT_LT(relative_size(residual_error(kDuffing, excitation, truth).col(0), truth.col(0)),
              3e-4);
    const StateHistory corrected = wrong - residual_error(kDuffing, excitation, wrong);
    EXPECT_LT(distance(corrected, truth), 0.1 * distance(wrong, truth) + 3e-4);
  }
}

TEST(RandomLoads, AreTheSameAtTwiceTheRateAndScaleWithTheLaw) {
  const LoadOptions options{{LoadKind::gust, LoadKind::hits, LoadKind::harmonic}};
  const RandomLoads loads(kDuffing, options);
  // The same law, with lengths 1,000 times as small and times 100 times as short.
  const RandomLoads small({{"v", 1e3}, {"u", 1e8}, {"u3", 1e17}, {"load", 1}}, options);
  EXPECT_NEAR(loads.frame().reach / small.frame().reach, 1000, 50);
  EXPECT_NEAR(loads.frame().step / small.frame().step, 100, 1);
  for (int i = 0; i < 20; ++i) {
    Random random(3, Purpose::data, i), again = random;
    const ArrayXd load = loads.draw(random), fine = loads.draw(again, 2);
    EXPECT_TRUE(fine(Eigen::seqN(0, load.size(), 2)).isApprox(load, 1e-9));
    const StateHistory linear = loads.frame().excite(load).linear.topRows(load.size());
    EXPECT_LE(linear.col(0).abs().maxCoeff(), 1.001 * loads.frame().reach);
  }
}

TEST(FitOscillator, RecoversALinearLaw) {
  const Law law{{"v", 3}, {"u", 900}, {"load", -2}, {"const", 5}};
  const RandomLoads loads(law, {});
  Random random(1, Purpose::data);
  LoadExample example = solved_example(loads.draw(random), loads.frame().step, runge_kutta(law));
  example.motion = runge_kutta(law)(example.load, loads.frame().step, {0.3, -4});
  const LinearOscillator found = fit_oscillator({&example, 1}, loads.frame().step, std::nullopt);
  EXPECT_NEAR(found.stiffness, 900, 1);
  EXPECT_NEAR(found.damping, 3, 0.02);
  EXPECT_NEAR(found.gain, -2, 0.01);
  EXPECT_NEAR(found.push, -5, 0.2);
}

TEST(FourierOperator, IsCausalAndStillWithoutALoad) {
  const FourierOperator model = starting_operator(duffing_job({}, 0), 12);
  // A hit at the very end, whose ringing would wrap round to the start.
  ArrayXd load = ArrayXd::Zero(352);
  EXPECT_TRUE(model.respond(model.excite(load)).isZero(0));
  load.segment(320, 11) = 1200 * ArrayXd::LinSpaced(11, 0, std::numbers::pi).sin().square();
  const StateHistory motion = model.respond(model.excite(load));
  EXPECT_LT(motion.col(0).head(300).abs().maxCoeff(), 5e-4 * motion.col(0).abs().maxCoeff());
  EXPECT_LT(distance(motion, runge_kutta(kDuffing)(load, model.step, {})), 3e-3);
}

class FourierTraining : public OnTorch {};

TEST_P(FourierTraining, LibTorchAndEigenAgree) {
  for (const bool measured : {false, true}) {
    FourierOperator model =
        starting_operator(duffing_job({.layout = {7, 3}, .physics = false}, 4), 3);
    model.measured = measured;
    Random random(1, Purpose::weights);
    for (float& weight : model.weights.reshaped()) weight += 0.03F * float(random.normal());
    const std::array excitations{model.excite(duffing_loads().draw(random)),
                                 model.excite(duffing_loads().draw(random))};
    const Index size = excitations[0].load.size();
    Eigen::MatrixXf inputs(3 * size, 2);
    for (const int i : {0, 1})
      inputs.col(i) = model.inputs(excitations[i].linear, excitations[i].load).reshaped();
    const Eigen::MatrixXf outputs =
        engine->learner(model.spec(excitations[0].count))->forward(inputs);
    for (const int i : {0, 1}) {
      const StateHistory ours = model.respond(excitations[i]);
      const StateHistory theirs = model.response(excitations[i], outputs.col(i).reshaped(size, 2));
      for (const int j : {0, 1})
        EXPECT_LT(relative_size(ours.col(j) - theirs.col(j), ours.col(j)), 3e-4);
    }
  }
}

// Three layers are too few for the start to be good, so the gain is that of training.
TEST_P(FourierTraining, LearnsFromTheResidualAloneOrFromExamplesAlone) {
  for (const bool physics : {true, false}) {
    const FourierJob job = duffing_job(
        {.layers = 3, .steps = 250, .rate = 5e-3, .physics = physics}, physics ? 0 : 60);
    const FourierOperator trained = train_fourier(job, *engine).model;
    const double error = test_error(trained, duffing_loads());
    EXPECT_LT(error, 0.7 * test_error(starting_operator(job, 3), duffing_loads()));
    EXPECT_LT(error, 0.03);
    EXPECT_NEAR(test_error(trained, duffing_loads(), 2), error, 0.1 * error);
  }
}

TEST_P(FourierTraining, LearnsFromANoisyRecordWithAnOffsetAndGaps) {
  const RandomLoads loads(kDuffing, {{LoadKind::gust}, 0.015});
  const double step = loads.frame().step;
  Random random(5, Purpose::data);
  const auto record = [&](Index gusts, double noise, bool test) {
    ArrayXd load(gusts * loads.count());
    for (Index i = 0; i < gusts; ++i) {
      const ArrayXd taper = ArrayXd::LinSpaced(loads.count(), 40, 0).tanh();
      load.segment(i * loads.count(), loads.count()) = loads.draw(random) * taper;
    }
    const StateHistory motion = runge_kutta(kDuffing)(load, step, {0.004, 0.2});
    Record made{.signals = {{}}, .load = {load.begin(), load.end()}, .test = test};
    for (Index i = 0; i < load.size(); ++i) {
      made.time.push_back(7 + static_cast<double>(i) * step);
      made.signals[0].values.push_back(i % 97 == 60 ? NAN
                                                    : motion(i, 0) + 0.5 + noise * random.normal());
    }
    return made;
  };
  std::vector records{record(30, 5e-5, false), record(4, 0, true)};
  const FourierJob job = job_for_records(records, std::nullopt, {.layers = 8, .steps = 60});
  const FourierOperator model = train_fourier(job, *engine).model;
  const double error = FreeRun(records[1], operator_solver(model), step, 50).relative;
  EXPECT_LT(error, 0.01);
  EXPECT_GT(FreeRun(records[1], linear_solver(model.oscillator), step, 50).relative, 8 * error);
}

HAILPINN_ON_CPU_AND_GPU(FourierTraining);

}  // namespace
}  // namespace hailpinn
