// The options that `run` and `identify` share, and the launch of a campaign from them.

#include <csignal>
#include <regex>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/interrupt.hpp"
#include "cli/arguments.hpp"
#include "cli/console.hpp"

namespace hailpinn {
namespace {

std::atomic<bool> signalled = false;

void catch_signals() {
  struct sigaction action{};
  action.sa_handler = [](int) { signalled = true; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGTERM, SIGUSR1}) sigaction(signal, &action, nullptr);
  action.sa_flags |= SA_RESETHAND;  // a second Ctrl-C ends the program at once
  sigaction(SIGINT, &action, nullptr);
  std::signal(SIGXFSZ, SIG_IGN);  // so that a limit on file size acts as a full disk does
}

void read_seconds(const Arguments& arguments, const std::string& option, double& seconds) {
  const auto text = arguments.find<std::string>(option);
  if (!text) return;
  char* unit = nullptr;
  seconds = std::strtod(text->c_str(), &unit);
  const std::map<std::string, double> units{{"", 1},     {"s", 1},    {"m", 60},
                                            {"min", 60}, {"h", 3600}, {"d", 86'400}};
  std::smatch clock;
  if (std::regex_match(*text, clock, std::regex(R"((\d{1,6}):([0-5]\d):([0-5]\d))"))) {
    seconds = 3600.0 * std::stoi(clock[1]) + 60 * std::stoi(clock[2]) + std::stoi(clock[3]);
  } else {
    seconds *= units.contains(unit) ? units.at(unit) : 0;
  }
  if (!(seconds > 0)) {
    throw InputError(formatted(
        "--{} must be a time above 0, such as 90, 15m, 2h or 1:30:00, not \"{}\"", option, *text));
  }
}

void read_shard(const std::string& text, CampaignOptions& options) {
  std::smatch parts;
  if (!std::regex_match(text, parts, std::regex(R"((\d{1,9})/(\d{1,9}))")) ||
      std::stoi(parts[1]) >= std::stoi(parts[2])) {
    throw InputError(formatted("--shard must be I/N with I from 0 to N - 1, not \"{}\"", text));
  }
  options.shard = std::stoi(parts[1]);
  options.shards = std::stoi(parts[2]);
}

void read_values(const Arguments& arguments, CampaignOptions& options) {
  const std::map<std::string, DeviceChoice> devices{{"auto", DeviceChoice::automatic},
                                                    {"cpu", DeviceChoice::cpu},
                                                    {"cuda", DeviceChoice::cuda},
                                                    {"torch-cpu", DeviceChoice::torch_cpu}};
  const std::string device = arguments.find<std::string>("device").value_or("auto");
  if (!devices.contains(device)) throw InputError("--device must be auto, cpu, cuda or torch-cpu");
  options.device = devices.at(device);
  if (arguments.has("json") && arguments.has("csv")) throw InputError("choose --json or --csv");
  read_seconds(arguments, "wall-time", options.wall_time);
  read_seconds(arguments, "time-limit", options.time_limit);
  read_seconds(arguments, "checkpoint-every", options.checkpoint_interval);
  if (const auto shard = arguments.find<std::string>("shard")) read_shard(*shard, options);
}

}  // namespace

void add_campaign_options(Arguments& arguments, const char* output_help) {
  auto add = arguments.add();
  add("output,o", value("FILE.h5"), output_help);
  add("set", value<Words>("KEY=VALUE"), "override a key of the study; `hailpinn keys` lists them");
  add("json", "print one JSON object per run, in place of the table");
  add("csv", "print every field as CSV, one row per record, speed or stone");
  add("dry-run", "check every scenario and record, and print their count");
  add("overwrite", "drop the runs in the file that are not of this study");
  add("device", value("auto|cpu|cuda"),
      "auto uses a GPU for large batches of trainings; torch-cpu tries that path without one");
  add("wall-time", value("TIME"), "save and exit with 75 after this long: 90, 15m, 2h or 1:30:00");
  add("time-limit", value("TIME"), "fail a run that takes longer");
  add("checkpoint-every", value("TIME"), "save a long training this often; by default 60 s");
  add("fail-fast", "stop at the first run that is not ok");
  add("rerun-failed", "compute the runs again that failed");
  add("shard", value("I/N"), "do only runs I, I + N, ...; `hailpinn merge` joins the files");
  add("verbose", "log each run once it is saved");
}

int launch(const Arguments& arguments, std::optional<std::filesystem::path> output,
           const std::function<Study(const Words& overrides)>& read) {
  catch_signals();
  const InterruptScope scope([] { return signalled.load(); });
  const auto transport = connect();
  if (const auto named = arguments.find<std::string>("output")) output = *named;
  CampaignOptions options{{output, arguments.has("overwrite"), arguments.has("dry-run")},
                          arguments.has("fail-fast"),
                          arguments.has("rerun-failed")};
  try {
    read_values(arguments, options);
  } catch (const InputError&) {
    if (transport->rank() == 0) throw;
    return kAllOk;  // rank 0 says it once, and gives the status
  }
  Console console(options, arguments.has("json"), arguments.has("verbose"), arguments.has("csv"));
  const auto read_study = [&] { return read(arguments.find<Words>("set").value_or(Words{})); };
  return run_campaign(*transport, builtin_tasks(), read_study, options, console);
}

}  // namespace hailpinn
