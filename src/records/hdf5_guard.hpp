#pragma once

#include <csignal>
#include <ctime>
#include <filesystem>

namespace hailpinn {

// On some damaged files the HDF5 library loops for ever, or crashes, and no call returns an error.
// While a guard lives on a thread, either ends the program as bad input does: with a message that
// names the file, and status 2. Nothing is lost by that, since no file is written in place.
class Hdf5Guard {
 public:
  // The thread gets CPU time in proportion to the size of the file, which must outlive the guard.
  // Other C libraries that read files are guarded in the same way, under their own name.
  explicit Hdf5Guard(const std::filesystem::path& file, const char* library = "HDF5");
  Hdf5Guard(const Hdf5Guard&) = delete;
  Hdf5Guard& operator=(const Hdf5Guard&) = delete;
  ~Hdf5Guard();

  // Starts the time anew, for so many bytes. Compressed data may be far larger than its file.
  void allow(size_t bytes) const;

 private:
  static void give_up(int signal, siginfo_t* info, void* context);

  const char *file_, *library_;
  const Hdf5Guard* outer_;
  timer_t timer_{};
};

}  // namespace hailpinn
