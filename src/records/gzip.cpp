#include "records/gzip.hpp"

#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <memory>
#include <system_error>

#include "base/format.hpp"
#include "records/cells.hpp"
#include "records/table.hpp"

namespace hailpinn::records {

void check_unpacked(const std::filesystem::path& path, size_t packed, size_t unpacked) {
  constexpr size_t kFreeBytes = size_t{1} << 26, kMostRatio = 200;
  if (unpacked > kMostFileBytes) {
    refuse(path, 0, "it unpacks to more than the limit of {} GiB; export a part",
           kMostFileBytes >> 30);
  }
  if (unpacked > kFreeBytes + kMostRatio * packed) {
    refuse(path, 0,
           "it unpacks to more than the limit of {} MiB plus {} times its size; if it is a "
           "measurement, save it without compression",
           kFreeBytes >> 20, kMostRatio);
  }
}

void inflate_all(const std::filesystem::path& path, std::string_view packed,
                 const std::function<void(std::string_view)>& sink) {
  constexpr int kEitherHeader = MAX_WBITS + 32;
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data())),
                  .avail_in = static_cast<uInt>(packed.size())};
  if (inflateInit2(&stream, kEitherHeader) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> end(&stream, inflateEnd);
  std::string block(size_t{1} << 17, '\0');
  for (size_t unpacked = 0;;) {
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = block.size();
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      refuse(path, 0, "its compressed data is {}; copy or export the file again",
             status == Z_BUF_ERROR ? "cut off" : "damaged");
    }
    const size_t size = block.size() - stream.avail_out, used = packed.size() - stream.avail_in;
    check_unpacked(path, used, unpacked += size);
    sink({block.data(), size});
    if (status != Z_STREAM_END) continue;
    // A logger that appends leaves one stream after another, and a tape pads with zeros.
    if (packed.find_first_not_of('\0', used) == std::string_view::npos) return;
    inflateReset(&stream);
  }
}

Unpacked::Unpacked() : descriptor_(memfd_create("record", MFD_CLOEXEC)) {
  if (descriptor_ < 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a file in memory");
}

// Delegating makes the destructor run if the data is refused.
Unpacked::Unpacked(const std::filesystem::path& path, std::string_view packed) : Unpacked() {
  inflate_all(path, packed, [&](std::string_view block) {
    if (write(descriptor_, block.data(), block.size()) != std::ssize(block)) throw std::bad_alloc();
  });
}

Unpacked::~Unpacked() { close(descriptor_); }

std::filesystem::path Unpacked::file() const { return formatted("/proc/self/fd/{}", descriptor_); }

}  // namespace hailpinn::records
