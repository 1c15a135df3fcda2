#include "store/envelope.hpp"

#include <cstddef>
#include <cstring>
#include <optional>

#include <boost/crc.hpp>

namespace hailpinn {
namespace {

constexpr size_t kCheckedFrom = offsetof(Envelope, kind);

std::optional<Envelope> whole_at(const File& file, uint64_t offset, uint64_t file_size) {
  const std::string head = file.read(offset, sizeof(Envelope));
  if (head.size() < sizeof(Envelope) || !head.starts_with(Envelope::kMark)) return std::nullopt;
  Envelope envelope;
  std::memcpy(&envelope, head.data(), sizeof envelope);
  if (envelope.size > file_size - offset) return std::nullopt;
  const std::string checked =
      file.read(offset + kCheckedFrom, sizeof envelope - kCheckedFrom + envelope.size);
  return checksum(checked) == envelope.checksum ? std::optional(envelope) : std::nullopt;
}

// The next mark after `offset`, or else a place from which to look further.
uint64_t next_mark(const File& file, uint64_t offset) {
  constexpr size_t kStride = 1 << 16;
  const std::string bytes = file.read(offset + 1, kStride + Envelope::kMark.size());
  return offset + 1 + std::min(bytes.find(Envelope::kMark), kStride);
}

}  // namespace

uint64_t checksum(std::string_view bytes) {
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693, ~0ULL, ~0ULL, true, true> crc;  // CRC-64/XZ
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

std::string enclose(uint64_t kind, uint64_t key, std::string_view contents) {
  const Envelope envelope{.kind = kind, .key = key, .size = contents.size()};
  std::string bytes(reinterpret_cast<const char*>(&envelope), sizeof envelope);
  bytes.replace(0, Envelope::kMark.size(), Envelope::kMark).append(contents);
  const uint64_t sum = checksum(std::string_view(bytes).substr(kCheckedFrom));
  std::memcpy(&bytes[offsetof(Envelope, checksum)], &sum, sizeof sum);
  return bytes;
}

uint64_t scan_envelopes(const File& file,
                        const std::function<void(const Envelope&, uint64_t offset)>& visit) {
  const uint64_t size = file.size();
  uint64_t end = 0;
  for (uint64_t offset = 0; offset < size;) {
    if (const auto envelope = whole_at(file, offset, size)) {
      visit(*envelope, offset + sizeof(Envelope));
      offset = end = offset + sizeof(Envelope) + envelope->size;
    } else {
      offset = next_mark(file, offset);
    }
  }
  return end;
}

}  // namespace hailpinn
