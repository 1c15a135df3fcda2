#pragma once

#include "store/results_file.hpp"
#include "tasks/task.hpp"

namespace hailpinn {

// Raise this when the same settings come to mean another result, as when a default or a task's
// fields change. No run of an earlier revision is then reused.
inline constexpr int kResultRevision = 2;

// The tasks that a study may name, with all their keys. It must outlive the study.
class TaskRegistry {
 public:
  explicit TaskRegistry(std::vector<Task> tasks);

  [[nodiscard]] const KeyTable& keys() const { return keys_; }
  // Null if there is none of that name.
  [[nodiscard]] const Task* find(std::string_view name) const;
  // By the task that the settings name. Throws InputError.
  std::unique_ptr<Plan> plan(const Settings& settings, InputFiles& files) const;
  // A checksum of all that decides a run's result: the numbers in its input files, and each setting
  // that made the job another than it would be without it. The scenario must have been planned.
  RunKey run_key(const Settings& settings, InputFiles& files) const;

 private:
  std::vector<Task> tasks_;
  KeyTable keys_;
  decltype(KeyGroup::fingerprints) fingerprints_;
};

const TaskRegistry& builtin_tasks();

}  // namespace hailpinn
