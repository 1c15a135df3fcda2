#pragma once

// Deflated data: gzip files, and the limits on whatever is unpacked.

#include <filesystem>
#include <functional>
#include <string_view>

namespace hailpinn::records {

// Refuses unpacked data that is over the limit on a file's size, or far more than measurements
// ever give. The second stops a small file long before it has filled the memory.
void check_unpacked(const std::filesystem::path& path, size_t packed, size_t unpacked);

// Passes on gzip or zlib streams in blocks, and refuses one that is cut off or fails its checksum.
void inflate_all(const std::filesystem::path& path, std::string_view packed,
                 const std::function<void(std::string_view)>& sink);

// The content of a gzip file, as a file that lies only in memory, since libraries want a name.
class Unpacked {
 public:
  Unpacked(const std::filesystem::path& path, std::string_view packed);
  Unpacked(const Unpacked&) = delete;
  Unpacked& operator=(const Unpacked&) = delete;
  ~Unpacked();

  std::filesystem::path file() const;

 private:
  Unpacked();

  int descriptor_;
};

}  // namespace hailpinn::records
