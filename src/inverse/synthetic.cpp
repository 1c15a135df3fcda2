#include "inverse/synthetic.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/random.hpp"
#include "inverse/starts/typed_starts.hpp"
#include "physics/adaptive.hpp"
#include "physics/catalogue.hpp"

namespace hailpinn {
namespace {

double reading(const Sample& sample, Channel channel) {
  return std::array{sample.u, sample.v, sample.a, sample.force}[static_cast<int>(channel)];
}

// The motion at even times. First contact falls between two samples of a lead-in.
std::vector<Sample> sample_motion(const Response& response, const Shot& shot, double gravity,
                                  const Synthetic& synthetic) {
  const double wanted =
      synthetic.rate ? std::floor(response.end() * *synthetic.rate) + 1 : synthetic.samples;
  if (wanted < 20 || wanted * (1 + synthetic.lead_in) > kMostSyntheticSamples) {
    throw Failure(formatted(
        "synthetic.rate gives {:.0f} samples of the motion at {} m/s; it must give 20 to {:.0f}",
        wanted, shot.v0, kMostSyntheticSamples));
  }
  const int count = static_cast<int>(wanted);
  const double end = synthetic.rate ? (count - 1) / *synthetic.rate : response.end();
  const double step = end / (count - 1);
  const int before = static_cast<int>(std::ceil(synthetic.lead_in * (count - 1)));
  const double shift = before > 0 ? 0.37 * step : 0, speed = synthetic.approach ? shot.v0 : 0;
  std::vector<Sample> samples;
  for (int i = -before; i < count; ++i) {
    const double t = grid_time(end, i, count) - shift;
    const double gained = synthetic.approach ? gravity * t : 0;
    samples.push_back(t < 0 ? Sample{t, (speed + gained / 2) * t, speed + gained, gravity, 0}
                            : response.sample(t));
    samples.back().a -= gravity;  // an accelerometer does not feel it
  }
  return samples;
}

void measure(const std::vector<Sample>& samples, Channel channel, const Synthetic& synthetic,
             double sign, CleanRecord& into) {
  double squares = 0, count = 0;
  for (const Sample& sample : samples) {
    if (sample.t < 0) continue;
    squares += std::pow(reading(sample, channel), 2);
    ++count;
  }
  const bool clean = synthetic.clean_acceleration && channel == Channel::acceleration;
  const double rms = std::sqrt(squares / count), offset = sign * synthetic.offset * rms;
  into.noises.push_back(
      clean ? 0
            : std::hypot(synthetic.noise * rms, synthetic.noise_floor[static_cast<int>(channel)]));
  Signal& signal = into.record.signals.emplace_back(channel);
  if (synthetic.known_offsets) signal.offset = offset;
  for (const Sample& sample : samples) signal.values.push_back(reading(sample, channel) + offset);
}

}  // namespace

std::vector<CleanRecord> make_clean_records(const Truth& truth, const Synthetic& synthetic) {
  const System& system = truth.system;
  std::vector<CleanRecord> records;
  for (const Shot& shot : truth.shots) {
    const size_t index = records.size();
    const auto samples =
        sample_motion(solve_adaptive(system, shot), shot, system.gravity, synthetic);
    CleanRecord& clean = records.emplace_back(
        CleanRecord{{formatted("synthetic {}", index + 1)}, {}, -samples[0].t});
    Record& record = clean.record;
    for (const Sample& sample : samples) {
      record.time.push_back(sample.t - samples[0].t);
      if (system.load.shape != Load::Shape::none) record.load.push_back(system.load(sample.t));
    }
    for (size_t c = 0; c < kChannelNames.size(); ++c) {
      const auto channel = static_cast<Channel>(c);
      if (std::ranges::count(synthetic.channels, channel) == 0) continue;
      measure(samples, channel, synthetic, (index + c) % 2 ? -1 : 1, clean);
    }
    if (synthetic.known_start || synthetic.lead_in > 0) record.u0 = shot.u0;
    if (synthetic.known_start) record.v0 = shot.v0;
  }
  return records;
}

Record add_noise(CleanRecord clean, const Synthetic& synthetic, uint64_t seed, uint64_t index) {
  const double rho = synthetic.correlation;
  for (size_t s = 0; Signal& signal : clean.record.signals) {
    // A stream for each channel, so that adding one leaves the noise of the others as it was.
    Random random(seed, Purpose::noise,
                  index * kChannelNames.size() + static_cast<size_t>(signal.channel));
    const double sd = clean.noises[s++];
    double noise = random.normal();
    for (double& value : signal.values) {
      value += sd * noise;
      noise = rho * noise + std::sqrt(1 - rho * rho) * random.normal();
    }
  }
  return std::move(clean.record);
}

std::vector<Record> make_records(const Truth& truth, const Synthetic& synthetic, uint64_t seed) {
  std::vector<Record> records;
  for (CleanRecord& clean : make_clean_records(truth, synthetic))
    records.push_back(add_noise(std::move(clean), synthetic, seed, records.size()));
  return records;
}

void conceal(System& system, std::span<const Unknown> unknown, uint64_t seed) {
  misjudge(system, unknown, seed, 0);
  const NamedLaw* named = system.formula ? find_in_catalogue(system.formula->text) : nullptr;
  for (const Unknown& each : unknown) {
    if (!is_typed(each.term) || (named && named->seeks(system.name(each.term))))
      system.forget(each.term);
  }
}

Problem pose_problem(const Truth& truth, std::vector<Unknown> unknown, uint64_t seed) {
  Problem problem{truth.system, {}, std::move(unknown)};
  if (truth.system.law.has(kSignTerm)) problem.sign_width = truth.system.law.sign_width;
  conceal(problem.system, problem.unknown, seed);
  return problem;
}

Problem make_problem(const Truth& truth, const Synthetic& synthetic, std::vector<Unknown> unknown,
                     uint64_t seed) {
  Problem problem = pose_problem(truth, std::move(unknown), seed);
  problem.records = make_records(truth, synthetic, seed);
  problem.hinted_lead_in = synthetic.hints_lead_in();
  return problem;
}

}  // namespace hailpinn
