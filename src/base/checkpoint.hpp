#pragma once

// How a long computation goes on where it was interrupted. It runs again from its start; each
// level ties its variables to the checkpoint, and so gets back the values that they had.

#include <functional>
#include <map>
#include <string>

#include "base/bytes.hpp"
#include "base/stopwatch.hpp"

namespace hailpinn {

class Checkpoint {
 public:
  using State = std::map<std::string, std::string>;  // bytes, which only the same build can read

  State saved;                 // what is still to be restored
  double earlier_seconds = 0;  // spent in getting there
  double interval = 60;        // between calls of `save`, in seconds
  std::function<void(const State&)> save;

  // Like check_interrupt(), at a point where all tied variables agree. It saves them first, if it
  // is about to stop or if the interval has passed. `checkpoint` may be null.
  static void safe_point(Checkpoint* checkpoint);

 private:
  friend class Tie;
  std::map<std::string, std::function<std::string()>> tied_;
  Stopwatch since_saved_;
};

// Ties variables to a checkpoint, if there is one, for as long as it lives.
class Tie {
 public:
  template <class... Values>
  Tie(Checkpoint* checkpoint, std::string name, Values&... values)
      : checkpoint_(checkpoint), name_(std::move(name)) {
    if (!checkpoint) return;
    if (const auto found = checkpoint->saved.extract(name_)) {
      from_bytes(found.mapped(), std::tie(values...));
      restored_ = true;
    }
    checkpoint->tied_[name_] = [&values...] { return to_bytes(std::tie(values...)); };
  }
  Tie(const Tie&) = delete;
  Tie& operator=(const Tie&) = delete;
  ~Tie() {
    if (checkpoint_) checkpoint_->tied_.erase(name_);
  }

  [[nodiscard]] bool restored() const { return restored_; }

 private:
  Checkpoint* checkpoint_;
  std::string name_;
  bool restored_ = false;
};

}  // namespace hailpinn
