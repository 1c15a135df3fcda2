#include "store/checkpoint_folder.hpp"

#include <fcntl.h>

#include "base/format.hpp"
#include "base/version.hpp"
#include "store/envelope.hpp"

namespace hailpinn {
namespace {

namespace fs = std::filesystem;
using Contents = std::pair<double, Checkpoint::State>;

// As the kind of the envelope, since the state is raw memory. The 2 counts its layouts.
uint64_t build() { return checksum(formatted("{} {} 2", code_version(), __VERSION__)); }

}  // namespace

CheckpointFolder::CheckpointFolder(const fs::path& output)
    : folder_(output.string() + ".checkpoints") {}

fs::path CheckpointFolder::file_of(RunKey key) const {
  return folder_ / formatted("{:016x}.state", key);
}

bool CheckpointFolder::load(RunKey key, Checkpoint& checkpoint) const {
  if (!fs::exists(file_of(key))) return false;
  const File file(file_of(key), O_RDONLY);
  scan_envelopes(file, [&](const Envelope& envelope, uint64_t offset) {
    if (envelope.kind != build() || envelope.key != key) return;
    std::tie(checkpoint.earlier_seconds, checkpoint.saved) =
        from_bytes<Contents>(file.read(offset, envelope.size));
  });
  return !checkpoint.saved.empty();
}

void CheckpointFolder::save(RunKey key, const Checkpoint::State& state, double seconds, int rank,
                            bool synced) const {
  const fs::path partial = folder_ / formatted("{}.partial", rank);
  try {
    fs::create_directory(folder_);
    File(partial, O_WRONLY | O_CREAT | O_TRUNC)
        .write(0, enclose(build(), key, to_bytes(Contents{seconds, state})));
    synced ? put_in_place(partial, file_of(key)) : fs::rename(partial, file_of(key));
  } catch (const fs::filesystem_error& error) {
    throw StorageError(
        formatted("{}: cannot write there: {}", folder_.string(), error.code().message()));
  }
}

// What cannot be removed does no harm.
void CheckpointFolder::remove(RunKey key) const {
  std::error_code ignored;
  fs::remove(file_of(key), ignored);
}

void CheckpointFolder::remove_all() const {
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(folder_, ignored)) {
    if (file.extension() == ".state" || file.extension() == ".partial") fs::remove(file, ignored);
  }
  if (fs::is_directory(folder_, ignored)) fs::remove(folder_, ignored);
}

}  // namespace hailpinn
