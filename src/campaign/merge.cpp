#include "base/error.hpp"
#include "base/format.hpp"
#include "campaign/campaign.hpp"

namespace hailpinn {

ExitStatus merge_results(std::span<const std::string> parts, const Journal::Options& options,
                         CampaignLogger& logger) {
  std::vector<std::unique_ptr<SavedRuns>> files;
  std::vector<RunKey> keys;
  const auto add = [&](const std::string& part) {
    const SavedRuns& file = *files.emplace_back(std::make_unique<SavedRuns>(part));
    const StudyStamp &stamp = file.stamp(), &first = files[0]->stamp();
    if (stamp.identity != first.identity || stamp.runs != first.runs) {
      throw InputError(
          formatted("{}: it holds another study than {}, or other records", part, parts[0]));
    }
    if (stamp.runs < 1 || stamp.runs > kMostRuns)
      throw InputError(part + ": its count of runs is damaged");
    keys.resize(stamp.runs);
    for (const SavedRuns::Row& row : file.rows()) keys[row.run] = row.key;
  };
  for (const std::string& part : parts) add(part);
  const StudyStamp stamp = files.at(0)->stamp();
  // The output may hold runs of this study that no part has.
  if (read_identity(*options.output) == stamp.identity) add(*options.output);
  Journal journal(options, stamp, std::move(keys));
  for (auto& file : files) journal.adopt(std::move(file));
  journal.publish();
  journal.close();

  RunCounts counts{stamp.runs, journal.runs()};
  for (int64_t run = 0; run < stamp.runs; ++run)
    counts.missed += journal.status(run).value_or(Status::ok) != Status::ok ? 1 : 0;
  if (counts.finished < counts.runs) {
    logger.stopped("the other runs are in none of these files", counts);
    return kResumable;
  }
  logger.end(journal, counts);
  return counts.missed > 0 ? kSomeMissed : kAllOk;
}

}  // namespace hailpinn
