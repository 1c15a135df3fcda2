#pragma once

#include "base/checkpoint.hpp"
#include "store/results_file.hpp"

namespace hailpinn {

// FILE.h5.checkpoints/, with a file for each unfinished training. The rank that trains writes it.
class CheckpointFolder {
 public:
  explicit CheckpointFolder(const std::filesystem::path& output);

  // False, and the checkpoint stays empty, unless this build has left a whole one.
  bool load(RunKey key, Checkpoint& checkpoint) const;
  // Throws StorageError, and the earlier one stays. Unless `synced`, a crash of the node may lose
  // it.
  void save(RunKey key, const Checkpoint::State& state, double seconds, int rank,
            bool synced) const;
  void remove(RunKey key) const;
  void remove_all() const;

 private:
  [[nodiscard]] std::filesystem::path file_of(RunKey key) const;

  std::filesystem::path folder_;
};

}  // namespace hailpinn
