#pragma once

// Checksummed pieces of a file. A reader tells a whole one from one that is torn or damaged, and
// finds the next whole one after it.

#include <functional>

#include "store/file.hpp"

namespace hailpinn {

// It guards against accidents, not against forgery.
uint64_t checksum(std::string_view bytes);

// It heads its contents in the file.
struct Envelope {
  static constexpr std::string_view kMark = "hailpinn";

  uint64_t mark = 0;
  uint64_t checksum = 0;  // of all that follows
  uint64_t kind = 0;
  uint64_t key = 0;
  uint64_t size = 0;  // of the contents
};

// The envelope and the contents, as they are to be written.
std::string enclose(uint64_t kind, uint64_t key, std::string_view contents);

// Shows `visit` each whole envelope, with the offset of its contents. Returns where the last ends.
uint64_t scan_envelopes(const File& file,
                        const std::function<void(const Envelope&, uint64_t offset)>& visit);

}  // namespace hailpinn
