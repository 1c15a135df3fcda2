#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace hailpinn {

// The disk refused: it is full, say. What was saved before is unharmed.
struct StorageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// An open file, for what streams cannot do. Its functions throw StorageError with the file's name.
class File {
 public:
  File(std::filesystem::path path, int flags);  // those of open(2)
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] uint64_t size() const;
  // Fewer bytes at the end of the file. Any thread may read at any time.
  [[nodiscard]] std::string read(uint64_t offset, size_t count) const;
  void write(uint64_t offset, std::string_view bytes) const;
  void truncate(uint64_t size) const;
  void sync() const;
  // Takes the owner, permissions and access lists of another file, if that is there, but stays
  // writable to its owner.
  void guard_like(const std::filesystem::path& other) const;
  // Until the file is closed or the process dies. False if another process holds the lock, or held
  // it and has removed the file.
  [[nodiscard]] bool try_lock() const;

 private:
  void check(bool done, std::string_view action) const;

  std::filesystem::path path_;
  int descriptor_;
};

// Whether there is a file, and replacing it could lose anything.
bool holds_data(const std::filesystem::path& path);

// Renames a finished file, such that even after a power cut `path` is the old file or the new one.
// The old one's permissions stay.
void put_in_place(const std::filesystem::path& partial, const std::filesystem::path& path);

}  // namespace hailpinn
